import fs from "node:fs";
import { expect, test } from "vitest";
import { worldOf } from "../../../extension/runs/workspaceWorld";
import { compile } from "../../../language-server/compiler";
import { DIST, project } from "../../support/project";
import { Drafter } from "../../../extension/app/authoring/drafter";
import { MAX_REQUESTS, runAuthor, shareOf } from "../../../extension/app/authoring/authorLoop";
import { authorRole, repositoryBriefing } from "../../../extension/app/authoring/briefing";
import { createDraft } from "../../../extension/app/scripts/drafts";
import { lookingTools } from "../../../extension/app/authoring/authorTools";

const SOUND = `phase("Ask");\nreturn await agent("A").ask("Say hello");`;
const call = (name: string, input: object) => ({ name, json: JSON.stringify(input) });

/** Plays the replies in order, repeating the last. Each is the tool calls of one reply, or its text. */
async function author(replies, { files = {}, maxInputTokens = 100_000, draft = undefined } = {}) {
  const p = await project(files);
  const { signal } = new AbortController();
  const world = worldOf({ workspace: p.root, distDir: DIST, models: {} });
  const context = {
    world,
    compile: async (request) => compile(request),
    distDir: DIST,
    signal,
    onProgress() {},
  };
  const scriptFiles = { read: (file) => fs.readFileSync(file, "utf8"), write: fs.promises.writeFile };
  const drafter = new Drafter(context, p.root, scriptFiles, draft && { name: "given", path: p.at(draft) });
  let requests = 0;
  const model = {
    name: "Scripted",
    maxInputTokens,
    async send() {
      const reply = replies[Math.min(requests++, replies.length - 1)];
      if (typeof reply === "string") return { text: reply, toolCalls: [] };
      return { text: "", toolCalls: reply.map((each, index) => ({ id: `${requests}.${index}`, ...each })) };
    },
  };
  const messages = [{ role: "system", text: authorRole(model).text }];
  const tools = [...drafter.tools, drafter.useSaved, ...lookingTools(context, shareOf(model))];
  const ending = await runAuthor({
    model,
    messages,
    tools,
    signal,
    isDone: () => drafter.ready,
    onText() {},
  });
  const results = messages.filter(({ role }) => role === "tool").map(({ text }) => text);
  return { p, context, model, drafter, ending, requests, results, messages };
}

test("errors are mended by edits, in one git-ignored draft, with no request after the last", async () => {
  const { p, ending, requests, results } = await author([
    [call("write_draft", { name: "打招呼 ../x", script: SOUND.replace("agent", "agnet") })],
    [
      call("edit_draft", {
        edits: [
          { oldText: "agnet", newText: "agent" },
          { oldText: "absent", newText: "" },
        ],
      }),
    ],
    [call("edit_draft", { edits: [{ oldText: "agnet", newText: "agent" }] })],
  ]);
  expect([ending, requests]).toEqual(["done", 3]);
  expect(results[0]).toMatch(/:2:14 error 2552[^]*> return await agnet/);
  expect(results[1]).toContain("Nothing was changed. Edit 2");
  expect(fs.readdirSync(p.at(".zcode/workflow-drafts"))).toEqual([".gitignore", "打招呼-x.dwf.ts"]);
  expect(p.read(".zcode/workflow-drafts/打招呼-x.dwf.ts")).toBe(SOUND);
  expect(p.git("status", "--porcelain")).toBe("");
  expect(createDraft(p.root, "打招呼 x", "")).toMatch(/打招呼-x-2\.dwf\.ts$/);
});

test("a secret's blot is not written into a draft", async () => {
  const { results, drafter } = await author([
    [call("write_draft", { name: "a", script: `log("[secret left out]");` })],
    "I cannot.",
  ]);
  expect([results, drafter.draft]).toEqual([
    [expect.stringContaining("only stands for a secret")],
    undefined,
  ]);
});

test("warnings are put to the model once", async () => {
  const script = `phase("Empty");\nreturn 1;`;
  const { ending, requests, results } = await author([[call("write_draft", { name: "w", script })]]);
  expect([ending, requests]).toEqual(["done", 2]);
  expect(results[0]).toContain("warning 9101");
});

test("a saved workflow is offered once its args fit, and is revised only in a copy", async () => {
  const file = ".zcode/workflows/greet.dwf.ts";
  const files = {
    [file]: `/* zcode-workflow\ndescription: d\nargs: { who: { type: string, required: true } }\n*/\n${SOUND}`,
  };
  const offered = await author(
    [
      [call("use_saved", { name: "greet" })],
      [call("use_saved", { name: "greet", argsJson: `{"who":"you"}` })],
    ],
    { files },
  );
  expect(offered.results[0]).toContain('"who" is required');
  expect(offered.drafter.draft).toEqual({ name: "greet", path: offered.p.at(file), args: { who: "you" } });

  const { p } = await author([[call("edit_draft", { edits: [{ oldText: "hello", newText: "bye" }] })]], {
    files,
    draft: file,
  });
  expect(p.read(file)).toBe(files[file]);
  expect(p.read(".zcode/workflow-drafts/given-copy.dwf.ts")).toContain("Say bye");
});

test("looking gives no secret, nothing outside the workspace, and runs no command", async () => {
  const { p, results } = await author(
    [
      [
        call("read_file", { path: "a.txt" }),
        call("read_file", { path: ".env" }),
        call("read_file", { path: "../outside" }),
        call("try_snippet", { code: `return files.read(".env");` }),
        call("try_snippet", { code: `return files.grep("KEY");` }),
        call("try_snippet", { code: `await world.run("git", ["tag", "ran"]);` }),
        call("try_snippet", { code: `return [...(await files.read("deploy.txt"))];` }),
        call("try_snippet", { code: `return (await files.grep("ghp_")).length;` }),
        { name: "read_file", json: `{"path":` },
      ],
      "Done.",
    ],
    { files: { "a.txt": "KEY here", ".env": "KEY=hunter2", "deploy.txt": `ghp_${"a1B2".repeat(9)}` } },
  );
  const causes = [
    "KEY here",
    "secret",
    "outside the workspace",
    "secrets",
    "a.txt",
    "approved",
    "secrets",
    "Returned: 0",
    "JSON",
  ];
  expect(results).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(results.join()).not.toContain("hunter2");
  expect(p.git("tag")).toBe("");
});

test("a model that goes in circles is stopped, and a small context loses old output before the guide", async () => {
  const { ending, requests, messages, results } = await author([[call("read_file", { path: "big.txt" })]], {
    files: { "big.txt": "a line of text\n".repeat(5000) },
    maxInputTokens: 12_000,
  });
  expect([ending, requests]).toEqual(["spent", MAX_REQUESTS]);
  expect(messages[0].text).toMatch(/# Writing a workflow[^]*Pages for read_guide/);
  expect(results[0]).toContain("Dropped");
  expect(results.at(-1)).toContain("a line of text");
});

test("the briefing holds what an author would look up first", async () => {
  const files = {
    "package.json": `\uFEFF{"scripts":{"check":"tsc"}}`,
    "AGENTS.md": "Use tabs.",
    "src/a.ts": "",
  };
  const { p, context, model } = await author(["Hello."], { files });
  p.write("src/new.ts", "");
  const briefing = (await repositoryBriefing(context, model)).join("\n");
  expect(briefing).toMatch(/src\/a\.ts[^]*<uncommitted>\nsrc\/new\.ts[^]*"check":"tsc"[^]*Use tabs/);
});
