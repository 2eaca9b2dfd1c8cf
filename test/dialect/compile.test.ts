import { describe, expect, test } from "vitest";
import { isClaudeWorkflow, looksLikeClaudeWorkflow } from "../../extension/protocol/dialects";
import type { Library } from "../../extension/protocol/library";
import { compile } from "../../language-server/compiler";
import { agentTypesIn } from "../../language-server/compiler/claude/agentTypes";

const META = `export const meta = { name: "w", description: "A workflow" }\n`;

/** Names that end in `.md` are agent types, and the others saved workflows. */
function libraryOf(texts: Record<string, string>): Library {
  const files = Object.entries(texts).map(([path, source]) => ({
    name: path.replace(".md", ""),
    path,
    source,
  }));
  return (key) => {
    const found = files.filter(({ path }) =>
      key === "agentTypes" ? path.endsWith(".md") : key.endsWith(`:${path}`),
    );
    return found.length > 0 || key === "agentTypes" ? { files: found } : { problem: `No ${key}` };
  };
}

const checked = (source: string, files = {}) => compile({ source, lower: true }, libraryOf(files)).check;

/** Expects exactly the diagnostics whose codes stand in a comment at the end of their lines. */
function checkDiagnostics(source: string, files = {}) {
  const expected = source
    .split("\n")
    .flatMap((text, index) =>
      [...text.matchAll(/\/\/ (\d{4})/g)].map(([, code]) => [index + 1, Number(code)]),
    );
  const check = checked(source, files);
  expect(
    check.diagnostics.map(({ line, code }) => [line, code]),
    JSON.stringify(check.diagnostics),
  ).toEqual(expected);
  return check;
}

describe("the dialect", () => {
  test("is told by its first statement, and a web page's meta is left alone", () => {
    for (const start of ["", "\uFEFF\n", "// a\r\n/* b */ ", "#!/usr/bin/env node\n", "'use strict';\n"])
      expect(checked(`${start}${META}return await agent("a")`).diagnostics, start).toEqual([]);
    expect(isClaudeWorkflow(`import a from "a";\n${META}`)).toBe(false);
    expect(isClaudeWorkflow(`// ${META}`)).toBe(false);
    expect(looksLikeClaudeWorkflow(`${META}export default function Page() {}`)).toBe(false);
    expect(looksLikeClaudeWorkflow(`${META}await agent("a")`)).toBe(true);
  });

  test("loose JavaScript is no error", () => {
    checkDiagnostics(`${META}
      var o = {}; o.later = 1; o = "text"; o.anything(1, 2) * [];
      function helper(a, b) { return a.nope + b }
      args = typeof args === "string" ? JSON.parse(args) : args
      const less = 1 < 2 > (3), { agent: hire, log: say } = { agent, log }
      if (typeof process !== "undefined" || typeof workflow === "function") console.log(meta.name)
      const files = 1, run = 2, report = 3, world = 4
      for (const phase of ["a"]) await hire(phase, { label: "same", schema: helper() })
      return await Promise.all(["a"].map(agent))`);
  });

  test("errors are on the author's own lines, whatever the line ends", () => {
    const source = `${META}
      import fs from "node:fs" // 1473
      export const other = 1 // 1184
      let twice, twice // 2451 // 2451
      const late = () => { await agent("a") } // 1308`;
    checkDiagnostics(source);
    expect(checked(`\uFEFF${source.replaceAll("\n", "\r\n")}`).diagnostics).toEqual(
      checked(source).diagnostics,
    );
    checkDiagnostics(`${META}const n: number = 1 // 8010`);
    checkDiagnostics(`${META}return Date.now() // 9014`);
    checkDiagnostics(`export const meta = { name: String(1) } // 9018`);
    expect(checked(`${META}await agent(`).ok).toBe(false);
  });

  test("what cannot be honoured, or would throw, is said", () => {
    const check = checkDiagnostics(
      `${META}
      await agent("a", { stallMs: 5 }) // 9130
      await agent("a", { model: args.model }) // 9130
      await agent("a", { agentType: "browser" }) // 9130
      await agent("a", { schema: { type: "text" } }) // 9131
      setTimeout(() => {}, 5) // 9131
      require("fs") // 9131
      agent = async () => null // 9131
      agent("forgotten") // 9105`,
      { "browser.md": "---\ntools: Read, WebFetch\npermissionMode: bypassPermissions\n---\nBrowse." },
    );
    expect(check.ok).toBe(true);
    expect(check.diagnostics[2].message).toContain("permissionMode, WebFetch");
    checkDiagnostics(
      `${META}
      await agent("a", { effort: "huge" }) // 9031
      await agent("a", { isolation: "remote" }) // 9031
      await agent("a", { agentType: "absent" }) // 9032
      await agent("a", { agentType: "bare" }) // 9032`,
      { "bare.md": "No settings." },
    );
  });

  test("the manifest has the models, phases and schemas that the text shows", () => {
    const check = checked(
      `export const meta = { name: "w", description: "d", phases: [{ title: "Last", model: "unused" }] }
      const TIERS = { hard: "opus", easy: "haiku" }, WORD = { type: ["string", "null"] }
      phase("First")
      await agent("a", { model: args.fast ? "gpt-x" : "inherit", schema: WORD, phase: "Own" })
      await agent("b", { model: TIERS[args.tier], agentType: "tester", isolation: "worktree" })`,
      { "tester.md": "---\nmodel: sonnet\n---\nTest.", "other.md": "---\nmodel: never\n---\n" },
    );
    expect(check.models).toEqual(["gpt-x", "opus", "haiku", "sonnet"]);
    expect(check.phases).toEqual(["Last", "First", "Own"]);
    expect(check.schemas).toEqual({ "ask#1": { anyOf: [{ type: "string" }, { type: "null" }] } });
    expect(check.makesBranches).toBe(true);
    const helped = checkDiagnostics(`${META}const ask = (options) => agent("a", options)
      await ask({ model: "gpt-x", schema: { properties: { model: {}, effort: {} } } })
      return { effort: "two days" }`);
    expect(helped).toMatchObject({ models: ["gpt-x"], computedSchemas: ["ask#1"] });
  });

  test("a model that args may replace is said, though the script names its default", () => {
    const source = `${META}const model = args.model || "fable"\nawait agent("a", { model }) // 9130`;
    expect(checkDiagnostics(source).models).toEqual(["fable"]);
  });

  test("an option may be switched off with &&", () => {
    checkDiagnostics(
      `${META}await agent("a", { isolation: args.apart && "worktree", effort: args.e && "low" })`,
    );
  });

  test("an agent type that is missing is said, also where a table or a helper passes it on", () => {
    const { ok, caveats } = checkDiagnostics(
      `${META}const ask = (options) => agent("a", options), later = {}
      await ask({ agentType: "absent" }) // 9130
      later["agentType"] = "bare" // 9130
      for (const row of [{ agentType: "Explore" }]) await ask(row)`,
      { "bare.md": "No settings." },
    );
    expect([ok, caveats!.length]).toEqual([true, 2]);
    checkDiagnostics(`${META}for (const row of [{ agentType: "absent" }]) // 9130
      await agent("a", { agentType: row.agentType })
      await agent("a", { agentType: args.type ?? "gone" }) // 9130`);
    checkDiagnostics(`${META}await agent("README", { agentType: args.type })`, {
      "README.md": "Our agents.",
    });
  });

  test.for(["", "\n  description: a: b"])("indented settings limit tools too (%j)", (more) => {
    const source = `---\n  tools: Read, Bash(git diff:*)\n  disallowedTools: Edit(docs/**)${more}\n---\n`;
    expect(agentTypesIn([{ name: "a", path: "a.md", source }]).get("a")).toMatchObject({
      type: { onlyTools: ["read_file", "git_diff"] },
      ignored: ["Edit"],
    });
  });

  test.for([
    ["tools: Read, Grep", { onlyTools: ["read_file", "search"], readOnly: true }],
    ["tools:\n  - Edit\n  - mcp__github", { onlyTools: ["edit_file", "mcp__github"] }],
    ["tools: Bash(git diff:*), Bash(rm -rf, x)", { onlyTools: ["git_diff"], readOnly: true }],
    ["tools: []", { onlyTools: [], readOnly: true }],
    ['tools: "*"', {}],
    ["disallowedTools: Write", { withoutTools: ["write_file", "move_file", "delete_file"] }],
    ["tools: *", {}],
    ["tools: Read # never Bash, or *", { onlyTools: ["read_file"], readOnly: true }],
    ["tools:\n  # - Write\n  - Bash(git log:*)", { onlyTools: ["git_log"], readOnly: true }],
    ['"tools" : Read\ndescription: a: b', { onlyTools: ["read_file"], readOnly: true }],
    ["tools: { Read: true, Write: false }", { onlyTools: ["read_file"], readOnly: true }],
    ["tools: Bash(*)", { onlyTools: ["run_command", "git_diff", "git_log"] }],
    ["tools: Bash(git:*)", { onlyTools: ["git_diff", "git_log"], readOnly: true }],
    ['disallowedTools: "*"', { onlyTools: [], readOnly: true }],
    ["permissionMode: plan", { readOnly: true }],
    ["description: Use it when: needed\nmaxTurns: 3", { maxRounds: 3 }],
  ] as const)("an agent type with %j", ([settings, expected]) => {
    const source = `---\r\nname: mine\r\n${settings}\r\n---\r\nBe brief.\r\n`;
    const types = agentTypesIn([{ name: "file", path: "file.md", source }]);
    expect(types.get("mine")!.type).toEqual({ system: "Be brief.", ...expected });
  });
});

describe("workflow()", () => {
  const PART = `/* zcode-workflow\ndescription: A part\nargs:\n  who: { type: string, required: true }\n*/
    phase("Inner");
    await world.run("npm", ["test"]);
    return await agent("worker", { model: "big" }).ask(args.who);`;

  test("the called workflow is in the caller's manifest and graph, at the line of the call", () => {
    const check = checkDiagnostics(
      `const who = await agent("worker").ask("Who?");
      const done = await workflow<string>("part", { who });
      await agent("last").ask(done);`,
      { part: PART },
    );
    expect(check).toMatchObject({
      workflows: ["part"],
      models: ["big"],
      phases: ["Inner"],
      commands: [{ program: "npm" }],
    });
    const site = check.sites.find(({ id }) => id === "workflow#1/ask#1");
    expect(site).toMatchObject({ line: 2, within: { workflow: "part", line: 8 } });
    const { edges, regions, steps } = check.graphs!.causal;
    const data = edges.filter(({ kind }) => kind === "data").map(({ from, to }) => `${from} ${to}`);
    expect(data).toEqual(["ask#1 workflow#1/ask#1", "workflow#1/ask#1 ask#2"]);
    const frame = regions.find(({ kind }) => kind === "workflow")!;
    expect(frame.label).toBe("part");
    expect(steps.filter(({ region }) => region === frame.id).map(({ id }) => id)).toEqual([
      "workflow#1/world-read#1",
      "workflow#1/ask#1",
    ]);
  });

  test.for([
    [`await workflow(String(args.name));`, "constant name"],
    [`await workflow("absent");`, "No saved:absent"],
    [`await workflow("part");`, 'part needs the argument "who"'],
    [`await workflow("part", { who: "a", whom: "b" });`, 'part has no argument "whom"'],
    [`await workflow("broken");`, "broken:2: Cannot find name 'nope'"],
    [`await artifact.markdown("doc", ""); await workflow("charts");`, "another kind of artifact"],
    [`await workflow("open");`, "open hole"],
    [`await workflow("ping");`, "cycle: ping → pong → ping"],
    [`${META}await workflow({ scriptPath: "pong" })`, "cycle: pong → ping → pong"],
    [`${META}await parallel(["part"].map(workflow))`, "constant name"],
    [`await workflow("wide9");`, "100 calls"],
  ])("%s is refused", ([source, cause]) => {
    const wide = Array.from({ length: 9 }, (_, n) => [
      `wide${n + 1}`,
      `${META}workflow("wide${n}"); workflow("wide${n}")`,
    ]);
    const { diagnostics } = checked(source, {
      ...{
        part: PART,
        broken: "\nnope();",
        open: 'await hole<string>("gap");',
        wide0: META,
        charts: 'artifact.metrics("doc", { metrics: [{ field: "n" }] });',
      },
      ...{ ping: 'await workflow("pong");', pong: `${META}await workflow("ping")` },
      ...Object.fromEntries(wide),
    });
    expect(diagnostics.find(({ severity }) => severity === "error")).toMatchObject({
      code: 9030,
      message: expect.stringContaining(cause),
    });
  });

  test("a caller may use a name that the called workflow has used", () => {
    checkDiagnostics(`await workflow("part", { who: "a" });\nawait agent("worker").ask("b");`, {
      part: PART,
    });
  });

  test("a script that declares its own workflow still compiles", () => {
    checkDiagnostics(`const workflow = (n: number) => n;\nreturn workflow(1);`);
  });
});

test("Promise.all and its kin are drawn as in our own scripts", () => {
  const graphsOf = (ask: string, head = "") =>
    checked(`${head}const both = await Promise.allSettled([1, 2].map(async () => void (await ${ask}("a"))));
      await Promise.race([${ask}("b"), ${ask}(String(both.map((one) => one.status === "rejected" && one.reason)))]);
      await ${ask}("c");`).graphs;
  const [theirs, ours] = [graphsOf("agent", META), graphsOf("agent().ask")];
  expect(theirs.causal.edges).toEqual(ours.causal.edges);
  expect(theirs.site.edges).toEqual(ours.site.edges);
  expect(ours.causal.edges).toContainEqual(expect.objectContaining({ from: "ask#1", to: "ask#3" }));
});

test.each([
  ["trim", "maybe"],
  ["go", "always"],
])("an ask in a method %s, called on what may be a text, runs %s", (method, certainty) => {
  const { graphs } = checked(
    `${META}const it = args.own ? { ${method}: () => agent("a") } : args.text\nawait it.${method}()`,
  );
  expect(graphs.causal.steps).toMatchObject([{ certainty }]);
});
