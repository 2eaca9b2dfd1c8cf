import { expect, test } from "vitest";
import { eitherOf, gistAmong } from "../../webview-ui/graph/cardText";
import { instructionsText } from "../../webview-ui/graph/instructionsText";
import { schemaText } from "../../extension/wording/schemaText";

test.each([
  ['"Say \\"1 + 1\\""', 'Say "1 + 1"'],
  [
    "`Read ${path}. ` +\n  'Then stop.\\n' + JSON.stringify(a + b)",
    "Read ${path}. Then stop.\n${JSON.stringify(a + b)}",
  ],
  ['`Fix:\\n${notes.join("\\n")}`', 'Fix:\n${notes.join("\\n")}'],
  ["task.prompt", "${task.prompt}"],
  ["promptFor(file)", "promptFor(file)"],
  ['quick ? "Skim " + file : "Read " + file', 'quick ? "Skim " + file : "Read " + file'],
])("instructions written as %s", (written, shown) => {
  expect(instructionsText(written)).toBe(shown);
});

test("a schema reads as the type that it came from", () => {
  const text = schemaText({
    type: "object",
    required: ["line"],
    properties: {
      line: { type: "integer", minimum: 1, description: "From one." },
      tags: { type: "array", items: { enum: ["a", "b"] } },
      next: { $ref: "#/$defs/Pair" },
    },
    $defs: { Pair: { type: "array", prefixItems: [{ type: "string" }, {}], items: false } },
  });
  expect(text).toBe(
    '{\n  line: integer  // From one.; minimum 1\n  tags?: ("a" | "b")[]\n  next?: Pair\n}\n\ntype Pair = [string, unknown]',
  );
});

test("a step with several prompts quotes the start of each", () => {
  expect(eitherOf(["The user has changed ${conflicts}. Resolve them.", "Fix it."])).toBe(
    "“The user has changed ${conflicts}…” or “Fix it.”",
  );
});

test("a card begins with its prompt's own words", () => {
  const rules = "You work on a release, and change nothing else.\n\n";
  const prompts = [
    `${rules}Write the notes.`,
    `${rules}Fix the tests.`,
    "${briefing}# Plan it",
    "${file} is stale: ${JSON.stringify(why)}",
  ];
  expect(prompts.map(gistAmong(prompts))).toEqual([
    "… Write the notes.",
    "… Fix the tests.",
    "… Plan it",
    "${file} is stale: ${why}",
  ]);
});
