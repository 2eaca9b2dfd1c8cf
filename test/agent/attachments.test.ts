import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { projectInstructions } from "../../extension/agent/conversation/projectInstructions";
import { createWorld } from "../../extension/workspace/world";
import { call, refuse, say, steps, submit, together } from "../support/modelServer";
import { COUNT, matching, rig, until } from "./rig";

const ok = () => say("ok");
const PASSWORD = "hunter2-Zx81-horse-battery";

test("attached files come in the task's message, and may be replaced with no read", async () => {
  const files = { "a.txt": "\ufeffalpha\r\n", "b c/中.txt": "beta" };
  const r = await rig(steps(call("write_file", { path: "a.txt", content: "new" })), { files });
  await r.value("<<go>>", { files: ["a.txt", "b c/中.txt", "a.txt", "gone.txt"] });
  const { content } = r.server.requests[0].body.messages.at(-1);
  expect(content).toMatch(/^<<go>>[^]*"a.txt">\n1\talpha\n[^]*1\tbeta[^]*no such file/);
  expect([content.match(/alpha/g).length, r.results()]).toEqual([1, ["Changed a.txt."]]);
});

test("an attached file that changes before the write is not replaced", async () => {
  const write = steps(call("write_file", { path: "a.txt", content: "mine" }));
  const r = await rig((request) => (r.write("a.txt", "theirs"), write(request)), {
    files: { "a.txt": "old" },
  });
  await r.value("go", { files: ["a.txt"] });
  expect([r.results(), r.read("a.txt")]).toEqual([matching(/someone else has changed it/), "theirs"]);
});

test("a secret or outside file is attached only with permission", async () => {
  const files = { ".env": `PASSWORD=${PASSWORD}`, "../note.txt": "outside words" };
  const refused = await rig(ok, { files });
  await refused.value("go", { files: Object.keys(files) });
  expect(JSON.stringify([refused.server.requests, refused.events])).not.toMatch(/hunter2|outside words/);
  expect(refused.state.refused.map(({ action }) => action)).toEqual(["secret", "outsideWorkspace"]);

  const r = await rig(ok, { files, canPrompt: true });
  const asked = r.value(`Is ${PASSWORD} in use?`, { files: [".env"] });
  r.agents.permit((await until(() => r.state.permissionRequests[0])).requestId, "once");
  await asked;
  expect(r.server.requests[0].text.match(/hunter2/g)).toHaveLength(1);
  expect(r.entries("attachment")).toMatchObject([{ guarded: true }]);
});

test("a mention attaches only a small, plain file of the workspace, and asks nobody", async () => {
  const files = {
    "a.ts": "plain words",
    ".env": "NOTE=hidden",
    id_rsa: "hidden",
    "big.txt": "hidden\n".repeat(3000),
    "dir/x": "hidden",
    "../out.txt": "hidden",
    "data.bin": "\0hidden",
  };
  const r = await rig(ok, { files, canPrompt: true });
  await r.value("go", { mentions: [...Object.keys(files).with(4, "dir"), "later.md", "just words", "a\0b"] });
  expect(r.server.requests[0].text).not.toMatch(/hidden/);
  expect(r.entries("attachment")).toMatchObject([
    { path: "a.ts", text: expect.stringContaining("plain words") },
    { path: "later.md", text: "", saw: [{ hash: null }] },
  ]);
  await r.value("go", { mentions: ["a.ts"], files: [] });
  expect(r.server.requests[1].text).not.toContain("plain words");
});

test("attachments keep to a share of the context, and a list of mentions brings none", async () => {
  const names = Array.from({ length: 12 }, (_, n) => `${n}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, "Some words on a line.\n".repeat(200)]));
  const r = await rig(ok, { files, env: { DWF_CONTEXT_TOKENS: "16000" } });
  await r.value("go", { files: names });
  await r.value("go", { mentions: names });
  const [attached, mentioned] = r.server.requests.map(({ text }) => text);
  expect(attached).toMatch(/200\tSome words[^]*"11.txt">\nThere is no room/);
  expect([attached.length < 22_000, mentioned.includes("Some words")]).toEqual([true, false]);
});

test("attachments that overflow a window that was thought larger are condensed", async () => {
  const tooLong = refuse(400, "context_length_exceeded");
  const r = await rig(({ text }) => (text.length > 30_000 ? tooLong : say("ok")), {
    files: { "a.txt": "Some words on a long line of a file.\n".repeat(1200) },
  });
  expect(await r.value("go", { files: ["a.txt"] })).toBe("ok");
});

test("wherever a kill falls among the attachments, the same request is sent", async () => {
  const files = { "p/a.txt": "alpha", "p/AGENTS.md": "RULE", "b.txt": "beta" };
  const r = await rig(ok, { files });
  const options = { id: 1, files: ["p/a.txt", "b.txt"] };
  await r.value("go", options);
  const [{ events }, { body }] = [r, r.server.requests[0]];
  for (let kept = 0; events[kept - 1]?.type !== "request-sent"; kept++) {
    r.resume(events.slice(0, kept));
    await r.value("go", options);
    expect(r.server.requests.map((request) => request.body)).toEqual([body]);
  }
});

test("a file that is put back after the subagent's edit is sent again", async () => {
  const read = call("read_file", { path: "a.txt" });
  const edit = call("edit_file", { path: "a.txt", oldText: "alpha", newText: "beta" });
  const r = await rig(steps(read, edit), { files: { "a.txt": "alpha" } });
  await r.value("<<one>>", { subagent: 1 });
  r.write("a.txt", "alpha");
  r.server.model = steps(read);
  await r.value("<<two>>", { subagent: 1 });
  expect(r.results()).toEqual(matching(/alpha/, /Changed/, /alpha/));
});

test("a subagent is not sent a file twice, unless it has changed", async () => {
  const read = call("read_file", { path: "a.txt" });
  const edit = call("edit_file", { path: "a.txt", oldText: "alpha", newText: "beta" });
  const r = await rig(steps(read, read, edit, read), { files: { "a.txt": "alpha", "b.txt": "gamma" } });
  await r.value("<<one>>", { subagent: 1, files: ["b.txt"] });
  expect(r.results()).toEqual(matching(/alpha/, /^Unchanged/, /Changed/, /beta/));
  r.server.model = ok;
  await r.value("<<two>>", { subagent: 1, files: ["b.txt"] });
  expect(r.server.requests.at(-1).text.match(/gamma/g)).toHaveLength(1);
});

test.each([
  [
    { "AGENTS.md": "A-RULE", "CLAUDE.md": "C-RULE", ".github/copilot-instructions.md": "G-RULE" },
    "A-RULE,G-RULE",
  ],
  [{ "CLAUDE.md": "C-RULE" }, "C-RULE"],
])("the root instructions of %j are %s", async (files, rules) => {
  const r = await rig(ok, { files });
  await r.value("go");
  expect(`${r.server.requests[0].body.messages[0].content.match(/\w-RULE/g)}`).toBe(rules);
});

test("each root instruction file changes the hash that reuse compares", async () => {
  const r = await rig(ok);
  const hashes = new Set();
  for (const name of ["other.md", ".github/copilot-instructions.md", "CLAUDE.md", "AGENTS.md"]) {
    r.write(name, name);
    hashes.add((await projectInstructions(createWorld({ root: r.root }))).hash);
  }
  expect(hashes.size).toBe(4);
});

test("a folder's instructions come once, outer ones first, and never from a package or through a link to a secret", async () => {
  const paths = ["p/q/a", "p/q/b", "node_modules/m/a", "l/a"];
  const rules = {
    "p/AGENTS.md": "P-RULE",
    "p/q/CLAUDE.md": "Q-RULE",
    "node_modules/m/AGENTS.md": "M-RULE",
    ".env": "L-RULE",
  };
  const r = await rig(steps(...paths.map((path) => call("read_file", { path }))), {
    files: { ...rules, ...Object.fromEntries(paths.map((path) => [path, "x"])) },
  });
  fs.symlinkSync("../.env", path.join(r.root, "l/AGENTS.md"));
  await r.value("go");
  expect(r.server.requests.at(-1).text.match(/\w-RULE/g)).toEqual(["P-RULE", "Q-RULE"]);
  expect(r.entries("folderInstructions")[0].saw).toContainEqual({
    kind: "file",
    path: "p/q/AGENTS.md",
    hash: null,
  });
});

test("a result is not accepted from a subagent that has yet to see the rules of the folder that it wrote in", async () => {
  const write = together(call("write_file", { path: "p/new", content: "x" }), submit({ n: 1 }));
  const r = await rig(({ text }) => (text.includes("P-RULE") ? submit({ n: 2 }) : write), {
    files: { "p/AGENTS.md": "P-RULE" },
  });
  expect(await r.value("go", { schema: COUNT })).toEqual({ n: 2 });
});

test("a resume among the attachments gives the rest no more room", async () => {
  const names = Array.from({ length: 12 }, (_, n) => `${n}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, "Some words on a line.\n".repeat(200)]));
  const r = await rig(ok, { files, env: { DWF_CONTEXT_TOKENS: "16000" } });
  await r.value("go", { id: 1, files: names });
  const { body } = r.server.requests[0];
  r.resume(
    r.events.slice(
      0,
      r.events.findIndex(({ entry }) => entry?.path === "2.txt"),
    ),
  );
  await r.value("go", { id: 1, files: names });
  expect(r.server.requests.map((request) => request.body)).toEqual([body]);
});

test("a result written before a folder's rules came is not accepted after a resume either", async () => {
  const write = together(call("write_file", { path: "p/new", content: "x" }), submit({ n: 1 }));
  const r = await rig(({ text }) => (text.includes("P-RULE") ? submit({ n: 2 }) : write), {
    files: { "p/AGENTS.md": "P-RULE" },
  });
  await r.value("go", { id: 1, schema: COUNT });
  r.resume(r.events.slice(0, r.events.findIndex(({ entry }) => entry?.kind === "folderInstructions") + 1));
  expect(await r.value("go", { id: 1, schema: COUNT })).toEqual({ n: 2 });
});
