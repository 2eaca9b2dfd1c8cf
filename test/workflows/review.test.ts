import { expect, test } from "vitest";
import { say } from "../support/modelServer";
import { done, expertProject, failed, graph, pass, reject, task } from "./team";

test("a reopened task's finished dependants are redone, and no others", async () => {
  const p = await expertProject({
    architect: () =>
      graph([task("a"), task("b", ["a"]), task("c", ["b"]), task("d", ["c", "a"]), task("e", ["a"])]),
    critic: ({ nth }) => (nth === 1 ? reject("b", "b", "ghost") : pass()),
  });
  const run = await p.finish();
  expect(p.worked().slice(5)).toEqual(["b", "c", "d"]);
  expect(p.of("worker")[5].prompt).toContain("The critic reopened it: Mend b.");
  expect(p.of("worker")[6].prompt).toContain("b, which it builds on, has been redone");
  expect(await p.artifact(run, "report")).toMatch(/^# The review passed.*Did not reopen ghost/s);
});

test("reopening a skipped task brings back what was skipped with it", async () => {
  const p = await expertProject({
    architect: () => graph([task("a"), task("b", ["a"])]),
    worker: ({ id, nth }) => (id === "a" && nth === 1 ? failed() : done()),
    critic: ({ nth }) => [reject("b"), reject("a"), pass()][nth - 1],
  });
  const run = p.begin({ maxAttempts: 1 });
  await p.answer(run, "Skip");
  expect((await run.ended).settlement.value).toBe("The review passed. Tasks done: 2 of 2.");
  expect(p.worked()).toEqual(["a", "a", "b"]);
});

test("a review that never passes says so on the card, in the report and by the exit code", async () => {
  const p = await expertProject({ critic: () => reject("a") });
  const run = await p.finish();
  expect([p.of("critic").length, p.worked().length]).toEqual([3, 3]);
  expect([run.code, run.settlement.status]).toEqual([1, "errored"]);
  expect(run.settlement.error?.message).toBe("The review did not pass. It is wrong.");
  expect((await p.dwf("runs")).stdout).toContain("The review did not pass");
  expect(await p.artifact(run, "report")).toMatch(/^# The review did not pass.*Still wrong\s+- It is wrong/s);
});

test.each([
  { args: { maxCriticRounds: 1 }, reviews: 1, why: "no review is left" },
  { args: { maxCriticRounds: 9 }, reviews: 3, why: "it reached maxReopens" },
  { args: { maxReopens: 1 }, reviews: 2, why: "it reached maxReopens" },
])("$args allows $reviews reviews of one bad task", async ({ args, reviews, why }) => {
  const p = await expertProject({ critic: () => reject("a") });
  const run = await p.finish(args);
  expect([p.of("critic").length, p.worked().length, run.code]).toEqual([reviews, reviews, 1]);
  expect(run.all("log").at(-1)?.message).toContain(why);
});

test("a critic with no verdict is replaced, and a fail that reopens nothing is still a fail", async () => {
  const p = await expertProject({ critic: ({ nth }) => (nth <= 2 ? say("Looks fine.") : reject()) });
  const run = await p.finish();
  expect([p.of("critic").length, p.worked().length, run.code]).toEqual([3, 1, 1]);
  expect(await p.artifact(run, "report")).toMatch(/^# The review did not pass.*A critic gave no verdict/s);
});
