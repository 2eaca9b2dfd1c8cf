// A real kill in mid-merge, and whoever comes to the workspace next.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openRuns } from "../../extension/runs/runs";
import { project, until } from "../support/project";

const NAMES = Array.from({ length: 150 }, (_, index) => `f${1000 + index}`);
const MERGES = `const tree = worktree("w");
  await tree.run("sh", ["-c", "for f in f1*; do echo new >> $f; done"]);
  return await tree.merge();`;

const setUp = () => project(Object.fromEntries(NAMES.map((name) => [name, `${name} old\n`])));
const textOf = (p, name) => p.read(name).slice(`${name} `.length);
const textsIn = (p) => [...new Set(NAMES.map((name) => textOf(p, name)))];

async function killInMidMerge(p) {
  const job = p.startRun(MERGES);
  const { runId } = await job.event("run-started");
  await until(() => textOf(p, NAMES[0]) !== "old\n");
  await job.kill();
  expect(textOf(p, NAMES.at(-1))).toBe("old\n");
  return runId;
}

test("listing the runs takes it back, the run says so, and a resume merges once", async () => {
  const p = await setUp();
  const runId = await killInMidMerge(p);
  await p.dwf("runs");
  expect(textsIn(p)).toEqual(["old\n"]);
  expect((await p.dwf("show", runId)).stdout).toMatch(/merge of "w" was cut off, and taken back/);
  expect((await p.resume(runId)).settlement.value).toEqual({ merged: true, conflicts: [] });
  expect(textsIn(p)).toEqual(["old\nnew\n"]);
  expect((await p.dwf("show", runId)).stdout).not.toContain("cut off");
  await p.dwf("undo", runId, "--yes");
  expect(p.git("status", "--short")).toBe("?? flow.dwf.ts\n");
});

test("a run that is already under way does not start a worktree from it", async () => {
  const p = await setUp();
  const other = p.startRun(`await world.run("sh", ["-c", "until [ -e ../go ]; do sleep 0.1; done"]);
    return (await worktree("later").run("cat", ["${NAMES[0]}"])).stdout;`);
  await other.event("command-started");
  await killInMidMerge(p);
  p.write("../go", "");
  expect([(await other.ended).settlement.value, textsIn(p)]).toEqual(["f1000 old\n", ["old\n"]]);
});

test("a host that watches the list takes it back unasked", async () => {
  const p = await setUp();
  const runs = openRuns({
    workspace: p.at("."),
    home: p.env.DWF_HOME,
    distDir: path.resolve("dist"),
    models: {},
  });
  const stop = runs.watchList(() => {});
  await killInMidMerge(p);
  await until(() => textsIn(p).length === 1).finally(stop);
  await runs.list();
  expect(textsIn(p)).toEqual(["old\n"]);
});

test("one that cannot be taken back is named, and no run starts on it until its own is deleted", async () => {
  const p = await setUp();
  const runId = await killInMidMerge(p);
  const stored = fs
    .readdirSync(p.env.DWF_HOME, { recursive: true })
    .find((file) => file.endsWith(`${runId}/blobs`));
  fs.rmSync(`${p.env.DWF_HOME}/${stored}`, { recursive: true });
  expect((await p.dwf("show", runId)).stdout).toMatch(/part of it may be in these files: f1000, f1001/);
  p.write("other.dwf.ts", "return 1;");
  expect((await p.dwf("run", "other.dwf.ts", "--yes")).stderr).toContain(`${runId} was killed in mid-merge`);
  await p.dwf("delete", runId, "--yes");
  expect((await p.dwf("run", "other.dwf.ts", "--yes")).code).toBe(0);
});
