import { expect, test } from "vitest";
import { compiled } from "../../support/launch";
import { never, say } from "../../support/modelServer";
import { until } from "../../support/project";
import { CODE_OF, gatedModel, rig } from "./rig";

test("a resume replays results and failures, keeps conversations, and shows progress once", async () => {
  const { begin, asked, server, write, runs, resumeToEnd } = await rig({ "a.txt": "old" }, ({ tag }) =>
    tag === "first" ? say("remember the heron") : never(),
  );
  const run = await begin(`${CODE_OF}
    phase("Look");
    const seen = [await files.read("a.txt"), await codeOf(files.read("b.txt"))];
    log("looked"); report(seen);
    const a = agent("a");
    await a.ask("<<first>>");
    phase("Finish");
    return [...seen, await a.ask("<<second>>"), run.id];`);
  await asked("second");
  await run.stop();
  write("a.txt", "new");
  write("b.txt", "now here");
  server.model = () => say("done");

  const state = await resumeToEnd(run.runId);
  expect(state.value).toEqual(["old", "DriverError", "done", run.runId]);
  expect(server.tags()).toEqual(["first", "second", "second"]);
  expect(server.requests[2].text).toContain("remember the heron");
  const types = (await runs.load(run.runId)).events.map(({ type }) => type);
  expect(types.filter((type) => /^(log|report|phase|actor)/.test(type))).toEqual([
    "phase-entered",
    "log",
    "report",
    "actor-created",
    "phase-entered",
  ]);
});

test("results replay in the order in which they first settled", async () => {
  const { model, release } = gatedModel();
  const { begin, asked, server, resumeToEnd } = await rig({}, model);
  const run = await begin(`
    const order: string[] = [];
    await Promise.all(["a", "b", "c"].map(async (name) => { order.push(await agent().ask("<<" + name + ">>")); log(name); }));
    return await agent().ask("<<" + order.join("") + ">>");`);
  for (const [index, tag] of ["c", "a", "b"].entries()) {
    release(tag);
    await until(() => run.state.logs.length > index);
  }
  await asked("cab");
  await run.stop();
  release("cab");
  expect((await resumeToEnd(run.runId)).value).toBe("cab");
  expect(server.requests).toHaveLength(5);
});

test("a subagent takes its asks in order, and others work beside it up to the limit", async () => {
  const { model, release } = gatedModel();
  const { begin, asked, server, runs } = await rig({}, model);
  const run = await begin(
    `const a = agent("a"); return await Promise.all([a.ask("<<a1>>"), a.ask("<<a2>>"), agent("b").ask("<<b>>")]);`,
    { concurrency: 1 },
  );
  await asked("a1");
  await until(() => run.state.asks.queued === 2);
  await runs.control(run.runId, { kind: "retune", settings: { concurrency: 5 } });
  await asked("b");
  expect(server.tags()).toEqual(["a1", "b"]);
  for (const tag of ["a2", "b", "a1"]) release(tag);
  expect((await run.settled).value).toEqual(["a1", "a2", "b"]);
});

test.each([
  ["gives a step other input", `files.read("a.txt")`, `files.read("b.txt")`],
  ["skips a recorded step", `files.read("a.txt")`, `Promise.resolve("")`],
])("a script that %s on replay errors, and spends nothing", async (_how, before, after) => {
  const { begin, asked, server, runs } = await rig({ "a.txt": "a", "b.txt": "b" }, never);
  const script = (step: string) =>
    `const asking = agent("a").ask("<<a>>"); await ${step}; await hole<string>("Next"); return await asking;`;
  const run = await begin(script(before));
  await asked("a");
  const { holeId } = await until(() => run.state.holes[0]);
  const baseHash = run.state.origin!.scriptHash;
  await runs.control(run.runId, { kind: "fillCode", holeId, baseHash, script: compiled(script(after)) });
  expect(await run.settled).toMatchObject({ status: "errored", error: { code: "InputHashMismatch" } });
  expect(server.requests).toHaveLength(1);
});

test.each([
  ["a site that was not approved", /"world-read#1"/, '"world-read#9"', "MissingAskSpec"],
  ["a command that was not approved", /"git"/, '"node"', "DriverError"],
  ["a model that was not approved", /"helper"/, '"helper", { model: "dear" }', "DriverError"],
  ["an ask of something that is no subagent", /__host\.createActor/, "Array", "UnknownActor"],
])("the engine refuses a child's call of %s", async (_what, from, to, code) => {
  const { finish, server } = await rig();
  const script = compiled(
    `try { await Promise.all([world.run("git", ["--version"]), agent("helper").ask("x")]); } catch {}`,
  );
  expect(script.code).toMatch(from);
  const state = await finish({ ...script, code: script.code.replace(from, to) });
  expect(state).toMatchObject({ status: "errored", error: { code } });
  expect(server.requests).toEqual([]);
});
