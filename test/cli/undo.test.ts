import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { call, say, steps } from "../support/modelServer";
import { DIST, project, until } from "../support/project";

const ASK = `return await agent("a").ask("<<go>>");`;
const run = (command) => call("run_command", { command });
const edit = (path, oldText, newText) => call("edit_file", { path, oldText, newText });
const shell = (line) => `await world.run("sh", ["-c", ${JSON.stringify(line)}]);`;
const MINE = "a day of work\n";

/** `dwf` with a limit, in blocks of 512 bytes, on each file that it writes. */
const withFileLimit = (p, blocks, ...args) =>
  p.startProgram("sh", [
    "-c",
    `ulimit -f ${blocks}; exec "$@"`,
    "sh",
    process.execPath,
    path.join(DIST, "cli.js"),
    ...args,
  ]).ended;

test("work that a command destroyed is named, restored, and the undo taken back", async () => {
  const p = await project({ f: "old\n", g: "1\n" }, steps(run("git reset --hard"), edit("g", "1", "2")));
  p.write("f", MINE);
  const { stdout } = await p.dwf("run", p.write("w.dwf.ts", ASK), "--yes", "--allow-command", "git reset");
  expect(stdout.match(/Uncommitted work in f vanished while "git reset --hard" ran/g)).toHaveLength(2);
  const [, runId] = /dwf undo (\w+) --commands/.exec(stdout);
  expect(await p.show(runId)).toMatchObject({
    changedFiles: ["g"],
    changedDuringCommands: ["f"],
    vanished: ["f"],
  });
  const files = () => [p.read("f"), p.read("g")];

  expect((await p.dwf("undo", runId, "--yes")).stdout).toContain("--commands");
  expect(files()).toEqual(["old\n", "1\n"]);
  await p.dwf("undo", runId, "--commands", "--yes");
  expect([files(), (await p.show(runId)).vanished]).toEqual([[MINE, "1\n"], []]);
  await p.dwf("redo", runId, "--yes");
  expect([files(), (await p.show(runId)).vanished]).toEqual([["old\n", "1\n"], ["f"]]);
  await p.dwf("redo", runId, "--yes");
  expect(files()).toEqual(["old\n", "2\n"]);
});

test("a read whose text a power cut lost leaves the run whole, and counts as not seen", async () => {
  const text = MINE.repeat(1000);
  const replies = [edit("g", "1", "2"), call("read_file", { path: "f" })];
  const p = await project(
    { f: text, g: "1\n" },
    steps(...replies, call("write_file", { path: "f", content: "x" })),
  );
  const { runId } = await p.run(ASK, "--max-requests", "2");
  const stored = fs.readdirSync(p.home, { recursive: true, withFileTypes: true });
  const blobs = stored
    .filter((entry) => entry.parentPath.endsWith("blobs"))
    .map((entry) => path.join(entry.parentPath, entry.name));
  fs.truncateSync(blobs.find((blob) => fs.statSync(blob).size > text.length));

  await p.dwf("resume", runId, "--yes", "--max-requests", "10");
  expect(p.server.requests.at(-1).results.join()).toMatch(/was lost.*you have not read it/);
  await p.dwf("undo", runId, "--yes");
  expect([p.read("f"), p.read("g")]).toEqual([text, "1\n"]);
});

test("a later edit is spared unless forced, and then it too can be had back", async () => {
  const p = await project({ f: "old\n", g: "old\n" });
  for (const name of ["f", "g"]) p.write(name, MINE);
  const { runId } = await p.run(`await world.run("git", ["checkout", "."]);`);
  p.write("f", "later\n");
  expect((await p.dwf("undo", runId, "--commands", "--yes", "./f")).stdout).toMatch(/Kept\s+f .*\n.*--force/);
  await p.dwf("undo", runId, "--commands", "--force", "--yes", "f");
  expect([p.read("f"), p.read("g")]).toEqual([MINE, "old\n"]);
  await p.dwf("redo", runId, "--yes");
  expect(p.read("f")).toBe("later\n");
});

test("a subagent's edits during a command, and its own scratch files, are not the user's lost work", async () => {
  const replies = [
    call("write_file", { path: "scratch", content: "x" }),
    edit("f", "old", "new"),
    run("git clean -f scratch"),
    run("git checkout f"),
  ];
  const p = await project({ f: "old\n", g: "1\n" }, async (request) => {
    if (request.tag !== "meanwhile") return steps(...replies)(request);
    await until(() => p.exists("started"));
    return request.results.length > 0 ? (p.write(".git/edited", ""), say("ok")) : edit("g", "1", "2");
  });
  const waits = `fs.writeFileSync("started", ""); setInterval(() => fs.existsSync(".git/edited") && process.exit(), 10)`;
  const script = `await Promise.all([world.run("node", ["-e", ${JSON.stringify(waits)}]), agent("b").ask("<<meanwhile>>")]); ${ASK}`;
  const { runId } = await p.run(script, "--allow-command", "git");
  expect(await p.show(runId)).toMatchObject({
    changedDuringCommands: ["f", "scratch", "started"],
    vanished: [],
  });
});

describe.skipIf(process.platform === "win32")("with a POSIX shell", () => {
  test("every kind of change is put back, between edits too", async () => {
    const p = await project(
      { tool: "#!/bin/sh\n", "dir/a": "a", plain: "p", f: "1" },
      steps(edit("f", "2", "3")),
    );
    fs.chmodSync(p.at("tool"), 0o755);
    fs.symlinkSync("plain", p.at("link"));
    p.write("bytes", randomBytes(1000));
    p.write("flow.dwf.ts", "");
    const picture = () =>
      fs
        .readdirSync(p.root, { recursive: true })
        .filter((name) => !/^\.git|^flow/.test(name))
        .sort()
        .map((name) => [
          name,
          fs.lstatSync(p.at(name)).mode,
          fs.statSync(p.at(name)).isFile() && p.read(name),
        ]);
    const before = picture();
    const { runId } = await p.run(`
      ${shell("rm -r tool dir link bytes; echo > dir; chmod +x plain; mkdir -p new/deep; ln -s ../../f new/deep/l; printf 2 > f")}
      await agent("a").ask("<<go>>");
      ${shell("printf 4 >> f")}`);
    const after = picture();
    expect(await p.dwf("undo", runId, "--commands", "--yes")).toMatchObject({ code: 0, stderr: "" });
    expect(picture()).toEqual(before);
    await p.dwf("redo", runId, "--yes");
    expect(picture()).toEqual(after);
  });

  test("a file that is merely no longer ignored is not deleted", async () => {
    const p = await project({ ".gitignore": ".env\n", ".env": "A=1" });
    const { runId } = await p.run(shell("rm .gitignore"));
    await p.dwf("undo", runId, "--commands", "--yes");
    expect([p.read(".gitignore"), p.read(".env")]).toEqual([".env\n", "A=1"]);
  });

  test.each(["SIGKILL", "SIGINT"])(
    "a command cut off by %s is undone, and later work is not",
    async (signal) => {
      const p = await project({ f: "old\n", g: "old\n" });
      p.write("f", MINE);
      const dwf = p.startRun(shell("git reset --hard; echo > made; sleep 60"));
      await until(() => p.exists("made"));
      const { runId } = await dwf.kill(signal);
      await sleep(signal === "SIGKILL" ? 1200 : 0);
      p.write("g", "later\n");
      expect((await p.show(runId)).vanished).toEqual(["f"]);
      await p.dwf("undo", runId, "--commands", "--yes");
      expect([p.read("f"), p.read("g"), p.exists("made")]).toEqual([MINE, "later\n", false]);
    },
  );

  test("with no room for a checkpoint the command does not start, and a resume does not ask about it", async () => {
    const p = await project({ big: randomBytes(400_000) });
    await p.dwf("check", p.write("w.dwf.ts", shell("rm big")));
    const first = await withFileLimit(p, 400, "run", "w.dwf.ts", "--yes", "--json");
    expect([first.settlement, p.exists("big")]).toMatchObject([
      { status: "stopped", reason: "interrupted" },
      true,
    ]);
    expect((await p.resume(first.runId)).settlement.status).toBe("completed");
  });

  test("an undo that cannot write says why, leaves the file whole, and can be tried again", async () => {
    const text = `old\n${"line\n".repeat(80_000)}`;
    const p = await project({ f: text, g: "old" }, steps(edit("f", "old", "new"), edit("g", "old", "new")));
    const { runId } = await p.run(ASK);
    const failed = await withFileLimit(p, 400, "undo", runId, "--yes");
    expect(failed).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/Restored 1 of 2 files[^]*\n {2}f: .*EFBIG[^\n]*\n$/),
    });
    expect([p.read("f").length, p.git("status", "--short", "--", ":!flow*")]).toEqual([
      text.length,
      " M f\n",
    ]);
    await p.dwf("undo", runId, "--yes");
    expect(p.read("f")).toBe(text);
  });

  test("with no git, commands run and the approval says that they cannot be undone", async () => {
    const p = await project();
    p.env.PATH = p.at("none");
    const { stdout, code } = await p.dwf(
      "run",
      p.write("w.dwf.ts", `await world.run("/bin/sh", ["-c", ":"]);`),
      "--yes",
    );
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining("Git is not installed, so what commands change cannot be undone"),
    ]);
  });
});

test("deleting a run frees what only it stored, and another can still be undone", async () => {
  const p = await project({ f: "old\n" });
  const reset = `await world.run("git", ["reset", "--hard"]);`;
  const stored = () =>
    fs
      .readdirSync(path.join(p.home, "projects"), { recursive: true })
      .reduce((sum, name) => sum + fs.statSync(path.join(p.home, "projects", name)).size, 0);
  p.write("f", MINE);
  const first = await p.run(reset);
  p.write("f", randomBytes(2_000_000));
  const second = await p.run(`${reset} log("again");`);
  const size = stored();
  await p.dwf("delete", second.runId, "--yes");
  expect(size - stored()).toBeGreaterThan(1_900_000);
  await p.dwf("undo", first.runId, "--commands", "--yes", "f");
  expect(p.read("f")).toBe(MINE);
});
