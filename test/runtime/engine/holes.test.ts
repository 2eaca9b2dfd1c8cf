import { expect, test } from "vitest";
import type { RunState } from "../../../extension/protocol/state/runState";
import type { Runs } from "../../../extension/runs/api";
import { fillHole } from "../../../language-server/compiler";
import { compiled } from "../../support/launch";
import { until } from "../../support/project";
import { gatedModel, rig } from "./rig";

async function codeFill(state: RunState, body: string) {
  const { holeId } = await until(() => state.holes[0]);
  const { script, scriptHash: baseHash } = state.origin!;
  const source = fillHole(script.source, holeId, body);
  return { kind: "fillCode", holeId, baseHash, script: compiled(source) } as const;
}

const fillWithCode = async (runs: Runs, state: RunState, body: string) =>
  runs.control(state.runId, await codeFill(state, body));

test("an open hole parks only its branch, asks again on resume, and takes a value of its type", async () => {
  const { begin, runs } = await rig({ "a.txt": "a" });
  const run = await begin(`
    const other = future(async () => log(await files.read("a.txt")));
    const size = await hole<{ n: number }>("Size", "p".repeat(5000));
    await other;
    return size.n;`);
  const { holeId, prompt } = await until(() => run.state.logs[0] && run.state.holes[0]);
  expect(prompt).toHaveLength(4000);
  await run.stop();
  let live: RunState | undefined;
  const { settled } = await runs.resume(run.runId, {}, (_events, state) => (live = state));
  await until(() => live?.holes[0]);
  const fill = (value, id = holeId) => runs.control(run.runId, { kind: "fillValue", holeId: id, value });
  await expect(fill({ n: "many" })).rejects.toThrow(/expected.*number/);
  await expect(fill({ n: 1 }, "hole#00000000")).rejects.toThrow("hole_not_waiting");
  await fill({ n: 3 });
  expect(await settled).toMatchObject({ value: 3, phases: ["Size"] });
});

test("a code fill sees its scope, serves later passes, keeps asks in flight, and survives a resume", async () => {
  const { model, release } = gatedModel();
  const { begin, runs, asked, server, resumeToEnd } = await rig({}, model);
  const run = await begin(`
    log("once");
    const slow = agent("slow").ask("<<slow>>");
    const got: string[] = [];
    for (const n of [1, 2]) got.push(await hole<string>("Step"));
    return [...got, await slow, await agent("last").ask("<<last>>")];`);
  await asked("slow");
  await fillWithCode(runs, run.state, `return await agent().ask("<<pass" + n + ">>");`);
  for (const tag of ["slow", "pass1", "pass2"]) release(tag);
  await until(() => run.state.status !== "running" || server.tags().includes("last"));
  expect(run.state.error).toBeUndefined();
  await run.stop();
  release("last");
  const state = await resumeToEnd(run.runId);
  expect(state).toMatchObject({ value: ["pass1", "pass2", "slow", "last"], logs: [{ message: "once" }] });
  expect(server.tags()).toEqual(["slow", "pass1", "pass2", "last", "last"]);
});

test("a fill may throw, and may hold a new hole", async () => {
  const { begin, runs } = await rig();
  const run = await begin(
    `try { return await hole<string>("Outer"); } catch (error) { return (error as Error).message; }`,
  );
  await fillWithCode(runs, run.state, `throw new Error(await hole<string>("Inner"));`);
  await until(() => run.state.status !== "running" || run.state.holes[0]?.name === "Inner");
  await fillWithCode(runs, run.state, `return "from within";`);
  expect((await run.settled).value).toBe("from within");
});

test("a fill that names a new model, or another version of the script, is refused", async () => {
  const { begin, runs } = await rig();
  const run = await begin(`return await hole<string>("Step");`);
  await expect(
    fillWithCode(runs, run.state, `return await agent("a", { model: "dear" }).ask("x");`),
  ).rejects.toThrow("9011");
  const stale = { ...(await codeFill(run.state, `return "x";`)), baseHash: "older" };
  await expect(runs.control(run.runId, stale)).rejects.toThrow("Another fill");
  expect(run.state.holes).toHaveLength(1);
});
