import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { rig } from "../runtime/engine/rig";
import { contentsOf, rewrite } from "../runtime/journal/rig";
import { DIST, project } from "../support/project";

const onWindows = process.platform === "win32";
const summaryFileOf = (folder: string) => path.join(folder, "../../cards", `${path.basename(folder)}.json`);

test("runs are listed newest first with no database opened, show their size, and can be deleted", async () => {
  const { finish, runs, home, git } = await rig();
  const [older, newer] = [
    await finish(`await artifact.markdown("m", "x".repeat(200000));`),
    await finish(`throw new Error("x");`),
  ];
  expect((await runs.sizeOf(older.runId)) - (await runs.sizeOf(newer.runId))).toBeGreaterThanOrEqual(200_000);
  for (const { runId } of [older, newer])
    await expect(runs.resume(runId)).rejects.toThrow("nothing to resume");
  rewrite(path.join(runs.folderOf(older.runId), "journal.sqlite"), () => "not a database");
  expect(await runs.list()).toMatchObject([
    { runId: newer.runId, status: "errored" },
    { runId: older.runId, status: "completed" },
  ]);
  await runs.delete(older.runId);
  expect(Object.keys(contentsOf(home)).join()).not.toContain(older.runId);
  expect(git("status", "--porcelain")).toBe("");
  if (!onWindows) expect(fs.statSync(home).mode & 0o777).toBe(0o700);
});

test("a damaged run is reported and kept, while the others open", async () => {
  const { finish, runs, dwf } = await rig();
  const [sound, damaged] = [await finish("return 1;"), await finish("return 2;")];
  const database = path.join(runs.folderOf(damaged.runId), "journal.sqlite");
  rewrite(database, (text) => text.replace("return 2", "return 3"));
  const before = fs.readFileSync(database);
  for (const { runId } of [sound, damaged]) fs.rmSync(summaryFileOf(runs.folderOf(runId)));
  const list = await runs.list();
  expect(list.find(({ runId }) => runId === damaged.runId)?.damage).toContain("checksum");
  expect(list.find(({ runId }) => runId === sound.runId)?.status).toBe("completed");
  expect(await dwf("resume", damaged.runId, "--yes")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("checksum"),
  });
  expect(fs.readFileSync(database).equals(before)).toBe(true);
  expect((await runs.load(sound.runId)).state.value).toBe(1);
});

test("a run in a newer format is refused untouched", async () => {
  const { begin, runs, home } = await rig();
  const { runId, stop } = await begin(`await askUser("?");`);
  await stop();
  rewrite(summaryFileOf(runs.folderOf(runId)), (text) => text.replace(/"format":\d/, '"format":9'));
  const before = contentsOf(home);
  for (const action of ["load", "resume", "undo", "delete"] as const) {
    await expect(runs[action](runId)).rejects.toThrow("Update Dynamic Workflows");
  }
  expect((await runs.list())[0].damage).toContain("format 9");
  expect(contentsOf(home)).toEqual(before);
});

test("an id that is a path finds no run", async () => {
  const runs = (await project()).openRuns();
  for (const id of ["..", "dwfrun-/../..", ""]) await expect(runs.delete(id)).rejects.toThrow("has no run");
});

test.skipIf(onWindows)(
  "a disk that takes no more stops the run, which resumes once there is room",
  async () => {
    const { write, startProgram, resume, server, show } = await project({ "a.txt": "a".repeat(2000) });
    const script = `await agent("a").ask("x"); for (let n = 0; n < 200; n++) report((await files.read("a.txt")).length + n);`;
    const run = [
      process.execPath,
      path.join(DIST, "cli.js"),
      "run",
      write("flow.dwf.ts", script),
      "--yes",
      "--json",
    ];
    // A limit on file size tears a write and fails the next, as a full disk does.
    const full = await startProgram("sh", ["-c", 'ulimit -f 200; exec "$@"', "sh", ...run]).ended;
    expect(full.code).toBe(3);
    expect(full.settlement).toMatchObject({
      reason: "interrupted",
      error: { message: expect.stringContaining("Free some space") },
    });
    expect((await show(full.runId)).reports).toHaveLength(full.all("report").length);
    expect((await resume(full.runId)).code).toBe(0);
    expect((await show(full.runId)).reports).toEqual(Array.from({ length: 200 }, (_, n) => 2000 + n));
    expect(server.requests).toHaveLength(1);
  },
);

test.skipIf(onWindows)(
  "on a disk that takes nothing, a run is refused in words, and another can be deleted",
  async () => {
    const { run, startProgram, openRuns } = await project();
    const { runId } = await run("return 1;");
    const whenFull = (...args: string[]) =>
      startProgram("sh", [
        "-c",
        'ulimit -f 0; exec "$@"',
        "sh",
        process.execPath,
        path.join(DIST, "cli.js"),
        ...args,
        "--yes",
      ]).ended;
    expect(await whenFull("run", "flow.dwf.ts")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("could not be stored"),
    });
    expect((await whenFull("delete", runId)).code).toBe(0);
    expect(await openRuns().list()).toEqual([]);
  },
);

test("a summary that a kill left behind its journal is put right by a resume", async () => {
  const { finish, runs } = await rig();
  const { runId } = await finish("return 1;");
  rewrite(summaryFileOf(runs.folderOf(runId)), (text) => text.replace('"completed"', '"running"'));
  await expect(runs.resume(runId)).rejects.toThrow("flow: completed");
  expect(await runs.list()).toMatchObject([{ status: "completed" }]);
});
