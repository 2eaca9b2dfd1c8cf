import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { plainProgram } from "../../extension/agent/permissions/commandLine";
import { commandNeed } from "../../extension/agent/permissions/commandScope";
import { call, say, steps, together } from "../support/modelServer";
import { matching, rig, until } from "./rig";

const read = (path) => call("read_file", { path });
const write = (path) => call("write_file", { path, content: "new" });
const run = (command) => call("run_command", { command });
const nextPrompt = (r) => until(() => r.state.permissionRequests[0]);

test("with nobody to ask, guarded actions are refused and the subagent is told", async () => {
  const secrets = [".env", "api/.env.local", "certs/site.PEM", ".npmrc", ".ssh/id_ed25519"];
  const writes = [
    "../out.txt",
    "link/out.txt",
    ".git/hooks/pre-commit",
    ".VSCode/tasks.json",
    ".zcode/workflows/a.dwf.ts",
    ".env",
  ];
  const calls = [
    ...[...secrets, "../private/note.txt", "link/note.txt"].map(read),
    ...writes.map(write),
    run("git status"),
  ];
  const r = await rig(steps(together(...calls)), {
    files: Object.fromEntries([...secrets, "../private/note.txt"].map((name) => [name, "hush"])),
  });
  fs.symlinkSync(path.join(r.outside, "private"), path.join(r.root, "link"), "junction");
  await r.value("go");
  expect(r.results()).toEqual(calls.map(() => expect.stringMatching(/^Refused: this needs permission/)));
  expect([r.eventsOf("file-changed"), r.eventsOf("permission-requested")]).toEqual([[], []]);
});

test("files that only look secret or protected are ordinary", async () => {
  const names = [
    ".env.example",
    "src/env.ts",
    "keys.ts",
    "id_rsa.pub",
    ".gitignore",
    ".github/ci.yml",
    "secrets.ts",
  ];
  const r = await rig(steps(together(...names.map(write), ...names.map(read))));
  await r.value("go");
  expect(r.entries("toolResult").filter(({ failed }) => failed)).toEqual([]);
});

test.each([
  ["run", { readOnly: true }, {}],
  ["subagent", {}, { readOnly: true }],
])("a read-only %s is not offered edits, and is refused them", async (_, settings, persona) => {
  const r = await rig(steps(write("a.txt")), { settings, canPrompt: true });
  await r.value("go", { persona });
  expect([r.exists("a.txt"), r.results()]).toEqual([false, [expect.stringMatching(/read-only/)]]);
  expect(r.server.requests[0].tools.map(({ name }) => name)).not.toContain("write_file");
});

test("one answer covers queued calls, later calls and later sessions, and others work meanwhile", async () => {
  const r = await rig(
    (request) => (request.tag === "free" ? say("worked") : steps(run(`node -p ${request.tag}`))(request)),
    { canPrompt: true },
  );
  const queued = r.fanOut(5);
  await until(() => r.eventsOf("node-waiting").length === 5);
  expect(await r.value("<<free>>", { id: 10 })).toBe("worked");
  expect(r.state.permissionRequests).toMatchObject([
    { action: "command", covers: "node", scope: "run node with any arguments" },
  ]);
  expect(r.agents.permit(r.state.permissionRequests[0].requestId, "run")).toBe(true);
  await queued;
  await r.value("<<5>>", { id: 5 });
  r.resume();
  await r.value("<<6>>", { id: 6 });
  expect(
    r
      .results()
      .map((text) => text.at(-1))
      .sort()
      .join(""),
  ).toBe("0123456");
  expect(r.eventsOf("permission-requested")).toHaveLength(1);
});

test("once covers one call, and a no only the command that was shown", async () => {
  const r = await rig((request) => steps(run(`node -p ${request.tag}`))(request), { canPrompt: true });
  const asks = [];
  for (const tag of [1, 1, 2, 1, 2]) {
    asks.push(r.value(`<<${tag}>>`));
    await until(() => r.eventsOf("node-waiting").length === asks.length);
  }
  for (const decision of ["once", "deny", "once", "once"]) {
    const { requestId } = await nextPrompt(r);
    r.agents.permit(requestId, decision);
    expect(r.agents.permit(requestId, "run")).toBe(false);
  }
  await Promise.all(asks);
  expect(r.eventsOf("permission-requested").map(({ subject }) => subject.at(-1))).toEqual([
    "1",
    "1",
    "2",
    "2",
  ]);
  expect(r.results().sort()).toEqual(matching(/\n1$/, /\n2$/, /\n2$/, /user said no/, /user said no/));
});

test("when the asker is stopped, the next in line is put to the user", async () => {
  const r = await rig(steps(read(".env")), { canPrompt: true, files: { ".env": "hush" } });
  const stop = new AbortController();
  r.ask("first", { signal: stop.signal });
  await nextPrompt(r);
  const second = r.value("second");
  await until(() => r.eventsOf("node-waiting").length === 2);
  stop.abort();
  const prompt = await until(() => r.eventsOf("permission-requested")[1]);
  r.agents.permit(prompt.requestId, "once");
  await second;
  expect([prompt.nodeId, r.results()]).toEqual(["ask#1@2", ["1\thush"]]);
});

test("allowing a program does not allow a chain that starts with it", async () => {
  const r = await rig(steps(run("node -p 1"), run("node -p 1 && node -p 2")), {
    settings: { allowedCommands: ["node"] },
  });
  await r.value("go");
  expect(r.results()).toEqual(["Exit code 0.\nstdout:\n1", expect.stringMatching(/^Refused/)]);
});

test.each([
  ["linux", "npm test -- --grep 'a|b; $c' src/*.ts", "npm"],
  ["linux", 'git commit -m "fix (it) & \\"go\\""', "git"],
  ["linux", "./gradlew 测试", "./gradlew"],
  ["win32", 'npm test -- "a b" src\\a.ts', "npm"],
  ...[
    "a; b",
    "a && b",
    "a | b",
    "a & b",
    "a\nb",
    "a > f",
    "a < f",
    "a $(b)",
    "a `b`",
    'a "$(b)"',
    "a $X",
    "X=1 a",
    "a'b'",
    "(a)",
  ]
    .concat(["a 'open", "a \\' ; b \\'", "a #'\nb\n'", 'a #"\nb\n"'])
    .map((line) => ["linux", line, undefined]),
  ...["a 'x & b'", "a %X%", 'a "%X%"', 'a ^"& b"', "a !X!"].map((line) => ["win32", line, undefined]),
])("on %s, %j is a plain call of %s", (platform, line, program) => {
  expect(plainProgram(line, platform)).toBe(program);
});

test.each([
  ["git status --short", "git status"],
  ["/usr/bin/git push --force", "/usr/bin/git push"],
  ["git stash list", "git stash list"],
  ["npm test -- a.ts", "npm test"],
  ["npm run build", "npm run build"],
  ["npx vitest run", "npx vitest"],
  ["python3 -m pytest -x", "python3 -m pytest"],
  ["gh pr view 1", "gh pr view"],
  ["our-tool deploy --now", "our-tool deploy"],
  ["cat README", "cat"],
  ["node scripts/a.js", "node"],
  ...[
    "git -C . push",
    "git",
    "git stash",
    "npm run",
    "git 'push'",
    "sh -c ls",
    "sudo ls",
    "git status; ls",
  ].map((line) => [line, undefined]),
])("allowing %j for the run covers %j", (line, covers) => {
  expect(commandNeed(line).covers).toBe(covers);
});

test("allowing a subcommand allows no other, beforehand or for the run", async () => {
  const lines = [
    "git  status --short",
    "git statusx",
    "git --version",
    "npm root",
    "npm root -g",
    "npm prefix",
  ];
  const r = await rig(steps(...lines.map(run)), {
    settings: { allowedCommands: ["git status"] },
    canPrompt: true,
  });
  const asked = r.value("go");
  for (const decision of ["deny", "deny", "run", "deny"])
    r.agents.permit((await nextPrompt(r)).requestId, decision);
  await asked;
  expect(r.results()).toEqual(matching(/^Exit/, /^Refused/, /^Refused/, /^Exit/, /^Exit/, /^Refused/));
});

test("what runs later unseen needs a yes, wherever git is told to find it", async () => {
  const guarded = [
    ...["tools/my hooks/pre-push", "team.gitconfig", "lib/h/pre-commit", ".husky/pre-commit", "lefthook.yml"],
    ...[
      ".github/workflows/ci.yml",
      ".gitlab-ci.yml",
      "Jenkinsfile",
      ".kilocode/mcp.json",
      "a/node_modules/dep/index.js",
      "env/bin/activate",
    ],
    ...[
      "vendor/dep/a.go",
      ".claude/settings.json",
      ".mcp.json",
      ".cursor/mcp.json",
      ".devcontainer/devcontainer.json",
    ],
  ];
  const ordinary = [
    "tools/build.sh",
    "src/hooks/useThing.ts",
    "src/vendor/a.js",
    "package.json",
    "docs/workflows/a.md",
  ];
  const r = await rig(steps(together(...[...guarded, ...ordinary].map(write))), {
    files: { "env/pyvenv.cfg": "", "vendor/modules.txt": "", "lib/a": "" },
  });
  const git = (...args) => execFileSync("git", args, { cwd: r.root, stdio: "pipe" });
  git("init");
  git("config", "core.hooksPath", "tools/my hooks");
  git("config", "include.path", "../team.gitconfig");
  git("-C", "lib", "init");
  git("-C", "lib", "config", "core.hooksPath", path.join(r.root, "lib/h"));
  await r.value("go");
  expect([...guarded, ...ordinary].filter(r.exists)).toEqual(ordinary);
});
