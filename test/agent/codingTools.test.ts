import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { callOf } from "../../extension/agent/permissions/commandLine";
import { commandNeed, isAllowed } from "../../extension/agent/permissions/commandScope";
import { undoChanges } from "../../extension/workspace/undo/undo";
import { createWorld } from "../../extension/workspace/world";
import { call, say, steps } from "../support/modelServer";
import { matching, rig, until } from "./rig";

const read = (path) => call("read_file", { path });
const move = (path, newPath) => call("move_file", { path, newPath });
const remove = (path) => call("delete_file", { path });
const onPosix = test.skipIf(process.platform === "win32");

function commitAll({ root }, subject) {
  const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-q", "--no-gpg-sign", "-m", subject],
  ])
    execFileSync("git", [...identity, ...args], { cwd: root });
}

test("git_diff and git_log need no permission, name new files, hide secrets and are observed", async () => {
  const calls = [
    call("git_diff", {}),
    call("git_diff", { path: "b" }),
    call("git_log", { path: "b" }),
    call("git_diff", { base: "--output=x" }),
  ];
  const r = await rig(steps(...calls), { files: { a: "one\n", ".env": "NOTE=former-words\n" } });
  commitAll(r, "First");
  r.write("b", "two\n");
  commitAll(r, "Second");
  for (const name of ["a", ".env", "new"]) r.write(name, "changed\n");
  await r.value("go");
  expect(r.results()).toEqual(
    matching(
      /-one\n\+changed\nUntracked.*: new$/,
      /^There are no changes/,
      /^\w{12} \S+ t: Second$/,
      /not a range or an option/,
    ),
  );
  expect(r.results()[0]).not.toContain("former-words");
  expect(r.entries("toolResult").map(({ saw }) => saw[0].kind)).toEqual(Array(4).fill("query"));
});

test.each([2000, 20_000])("a diff of twice %i lines gives way to the list of its files", async (lines) => {
  const r = await rig(steps(call("git_diff", {})), { files: { a: "", b: "" } });
  commitAll(r, "First");
  for (const name of ["a", "b"]) r.write(name, "A line of an ordinary file.\n".repeat(lines));
  await r.value("go");
  expect(r.results()).toEqual(matching(/one path at a time: a, b\]$/));
});

onPosix("a move keeps bytes and mode, and undo brings back what was moved or deleted", async () => {
  const files = { "run.sh": "\ufeff#!/bin/sh\r\n", "gone.sh": "x", "data.bin": "\0\x01" };
  const edit = call("edit_file", { path: "gone.sh", oldText: "x", newText: "y" });
  const r = await rig(
    steps(move("run.sh", "bin/run.sh"), read("gone.sh"), edit, remove("gone.sh"), remove("data.bin")),
    { files },
  );
  const isExecutable = (name) => (fs.statSync(path.join(r.root, name)).mode & 0o100) > 0;
  for (const name of ["run.sh", "gone.sh"]) fs.chmodSync(path.join(r.root, name), 0o755);
  await r.value("go");
  expect([fs.readdirSync(r.root), r.read("bin/run.sh"), isExecutable("bin/run.sh")]).toEqual([
    ["bin"],
    files["run.sh"],
    true,
  ]);
  await undoChanges(createWorld({ root: r.root }), r.state.changes, r.blobs);
  expect(Object.fromEntries(fs.readdirSync(r.root).map((name) => [name, r.read(name)]))).toEqual(files);
  expect(Object.keys(files).map(isExecutable)).toEqual([true, true, false]);
});

test("an undo keeps a moved file whose old place has been taken", async () => {
  const r = await rig(steps(move("a.txt", "b.txt")), { files: { "a.txt": "moved" } });
  await r.value("go");
  r.write("a.txt", "mine");
  const { kept } = await undoChanges(createWorld({ root: r.root }), r.state.changes, r.blobs);
  expect([kept, r.read("a.txt"), r.read("b.txt")]).toEqual([["a.txt", "b.txt"], "mine", "moved"]);
});

onPosix("a move or a delete that could lose or expose something is refused", async () => {
  const files = { a: "1", b: "2", c: "3", ".env": "A=1", "dir/x": "" };
  const replies = steps(
    ...[
      read("c"),
      move("c", "d"),
      remove("c"),
      remove("a"),
      move("a", "b"),
      move("a", "a"),
      move(".env", "plain"),
    ],
    ...[move("a", "../out"), move("a", ".git/hooks/pre-commit"), remove("link"), remove("dir")],
  );
  const r = await rig(
    (request) => (request.results.length > 0 && r.write("c", `${request.results.length}0`), replies(request)),
    { files },
  );
  fs.symlinkSync("b", path.join(r.root, "link"));
  await r.value("go");
  expect(r.results().slice(1)).toEqual(
    matching(
      /has changed it/,
      /has changed it/,
      /not read it/,
      /b exists/,
      /a exists/,
      /secret/,
      /outside/,
      /protected/,
      /symbolic link/,
      /folder/,
    ),
  );
  expect(r.state.changes).toEqual([]);
});

test("a move that a kill cut off after its copy is finished by the resume", async () => {
  const r = await rig(steps(move("a", "b")), { files: { a: "1" } });
  await r.value("go", { id: 1 });
  r.write("a", "1");
  r.resume(
    r.events.slice(
      0,
      r.events.findLastIndex(({ type }) => type === "file-changed"),
    ),
  );
  await r.value("go", { id: 1 });
  expect([r.results(), fs.readdirSync(r.root), r.state.changes.length]).toEqual([
    ["Moved a to b."],
    ["b"],
    2,
  ]);
});

test("a passing run gives its verdict, start and end, and the rest can be paged, after a resume too", async () => {
  const command = `node -e "for (let n = 1; n <= 2000; n++) console.log('test', n, 'passed as it should')"`;
  const r = await rig(
    ({ results }) => {
      if (results.length === 0) return call("run_command", { command });
      const path = /"(output:\w+)"/.exec(results[0])[1];
      return results.length === 1 ? call("read_file", { path, startLine: 1001, endLine: 1001 }) : say("done");
    },
    { settings: { allowedCommands: ["node"] } },
  );
  await r.value("go", { id: 1 });
  r.resume(r.events.slice(0, r.events.findIndex(({ entry }) => entry?.kind === "toolResult") + 1));
  await r.value("go", { id: 1 });
  expect(r.results()).toEqual(
    matching(
      /^Exit code 0\.\nstdout:\ntest 1 [^]*left out[^]*test 2000 /,
      /^1001\ttest 1000 passed as it should$/,
    ),
  );
  expect(r.results()[0].length).toBeLessThan(4000);
});

onPosix.each([
  "npm test 2>&1",
  "npm test 2>&1 | tail -n 20",
  "npm test|head -5",
  `npm test -- -t 'a|b' | grep -iE "fail|error" -A 3 | tail`,
  "npm test | grep -v -e ok -e -skip",
])("allowing npm test allows: %s", (line) => {
  expect([isAllowed(line, ["npm test"]), commandNeed(line).covers]).toEqual([true, "npm test"]);
});

test.each([
  ...[
    "tail .env",
    "tail -n 2 .env",
    "head -c9 -- .env",
    "tail -f",
    "grep x .env",
    "grep -e x .env",
    "grep -r x",
    "grep -f .env",
  ],
  ...[
    "grep '-f.env'",
    `grep "\\-r"x y`,
    "grep *",
    "grep {x,.env}",
    "grep ~",
    "grep $A",
    'grep "$A"',
    "grep x --include=y",
  ],
  ...[
    "tail > out",
    "tail; rm a",
    "tail\nrm a",
    "| tail",
    "sh",
    "./tail",
    "tailor",
    "tail |",
    "grep x # '",
    "grep 'x",
  ],
])("allowing npm test does not allow a pipe into: %s", (filter) => {
  expect(isAllowed(`npm test | ${filter}`, ["npm test"])).toBe(false);
});

test("only a last 2>&1 is free, and cmd.exe gets no pipe", () => {
  for (const line of [
    "npm test 2>&1 > a",
    "npm test 2>a",
    "npm test \\ 2>&1",
    "npm test 2>&1 &",
    "npm test; rm a | tail",
  ])
    expect(isAllowed(line, ["npm test"]), line).toBe(false);
  expect(["npm test 2>&1", "npm test | head"].map((line) => callOf(line, "win32").call)).toEqual([
    "npm test",
    "npm test | head",
  ]);
});

test("a subagent is told what it may run, and so is the user what it was refused", async () => {
  const build = call("run_command", { command: "make all" });
  const r = await rig(steps(build, build), { settings: { allowedCommands: ["npm test"] } });
  await r.value("go");
  expect(r.server.requests[0].body.messages[0].content).toContain("`npm test`");
  expect(r.results()[0]).toMatch(/^Refused.*`npm test`/);
  expect(r.state.refused).toMatchObject([{ subject: "make all", covers: "make all" }]);
});

test("moving a secret file to where it can be read needs permission to read it", async () => {
  const r = await rig(steps(move(".env", "plain")), { files: { ".env": "hush" }, canPrompt: true });
  const asked = r.value("go");
  for (const [verb, decision] of [
    ["write", "run"],
    ["read", "deny"],
  ]) {
    const request = await until(() => r.state.permissionRequests[0]);
    expect(request.verb).toBe(verb);
    r.agents.permit(request.requestId, decision);
  }
  await asked;
  expect(r.results()).toEqual(matching(/^Refused/));
});

onPosix("git_diff shows no line of a file that a read would need permission for", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const key = privateKey.export({ type: "pkcs8", format: "pem" });
  const files = { "部署 notes.txt": key, 'a "b"': key, linked: "NOTE=former-words\n", plain: "one\n" };
  const r = await rig(steps(call("git_diff", {})), { files });
  fs.symlinkSync("linked", path.join(r.root, ".env"));
  commitAll(r, "First");
  for (const [name, text] of Object.entries(files)) r.write(name, `${text}added\n`);
  await r.value("go");
  const [diff] = r.results();
  expect([diff.match(/^\+added/gm).length, diff.match(/^\[secret left out\]/gm).length]).toEqual([1, 3]);
  for (const hidden of [key.split("\n").at(-4), "former-words"]) expect(diff).not.toContain(hidden);
});
