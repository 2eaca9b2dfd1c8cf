import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { call, say, steps, together } from "../support/modelServer";
import { matching, rig } from "./rig";

const read = (path, range = {}) => call("read_file", { path, ...range });
const write = (path, content = "new\n") => call("write_file", { path, content });
const edit = (path, oldText, newText) => call("edit_file", { path, oldText, newText });
const numbered = (count) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join("");

test.each([
  ["a file that it has read", [read("f"), write("f")]],
  ["one that it read and then edited", [together(read("f"), edit("f", "line 1", "one")), write("f")]],
  [
    "one that it read in pages",
    [together(read("f", { startLine: 3 }), read("f", { endLine: 2 })), write("f")],
  ],
  ["one that a refusal showed it", [write("f", "blind"), write("f")]],
  ["one that it made", [together(write("g", "1"), write("g")), read("f"), write("f")]],
  ["an empty one", [write("empty"), read("f"), write("f")]],
])("a subagent may replace %s", async (_, replies) => {
  let round = 0;
  const r = await rig(() => replies[round++] ?? say("done"), { files: { f: numbered(5), empty: "" } });
  await r.value("go");
  expect(r.read("f")).toBe("new\n");
  expect(r.entries("toolResult").filter(({ failed }) => failed)).toHaveLength(_.includes("refusal") ? 1 : 0);
});

test.each([
  ["has not read", [write("f")], /have not read it[^]*\n5\tline 4$/],
  ["only edited", [edit("f", "line 1", "one"), write("f")], /have not read it[^]*\n2\tone/],
  ["read in the same reply", [together(read("f"), write("f"))], /have not read it/],
  ["was refused in the same reply", [together(write("f", "x"), write("f"))], /have not read it/],
  ["read in part", [read("f", { endLine: 3 }), write("f")], /only part of it/],
])("a subagent may not replace a file that it %s", async (_, replies, refusal) => {
  let round = 0;
  const r = await rig(() => replies[round++] ?? say("done"), { files: { f: numbered(5) } });
  await r.value("go");
  expect([r.results().at(-1), r.read("f")]).toEqual(matching(refusal, /line 4/));
});

test("what a person saved or typed since the read is shown, not erased", async () => {
  const r = await rig(steps(read("f")), { files: { f: "a\n" } });
  await r.value("<<look>>", { subagent: 1 });
  r.write("f", "a\nmine\n");
  r.resume();
  r.server.model = steps(write("f", "A\n"), write("f", "A\nmine\n"));
  await r.value("<<change>>", { subagent: 1 });
  expect(r.results().slice(1)).toEqual(
    matching(/someone else has changed it[^]*\n1\ta\n2\tmine$/, /^Changed/),
  );
});

test("unsaved text counts as the file's content", async () => {
  const unsaved = new Map();
  const buffers = {
    unsavedText: (file) => unsaved.get(file),
    replaceUnsavedText: async (...args) => void unsaved.set(...args),
  };
  const r = await rig(
    (request) => {
      if (request.results.length === 1) unsaved.set(path.join(r.root, "f"), "a\ntyping\n");
      return steps(read("f"), write("f"))(request);
    },
    { files: { f: "a\n" }, buffers },
  );
  await r.value("go");
  expect([r.results()[1], ...unsaved.values()]).toEqual(matching(/2\ttyping$/, /^a\ntyping\n$/));
});

test("a refusal shows nothing of a file that may be written but not read", async () => {
  const r = await rig(steps(write(".env")), { files: { ".env": "A=hush" }, canPrompt: true });
  const asked = r.value("go");
  await expect.poll(() => r.state.permissionRequests).toHaveLength(1);
  r.agents.permit(r.state.permissionRequests[0].requestId, "run");
  await asked;
  expect([r.results()[0].includes("hush"), r.read(".env")]).toEqual([false, "A=hush"]);
});

test("a blot is never written, and the text around it can be edited", async () => {
  const text = "url: postgres://me:plum-Tree-4417@db/x\nport: 1\n";
  const blotted = text.replace("plum-Tree-4417", "[secret left out]");
  const calls = [
    read("f"),
    write("f", `${blotted}more\n`),
    write("copy", blotted),
    edit("f", blotted, ""),
    edit("f", "port: 1", "port: 2"),
  ];
  const r = await rig(steps(...calls), { files: { f: text } });
  await r.value("go");
  expect(r.results().slice(1)).toEqual(
    matching(/would destroy/, /would destroy/, /before or after it/, /^Changed/),
  );
  expect([r.read("f"), r.exists("copy")]).toEqual([text.replace("port: 1", "port: 2"), false]);
});

test("a blot's words may be written by a subagent that was shown none", async () => {
  const r = await rig(steps(write("README.md", "Authorization: Bearer [API key]\n")));
  await r.value("go");
  expect(r.results()).toEqual(["Created README.md."]);
});

test.each([
  ["landed", "b", ["Changed f."]],
  ["did not land", "a", ["Changed f."]],
  ["was overtaken", "mine", matching(/outcome is unknown/)],
])("after a kill, a write that %s is known by the file", async (_, onDisk, results) => {
  const r = await rig(steps(edit("f", "a", "b")), { files: { f: "a" } });
  await r.value("go", { id: 1 });
  r.resume(
    r.events.slice(
      0,
      r.events.findIndex(({ entry }) => entry?.kind === "toolResult"),
    ),
  );
  r.write("f", onDisk);
  await r.value("go", { id: 1 });
  expect([r.results(), r.read("f"), r.state.changes.length]).toEqual([
    results,
    onDisk === "mine" ? "mine" : "b",
    1,
  ]);
  expect(fs.readdirSync(r.root)).toEqual(["f"]);
});

test("a store that takes no more halts the ask, and the edit is made on a resume", async () => {
  const r = await rig(steps(edit("f", "a", "b")), { files: { f: "a" } });
  const { put } = r.blobs;
  r.blobs.put = () => Promise.reject(new Error("ENOSPC: no space left on device"));
  expect(await r.ask("go", { id: 1 })).toMatchObject({ kind: "halted", reason: "interrupted" });
  r.blobs.put = put;
  r.resume();
  await r.value("go", { id: 1 });
  expect([r.read("f"), r.server.requests.length]).toEqual(["b", 1]);
});

test("a subagent whose long results were set aside has them back when it is asked again", async () => {
  const page = (tag) => `${tag} ${"word ".repeat(10_000)}`;
  const r = await rig(
    (request) => (request.tag === "again" ? say("ok") : steps(read(request.tag))(request)),
    { settings: { maxRequests: 1000 } },
  );
  for (let id = 0; id < 200; id++) r.write(`${id}`, page(id));
  await r.fanOut(200);
  const { get } = r.blobs;
  const fetched = [];
  r.blobs.get = (hash) => (fetched.push(hash), get(hash));
  await r.value("<<again>>", { id: 200, subagent: 0 });
  expect([fetched.length, r.server.requests.at(-1).text.includes(page(0).trim())]).toEqual([1, true]);
});
