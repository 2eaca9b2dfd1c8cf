import { expect, test } from "vitest";
import type { RunEvent } from "../../extension/protocol/events";
import type { RunSummary } from "../../extension/protocol/state/summary";
import { cutOffCommands } from "../../extension/protocol/state/selectors";
import { project, until } from "../support/project";

const ASKING = `log("before"); return await askUser("Which?");`;
const onWindows = process.platform === "win32";

test("a live run is neither resumed nor deleted elsewhere, and an answer reaches its owner", async () => {
  const { startRun, openRuns, dwf } = await project();
  const owner = startRun(ASKING);
  const { questionId } = await owner.event("escalation-raised");
  const runs = openRuns();
  await expect(runs.resume(owner.runId)).rejects.toThrow(`in process ${owner.child.pid}`);
  await expect(runs.delete(owner.runId)).rejects.toThrow("is running");
  await expect(
    runs.control(owner.runId, { kind: "answer", questionId: "other", answer: "x" }),
  ).rejects.toThrow("not open");
  expect((await dwf("answer", questionId, "-- 这个\nand that")).code).toBe(0);
  expect((await owner.ended).settlement).toMatchObject({ status: "completed", value: "-- 这个\nand that" });
});

test.skipIf(onWindows)("a suspended owner keeps its run", async () => {
  const { startRun, openRuns } = await project();
  const owner = startRun(ASKING);
  await owner.event("escalation-raised");
  owner.child.kill("SIGSTOP");
  await expect(openRuns().resume(owner.runId)).rejects.toThrow("is running");
  expect(await openRuns().list()).toMatchObject([{ status: "running" }]);
});

test("a dead owner shows at once, and of the processes that then resume, one wins", async () => {
  const { startRun, start, openRuns } = await project();
  const owner = startRun(ASKING);
  await owner.event("escalation-raised");
  const { runId } = await owner.kill();
  const runs = openRuns();
  const interrupted = { status: "stopped", reason: "interrupted" };
  expect(await runs.list()).toMatchObject([{ ...interrupted, needsYou: 0 }]);
  expect((await runs.load(runId)).state).toMatchObject({ ...interrupted, questions: [] });
  await expect(runs.control(runId, { kind: "stop", reason: "user" })).rejects.toThrow("not running");

  const rivals = [1, 2, 3].map(() => start("resume", runId, "--yes", "--json"));
  await until(() => rivals.every((rival) => rival.code !== null || rival.stdout));
  expect(rivals.map(({ code }) => String(code)).sort()).toEqual(["2", "2", "null"]);
});

test("a watcher in another process gets each event once, through a kill and a resume", async () => {
  const { startRun, start, openRuns } = await project({ "a.txt": "a" });
  const owner = startRun(`for (let n = 0; n < 2000; n++) await files.read("a.txt"); ${ASKING}`);
  const { runId } = await owner.event("run-started");
  const runs = openRuns();
  const seen: RunEvent[] = [];
  const errors: unknown[] = [];
  let state;
  runs.watch(
    runId,
    (events, latest) => (seen.push(...events), (state = latest)),
    (error) => errors.push(error),
  );
  await until(() => state?.questions[0]);
  await owner.kill();
  await until(() => state.reason === "interrupted");
  const unrecorded = seen.at(-1);
  start("resume", runId, "--yes");
  const { questionId } = await until(() => state.questions[0]);
  await runs.control(runId, { kind: "answer", questionId, answer: "this" });
  await until(() => state.status === "completed");
  expect(seen.filter((event) => event !== unrecorded)).toEqual((await runs.load(runId)).events);
  expect(errors).toEqual([]);
});

test("the list follows runs that other processes start, lose and delete", async () => {
  const { startRun, dwf, openRuns } = await project();
  let list: RunSummary[] | undefined;
  openRuns().watchList((runs) => (list = runs));
  await until(() => list?.length === 0);
  const owner = startRun(ASKING);
  const { runId } = await until(() => list!.find(({ needsYou }) => needsYou === 1));
  await owner.kill();
  await until(() => list![0].reason === "interrupted");
  await dwf("delete", runId, "--yes");
  await until(() => list!.length === 0);
});

test.skipIf(onWindows)(
  "a command that was cut off is named, and repeated only if the user agrees",
  async () => {
    const { startRun, openRuns, exists, read, write } = await project();
    const owner = startRun(`
    await world.run("sh", ["-c", "echo first >> ran"]);
    await world.run("sh", ["-c", "echo second >> ran; test -e go || sleep 50"]);`);
    await until(() => owner.stdout && exists("ran") && read("ran").includes("second"));
    const { runId } = await owner.kill();
    const runs = openRuns();
    expect(cutOffCommands((await runs.load(runId)).state)).toHaveLength(1);
    await expect(runs.resume(runId)).rejects.toThrow("echo second");
    write("go", "");
    expect((await (await runs.resume(runId, { rerunCommands: true })).settled).status).toBe("completed");
    expect(read("ran")).toBe("first\nsecond\nsecond\n");
  },
);
