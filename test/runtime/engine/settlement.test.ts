import { expect, test } from "vitest";
import { never, refuse, say, submit } from "../../support/modelServer";
import { until } from "../../support/project";
import { CODE_OF, gatedModel, rig } from "./rig";

test("a run completes with its return value, or with none", async () => {
  const { finish } = await rig();
  expect(await finish(`return { text: "中\\u2028\\0\\ud800", none: null };`)).toMatchObject({
    status: "completed",
    value: { text: "中\u2028\0\ud800", none: null },
  });
  expect(await finish(`log("nothing to return");`)).toMatchObject({ status: "completed", value: undefined });
});

test.each([
  [`const n = 1;\n\nthrow new Error("boom " + n);`, { message: "boom 1", line: 3 }],
  [`throw { why: "plain" };`, { message: 'The script threw {"why":"plain"}' }],
  [`throw Object.assign(new Error("forged"), { code: "ProviderStop" });`, { message: "forged" }],
  [
    `const deep = (): number => deep() + 1;\nreturn deep();`,
    { message: expect.stringContaining("call stack") },
  ],
  [
    `const loop: unknown[] = [];\nloop.push(loop);\nreturn loop;`,
    { message: expect.stringContaining("JSON") },
  ],
  [
    `log("first");\nawait files.read("absent.txt");`,
    { message: expect.stringContaining("absent.txt"), line: 2 },
  ],
])("an uncaught throw is a DriverError: %s", async (script, error) => {
  const state = await (await rig()).finish(script);
  expect(state).toMatchObject({ status: "errored", error: { code: "DriverError", ...error } });
});

test("a rejection that nothing handles errors the run; one that is awaited later does not", async () => {
  const { finish } = await rig({ "a.txt": "a" });
  const rejected = `const doomed = future(async () => { throw new Error("lost"); }); await files.read("a.txt");`;
  expect(await finish(`${rejected} void doomed; return 1;`)).toMatchObject({
    status: "errored",
    error: { message: "lost" },
  });
  expect(await finish(`${rejected} return await doomed.catch(() => "caught");`)).toMatchObject({
    value: "caught",
  });
  expect((await finish(`void files.read("absent"); return await files.read("a.txt");`)).status).toBe(
    "errored",
  );
});

test("asks and commands in flight at return are cancelled", async () => {
  const { model, release } = gatedModel();
  const { begin, asked } = await rig({}, model);
  const run = await begin(`
    const forever = world.run("node", ["-e", "setInterval(() => {}, 1000)"]);
    return await Promise.race([agent("a").ask("<<slow>>"), agent("b").ask("<<quick>>"), forever]);`);
  await asked("slow", "quick");
  release("quick");
  expect(await run.settled).toMatchObject({
    status: "completed",
    value: "quick",
    asks: { completed: 1, unfinished: 1 },
  });
});

test.each(["user", "model", "superseded"] as const)("a stop by %s wins over later ones", async (reason) => {
  const { begin, runs, asked } = await rig({}, never);
  const { runId } = await begin(`try { await agent("a").ask("<<a>>"); } finally { log("after the stop"); }`);
  await asked("a");
  await Promise.all([runs.control(runId, { kind: "stop", reason }), runs.close()]);
  const { state, events } = await runs.load(runId);
  expect(state).toMatchObject({ status: "stopped", reason, logs: [] });
  expect(events.filter(({ type }) => type === "run-settled")).toHaveLength(1);
});

test("closing the window interrupts its runs", async () => {
  const { begin, runs } = await rig({}, never);
  const run = await begin(`await agent("a").ask("x");`);
  await runs.close();
  expect(await run.settled).toMatchObject({
    status: "stopped",
    reason: "interrupted",
    error: { code: "Interrupted" },
  });
});

test("the provider and the budget stop a run past any catch, and it resumes", async () => {
  const { finish, server, runs } = await rig({}, () => refuse(401, "invalid_api_key"));
  const first = await finish(
    `${CODE_OF} const a = agent("a"); return [await codeOf(a.ask("1")), await codeOf(a.ask("2"))];`,
  );
  expect(first).toMatchObject({ status: "stopped", reason: "provider", error: { code: "ProviderStop" } });
  server.model = () => say("ok");
  const resume = async (maxRequests: number) =>
    (await runs.resume(first.runId, { settings: { maxRequests } })).settled;
  expect(await resume(1)).toMatchObject({ status: "stopped", reason: "budget", asks: { completed: 1 } });
  expect(await resume(2)).toMatchObject({ status: "completed", value: ["ok", "ok"], usage: { requests: 2 } });
});

test("an ask's failures are caught as plain errors with their details", async () => {
  const replies = {
    bad: submit("words"),
    mute: say("only words"),
    long: refuse(400, "context_length_exceeded"),
  };
  const { finish } = await rig(
    {},
    ({ text }) => Object.entries(replies).find(([tag]) => text.includes(`<<${tag}>>`))![1],
  );
  const { value } = await finish(`
    const caught = [];
    for (const tag of ["bad", "mute", "long"]) {
      try { await agent().ask<number>("<<" + tag + ">>"); } catch (error) { caught.push({ ...(error as object), plain: error instanceof Error }); }
    }
    return caught;`);
  expect(value).toMatchObject([
    {
      name: "WorkflowError",
      plain: true,
      code: "ValidationFailed",
      violations: [{ expected: expect.stringContaining("number") }],
    },
    { code: "ResultNotSubmitted", finalText: "only words" },
    { code: "ContextLimit" },
  ]);
});

test("one ask can be stopped, running or queued, and its subagent goes on", async () => {
  const { begin, runs, asked, server } = await rig({}, ({ tag }) => (tag === "1" ? never() : say("ok")));
  const run = await begin(`${CODE_OF} const a = agent("a");
    return await Promise.all([1, 2, 3].map((n) => codeOf(a.ask("<<" + n + ">>"))));`);
  await asked("1");
  await until(() => run.state.stepIds.length === 3);
  for (const nodeId of ["ask#1@2", "ask#1@1"]) await runs.control(run.runId, { kind: "stopAsk", nodeId });
  expect((await run.settled).value).toEqual(["Cancelled", "Cancelled", "ok"]);
  expect(server.tags()).toEqual(["1", "3"]);
});

test("the world's refusals are catchable", async () => {
  const { finish } = await rig({ "many.txt": "hit\n".repeat(2001) });
  const { value } = await finish(`${CODE_OF} return await Promise.all([
    codeOf(files.grep("hit")), codeOf(files.read("../outside")), codeOf(git.diff("--output=x")),
    codeOf(world.run("no-such-program")), codeOf(world.run("node", ["-e", "setInterval(() => {}, 1000)"], { timeoutMs: 50 })),
    codeOf(world.run("node", ["-e", "process.exit(7)"]))]);`);
  expect(value).toEqual([
    "WorldReadCapExceeded",
    "DriverError",
    "DriverError",
    "DriverError",
    "DriverError",
    "ok",
  ]);
});

test("a subagent's name used twice ends the run, past any catch", async () => {
  const { finish } = await rig();
  const state = await finish(
    `const hire = (name: string) => agent(name);\nhire("twin");\ntry { hire("twin"); } catch {}\nreturn 1;`,
  );
  expect(state).toMatchObject({ status: "errored", error: { code: "DuplicateActorName", line: 1 } });
});

test("ten thousand reads at once all finish", async () => {
  const { finish } = await rig({ "a.txt": "a" });
  const script = `return (await Promise.all(Array.from({ length: 10000 }, () => files.read("a.txt")))).join("").length;`;
  expect((await finish(script)).value).toBe(10_000);
});
