import { expect, test } from "vitest";
import { call, never, say, steps } from "../support/modelServer";
import { until } from "../support/project";
import { done, expertProject, failed, graph, statuses, task } from "./team";

test("a task whose dependency failed is never dispatched, and skipping covers it", async () => {
  const p = await expertProject({
    architect: () => graph([task("a"), task("b", ["a"]), task("c", ["b"]), task("free")]),
    worker: ({ id }) => (id === "a" ? failed() : done()),
  });
  const run = p.begin({ maxAttempts: 2 });
  const question = await p.answer(run, "skip");
  await run.ended;
  expect(question.suggestions).toEqual(["Retry", "Retry on another model", "Skip", "Stop"]);
  expect(question.context).toContain("a: It broke.");
  expect(p.worked().sort()).toEqual(["a", "a", "free"]);
  expect(statuses(run, "a")).toEqual(["pending", "running", "pending", "running", "failed", "skipped"]);
  expect(statuses(run, "c")).toEqual(["pending", "skipped"]);
  expect(p.of("critic")[0].prompt).toContain("c (skipped)");
  expect(run.settlement.value).toBe("The review passed. Tasks done: 1 of 4. Skipped: a, b, c.");
});

test("the report names skipped tasks, and asking the question again retries them alone", async () => {
  const p = await expertProject({
    architect: () => graph([task("a"), task("b", ["a"]), task("free")]),
    worker: ({ id, nth }) => (id === "a" && nth === 1 ? failed() : done()),
  });
  const first = p.begin({ maxAttempts: 1 });
  const { questionId } = await p.answer(first, "Skip");
  await first.ended;
  expect(await p.artifact(first, "report")).toMatch(
    /## Skipped\s+- a: Title of a. It broke.\n- b: [^]*Ask again/,
  );
  expect((await p.show(first.runId)).name).toBe("Expert: add uptime");

  const second = p.start("amend", first.runId, "--ask-again", questionId, "--yes", "--json");
  const again = await second.event("escalation-raised");
  await p.dwf("answer", again.questionId, "Retry");
  await second.ended;
  expect(second.settlement.value).toBe("The review passed. Tasks done: 3 of 3.");
  expect(p.worked().sort()).toEqual(["a", "a", "b", "free"]);
});

test("a paused run can be stopped, resumed, and retried with advice and on another model", async () => {
  const p = await expertProject({
    architect: () => graph([task("a"), task("b", ["a"])]),
    worker: ({ id, body }) => (id === "b" || body.model === "scripted" ? done() : failed()),
  });
  const first = p.begin({ maxAttempts: 1 }, "--model", "weak");
  await p.answer(first, "Stop");
  await first.ended;
  expect(first.settlement).toMatchObject({ status: "stopped", reason: "user" });

  const run = p.start("resume", first.runId, "--yes", "--json");
  await p.answer(run, "1");
  await p.answer(run, "stop using the old parser");
  await p.answer(run, "Retry on another model");
  await p.answer(run, "scripted");
  await run.ended;
  expect(run.settlement.status).toBe("completed");
  expect(p.of("worker").map(({ id, body }) => `${id} ${body.model}`)).toEqual([
    ...Array(3).fill("a weak"),
    "a scripted",
    "b weak",
  ]);
  expect(p.of("worker")[1].prompt).toContain("An attempt failed: It broke.");
  expect(p.of("worker")[2].prompt).toContain("The user advises: stop using the old parser");
});

test("failures in a row pause the work, and a kill during the pause keeps the question", async () => {
  const p = await expertProject({
    architect: () => graph(["a", "b", "c", "d", "e"].map((id) => task(id))),
    // A reply that submits nothing fails its ask, which counts like any other failure.
    worker: ({ id, nth, prompt }) => {
      if (id === "c" && !prompt.includes("An attempt failed")) return say("Hm.");
      return ["a", "d"].includes(id) && nth === 1 ? failed() : done();
    },
  });
  const first = p.begin({ maxConcurrentTasks: 1, maxConsecutiveErrors: 2 });
  const { question } = await p.nextQuestion(first);
  expect(question).toBe("2 attempts failed in a row. What should happen to a, c, d?");
  expect([...new Set(p.worked())]).toEqual(["a", "b", "c", "d"]);
  await first.kill();

  const run = p.start("resume", first.runId, "--yes", "--json");
  await p.answer(run, "Retry");
  expect((await run.ended).settlement.value).toBe("The review passed. Tasks done: 5 of 5.");
});

test("a stop from another process ends the work, and the run resumes", async () => {
  const p = await expertProject({ worker: ({ nth }) => (nth === 1 ? never() : done()) });
  const run = p.begin();
  await until(() => p.worked().length > 0);
  expect((await p.dwf("stop", (await run.event("run-started")).runId)).code).toBe(0);
  expect((await run.ended).settlement).toMatchObject({ status: "stopped", reason: "user" });

  const before = p.turns.length;
  expect((await p.resume(run.runId)).settlement.status).toBe("completed");
  expect(p.turns.slice(before).map(({ role }) => role)).toEqual(["worker", "critic"]);
});

test("permission checks stay on", async () => {
  const write = (path: string) => call("write_file", { path, content: "x" });
  const command = call("run_command", { command: `node -e "require('fs').writeFileSync('ran', '')"` });
  const p = await expertProject({
    worker: steps(command, write("../outside.txt"), write("inside.txt"), done()),
  });
  await p.finish();
  const refusal = expect.stringContaining("Refused");
  expect(p.of("worker")[3].results).toEqual([refusal, refusal, "Created inside.txt."]);
  expect([p.exists("ran"), p.exists("../outside.txt")]).toEqual([false, false]);
});

test("a task whose ask the user stopped does not start again by itself", async () => {
  const p = await expertProject({ worker: never });
  const run = p.begin();
  const { nodeId } = await run.event("node-queued", ({ phase }) => phase === "Execution");
  await p.openRuns().control(run.runId, { kind: "stopAsk", nodeId });
  expect((await p.nextQuestion(run)).question).toBe("Nothing else can go on. What should happen to a?");
  expect(statuses(run, "a")).toEqual(["pending", "running", "failed"]);
});

test("only workers and the environment engineer can edit", async () => {
  const p = await expertProject({ architect: () => graph([task("a", [], "x")], ["x"]) });
  await p.finish();
  const editors = p.turns.filter(({ tools }) => tools.some(({ name }) => name === "write_file"));
  expect([new Set(p.turns.map(({ role }) => role)).size, editors.map(({ role }) => role)]).toEqual([
    8,
    ["environment", "worker"],
  ]);
});

test("a worker that goes round in circles is stopped at maxToolRounds, and the task is tried afresh", async () => {
  const p = await expertProject({
    worker: ({ prompt }) =>
      prompt.includes("An attempt failed") ? done() : call("list_files", { pattern: "*" }),
  });
  expect((await p.finish({ maxToolRounds: 2 })).code).toBe(0);
  expect(p.of("worker").map(({ results }) => results.length)).toEqual([0, 1, 2, 0]);
});
