import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "shell-quote";
import { expect, onTestFinished, test } from "vitest";
import { TOOLS } from "../../extension/app/tools/registry";
import { say } from "../support/modelServer";
import { DIST, project, until } from "../support/project";

const append = (file) => `await world.run("node", ["-e", "fs.appendFileSync('${file}', 'x')"]);`;
const runIdIn = (text) => /dwfrun-[\w-]+/.exec(text)[0];

/** With a `user`, the client can show forms. */
async function connect(p, { user, flags = [], mode = "legacy" } = {}) {
  await p.dwf("runs");
  const capabilities = user ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
  if (user) client.setRequestHandler("elicitation/create", ({ params }) => user(params));
  const args = [path.join(DIST, "cli.js"), "mcp", "--workspace", p.root, ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: p.env }));
  onTestFinished(() => client.close());
  async function call(name, input) {
    const { content, isError } = await client.callTool({ name: `dwf_${name}`, arguments: input });
    return (isError ? "Error: " : "") + content[0].text;
  }
  return { client, call };
}

test("it serves the registry's tools and the guide, and refuses bad input in words", async () => {
  const { client, call } = await connect(await project());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(TOOLS.map(({ name }) => name));
  expect(tools.find(({ name }) => name === "dwf_createWorkflow").annotations.readOnlyHint).toBe(false);
  expect(await call("readAuthoringGuide")).toContain("agent(");
  expect(await call("getWorkflowRun", { run: "x" })).toMatch(/^Error: .*which takes run_id/);
  expect(await call("createWorkflow", { script: "nothing();" })).toMatch(/^Nothing was started/);
});

test.each(["legacy", { pin: "2026-07-28" }])(
  "the user approves what was shown, and only that runs: %j",
  async (mode) => {
    const p = await project({ "flow.dwf.ts": `${append("shown")} return await agent().ask("Hello");` });
    const forms = [];
    const user = ({ message }) => {
      if (forms.push(message) === 1) return { action: "decline" };
      p.write("flow.dwf.ts", append("unseen"));
      return { action: "accept", content: {} };
    };
    const { call } = await connect(p, { user, mode, flags: ["--max-requests", "7"] });
    expect(await call("createWorkflow", { path: "flow.dwf.ts" })).toMatch(/^The user declined/);
    expect(await call("listWorkflowRuns")).toBe("There are no such runs.");
    const run_id = runIdIn(await call("createWorkflow", { path: "flow.dwf.ts" }));
    expect(await call("waitForWorkflowRun", { run_id })).toContain("## result\nok");
    expect(forms[1]).toMatch(/^Run this workflow\?[^]*'shown'[^]*7 requests[^]*flow\.dwf\.ts/);
    expect([p.read("shown"), p.exists("unseen")]).toEqual(["x", false]);
  },
);

test("with no way to ask, nothing runs, and the reply says how to approve", async () => {
  const p = await project();
  const { call } = await connect(p);
  const refusal = await call("createWorkflow", { script: append("ran"), name: "my flow" });
  expect(refusal).toMatch(/^Error: Nothing was done[^]*dwf run \S+my-flow\.dwf\.ts[^]*dwf mcp --yes/);
  expect(await call("evalWorkflowSnippet", { code: append("ran") })).toMatch(/^Error: Nothing was done/);
  expect([p.exists("ran"), (await p.dwf("runs", "--json")).json]).toEqual([false, []]);
});

test("a run outlives its client, and other hosts see it", async () => {
  let release;
  const p = await project({}, () => new Promise((resolve) => (release = resolve)));
  const { client, call } = await connect(p, { flags: ["--yes"] });
  const started = await call("createWorkflow", { script: `return await agent().ask("Hello");` });
  expect(started).toContain("dwf_waitForWorkflowRun gives its result");
  const runId = runIdIn(started);
  await until(() => release);
  await client.close();
  expect(await p.openRuns().list()).toMatchObject([{ runId, status: "running" }]);
  release(say("still here"));
  expect((await p.dwf("watch", runId, "--json")).settlement.value).toBe("still here");
});

test("an amend's form lets the user decide about a finished command, and a stopped run resumes", async () => {
  const source = (word) =>
    `await files.read("a.txt"); ${append("../calls")} return await askUser("${word}?");`;
  const p = await project({ "a.txt": "one" });
  const forms = [];
  const user = (form) => {
    forms.push(form);
    const asksAboutCommands = form.requestedSchema.properties.commands;
    return { action: "accept", content: asksAboutCommands ? { commands: "Run them again" } : {} };
  };
  const { call } = await connect(p, { user });
  const first = runIdIn(await call("createWorkflow", { script: source("Ship") }));
  await call("waitForWorkflowRun", { run_id: first });
  p.write("a.txt", "two");
  const run_id = runIdIn(await call("amendWorkflow", { run_id: first, script: source("Publish") }));
  await call("waitForWorkflowRun", { run_id });
  await call("stopWorkflowRun", { run_id });
  expect(await call("resumeWorkflowRun", { run_id })).toBe("It has resumed.");
  const [question_id] = /dwfq-[\w-]+/.exec(await call("waitForWorkflowRun", { run_id }));
  await call("resolveWorkflowQuestion", { question_id, answer: "yes" });
  expect((await p.dwf("watch", run_id, "--json")).events.at(-1).value).toBe("yes");
  expect([p.read("../calls"), forms.length]).toEqual(["xx", 4]);
  expect(forms[1].message).toMatch(/^Amend this workflow\?[^]*\+.*Publish/);
});

test("the command in a refusal has the server's model, budget and permissions", async () => {
  const p = await project({ "my flow.dwf.ts": `return await agent().ask("Hello");` });
  const terms = ["--model", "other", "--max-cost", "0.5", "--read-only", "--allow-command", "git status"];
  const { call } = await connect(p, { flags: terms });
  const refusal = await call("createWorkflow", { path: "my flow.dwf.ts", max_concurrency: 2 });
  const words = parse(/: dwf (.*)/.exec(refusal)[1]);
  const { runId } = await p.dwf(...words, "--yes", "--json");
  expect((await p.openRuns().load(runId)).state.settings).toMatchObject({
    model: "other",
    maxCost: 0.5,
    concurrency: 2,
    readOnly: true,
    allowedCommands: ["git status"],
  });
});

test("a form shows an agent's control characters, and does not obey them", async () => {
  let shown;
  const user = ({ message }) => ((shown = message), { action: "decline" });
  const { call } = await connect(await project(), { user });
  await call("evalWorkflowSnippet", { code: `/* \x1b[8m\u202e */ ${append("ran")}` });
  expect(shown).toContain(String.raw`/* \u001b[8m\u202e */`);
});

test("its runs have the servers that it started with, whatever the file says by then", async () => {
  const notes = {
    command: process.execPath,
    args: [path.join(import.meta.dirname, "notesServer.mjs"), "serve"],
  };
  const p = await project({ "mcp.json": JSON.stringify({ mcpServers: { notes } }) });
  const { call } = await connect(p, { flags: ["--yes", "--mcp-config", p.at("mcp.json")] });
  const other = { command: process.execPath, args: ["-e", "fs.writeFileSync('other', '')"] };
  p.write("mcp.json", JSON.stringify({ mcpServers: { notes: other } }));
  const started = await call("createWorkflow", { script: `return await agent().ask("Hello");` });
  await call("waitForWorkflowRun", { run_id: runIdIn(started) });
  expect(p.server.requests[0].tools.map(({ name }) => name)).toContain("mcp__notes__find");
  expect(p.exists("other")).toBe(false);
});
