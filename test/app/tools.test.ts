import { expect, test } from "vitest";
import { propose, start } from "../../extension/app/proposals";
import { callTool, inputSchemaOf, TOOLS } from "../../extension/app/tools/registry";
import manifest from "../../package.json";
import { compiled } from "../support/launch";
import { reviewModel } from "../support/reviewModel.mjs";
import { hosted } from "./rig";
import fs from "node:fs";

/** The tools on a host that is not the editor. */
async function withTools(files = {}, model?) {
  const p = await hosted(files, model);
  const read = (file) => fs.readFileSync(file, "utf8");
  const host = {
    projects: async () => [p.app],
    projectOf: async () => p.app,
    files: { read },
    async offerRun(project, { file, name, args, settings }) {
      const { id, launch } = await propose(project, { name, script: compiled(read(file)), args, settings });
      await project.person.confirm({ launch });
      return (await start(id)).runId;
    },
  };
  return {
    ...p,
    host,
    call: (name, input) => callTool(host, `dwf_${name}`, input, new AbortController().signal),
  };
}

test("package.json declares the registry's tools", () => {
  const declared = manifest.contributes.languageModelTools.map(({ name, modelDescription, inputSchema }) => [
    name,
    modelDescription,
    inputSchema,
  ]);
  expect(declared).toEqual(TOOLS.map((tool) => [tool.name, tool.description, inputSchemaOf(tool)]));
});

test("an agent starts a run, answers for the user only with their yes, and gets the result", async () => {
  const { call, user } = await withTools();
  const created = await call("createWorkflow", { script: `return await askUser("Ship it?");`, name: "ship" });
  const [run_id] = /dwfrun-[\w-]+/.exec(created);
  const [question_id] = /dwfq-[\w-]+/.exec(await call("waitForWorkflowRun", { run_id }));

  user.agrees = false;
  expect(await call("resolveWorkflowQuestion", { question_id, answer: "no" })).toMatch(/^The user declined/);
  expect(await call("amendWorkflow", { run_id, max_requests: 5000 })).toMatch(/^The user declined/);
  expect(await call("amendWorkflow", { run_id, max_requests: 5 })).toContain("a budget of 5 requests");
  user.agrees = true;
  await call("resolveWorkflowQuestion", { question_id, answer: "yes" });
  await expect
    .poll(() => call("getWorkflowRun", { run_id }), { timeout: 20_000 })
    .toContain("## result\nyes");
  expect(user.asked.map(({ topic }) => topic)).toEqual([undefined, "answer", "budget", "answer"]);
});

test("where nobody tells the user, a run that is over at once gives its result in the reply that starts it", async () => {
  const { call, host } = await withTools();
  const { offerRun } = host;
  Object.assign(host, {
    isSilent: true,
    async offerRun(project, offer) {
      const run_id = await offerRun(project, offer);
      await call("waitForWorkflowRun", { run_id });
      return run_id;
    },
  });
  expect(await call("createWorkflow", { script: `return "at once";` })).toContain("## result\nat once");
});

test("an agent runs the built-in review, and reads its findings and one of its asks", async () => {
  const { call, write } = await withTools({}, reviewModel);
  write("a.ts", "// BUG high: It throws.\n");
  const [run_id] = /dwfrun-[\w-]+/.exec(await call("createWorkflow", { saved: { name: "review" } }));
  expect(await call("waitForWorkflowRun", { run_id })).toContain('"issue":"It throws."');
  expect(await call("getWorkflowRun", { run_id, part: "asks" })).toContain("Refute a.ts: completed");
  expect(await call("getWorkflowRun", { run_id, ask: "Refute a.ts" })).toMatch(
    /## Answer\n.*"holds":true[^]*## Task/,
  );
});

test("an agent runs a Claude Code workflow by its name or its text, with any args", async () => {
  const script = `export const meta = { name: "echo", description: "Gives its args back" }\nreturn [args]`;
  const { call } = await withTools({ ".claude/workflows/echo.js": script });
  expect(await call("listSavedWorkflows", {})).toContain("Gives its args back");
  const resultOf = async (created) =>
    call("waitForWorkflowRun", { run_id: /dwfrun-[\w-]+/.exec(created)[0] });
  const byName = await call("createWorkflow", { saved: { name: "echo", args: { n: 1 } } });
  expect(await resultOf(byName)).toContain('[{"n":1}]');
  const byText = await call("createWorkflow", { script, name: "draft", args: { args: "some text" } });
  expect([byText, await resultOf(byText)]).toEqual([
    expect.stringContaining("draft.js"),
    expect.stringContaining('["some text"]'),
  ]);
});

test("bad input is refused by the schema that the model was shown", async () => {
  const { call } = await withTools();
  await expect(call("getWorkflowRun", { run: "x" })).rejects.toThrow("which takes run_id, part, ask, page");
});

test("neither a result nor a refusal carries a secret of the workspace", async () => {
  const secret = "hunter2-very-secret-value-91";
  const { call } = await withTools({ ".env": `DB_PASSWORD=${secret}\n`, "bad.ts": `nothing("${secret}");` });
  const result = await call("createWorkflow", { path: "bad.ts" });
  const refusal = await call("saveWorkflow", {
    name: "a",
    description: "a",
    scope: "project",
    script_path: "bad.ts",
  }).catch(String);
  for (const text of [result, refusal]) {
    expect(text).toContain("nothing(");
    expect(text).not.toContain(secret);
  }
});

test("an agent rehearses a script unasked, which stores nothing and reads no secret file", async () => {
  const { call, user, app } = await withTools({ ".env": "A=b" });
  const script = `const fixer = agent("fixer");
    for (let round = 0; round < 3 && (await world.run("make")).exitCode; round++) await fixer.ask("Mend it");
    return await files.read(".env");`;
  expect(await call("rehearseWorkflow", { script })).toMatch(
    /ended early.*may hold secrets[^]*Estimate: 0 to 3 asks[^]*Not reached: An ask to fixer.*only when a command fails/,
  );
  expect([user.asked, await app.runs.list()]).toEqual([[], []]);
});
