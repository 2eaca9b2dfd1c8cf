import { expect, test } from "vitest";
import { done, expand, expertProject, gate, graph, pass, reject, statuses, task } from "./team";

test("collections take turns after the other tasks, and a slow planner holds nothing up", async () => {
  const allWorked = gate();
  const inCollection = (id: string) => [1, 2, 3].map((n) => task(`${id}${n}`, [], id));
  const p = await expertProject({
    architect: () => graph([...inCollection("x"), ...inCollection("y"), task("plain")], ["x", "y"]),
    worker: ({ id }) => (id === "y3" && allWorked.open(), done()),
    planner: () => allWorked.opened.then(() => expand([], true)),
  });
  const run = await p.finish({ maxConcurrentTasks: 1 });
  expect(p.worked()).toEqual(["plain", "x1", "y1", "x2", "y2", "x3", "y3"]);
  expect(p.of("planner").map(({ prompt }) => /Add up to \d/.exec(prompt)?.[0])).toEqual(
    Array(2).fill("Add up to 1"),
  );
  expect(statuses(run, "x")).toEqual(["active", "draining", "exhausted"]);
});

test("a planner aims at frontierTarget, up to maxPlannerRuns, and a task can wait for its collection", async () => {
  const p = await expertProject({
    architect: () => graph([task("last", ["x"]), task("seed", [], "x")], ["x"]),
    planner: ({ nth }) => expand([task(`x-${nth}`)]),
    critic: ({ nth }) => (nth === 1 ? reject("x-1") : pass()),
  });
  const run = await p.finish({ frontierTarget: 7, maxPlannerRuns: 2 });
  expect(p.of("planner")).toHaveLength(2);
  expect(p.of("planner")[0].prompt).toMatch(/Result of seed.*Add up to 7/s);
  expect(p.of("planner")[1].prompt).not.toContain("Result of seed");
  expect(p.worked()).toEqual(["seed", "x-1", "x-2", "last", "x-1", "last"]);
  expect(await p.artifact(run, "report")).toContain("it reached maxPlannerRuns, so work may be missing");
});

test("a full frontier is not planned for", async () => {
  const p = await expertProject({
    architect: () => graph([task("a", [], "x"), task("b", ["a"], "x"), task("c", ["b"], "x")], ["x"]),
  });
  await p.finish({ frontierTarget: 1 });
  expect(p.turns.slice(5).map(({ id }) => id)).toEqual(["a", "b", "c", "x", "critic"]);
});

test("a bad expansion goes back to its planner, and one that keeps failing or adds nothing is let go", async () => {
  const plans: Record<string, (nth: number) => ReturnType<typeof expand>> = {
    mends: (nth) => expand([task("mends-1", nth === 1 ? ["after"] : [])], true),
    fails: () => expand([task("after")]),
    idle: () => expand([]),
  };
  const p = await expertProject({
    architect: () => graph([task("after", ["mends"])], Object.keys(plans)),
    planner: ({ id, nth }) => plans[id](nth),
  });
  const run = await p.finish({ maxConsecutiveErrors: 4 });
  const promptsOf = (id: string) => p.turns.filter((turn) => turn.id === id).map(({ prompt }) => prompt);
  expect(Object.keys(plans).map((id) => promptsOf(id).length)).toEqual([2, 4, 2]);
  expect(promptsOf("mends")[1]).toContain("cycle");
  expect(p.worked()).toEqual(["mends-1", "after"]);
  expect(statuses(run, "idle")).toEqual(["active", "draining", "exhausted"]);
  expect(await p.artifact(run, "report")).toMatch(/kept failing.*twice added nothing/s);
});
