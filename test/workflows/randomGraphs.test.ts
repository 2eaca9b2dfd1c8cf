// EXPERT_SEEDS sets how many random runs to try.
import { expect, test } from "vitest";
import { until } from "../support/project";
import { done, expand, expertProject, failed, graph, pass, reject, task } from "./team";

const SEEDS = Array.from({ length: Number(process.env.EXPERT_SEEDS ?? 1) }, (_, index) => index + 1);
const SLOTS = 3;

interface Shown {
  id: string;
  status: string;
  dependsOn: string[];
}

test.each(SEEDS)("random run %i starts nothing early and leaves nothing open or stale", async (seed) => {
  let state = seed * 7919;
  const chance = (odds: number) => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff < odds;
  const ids: string[] = [];
  const some = (count: number) => ids.filter(() => chance(count / ids.length));
  function newTask(collection?: string) {
    const made = task(`t${ids.length}`, some(1.2), collection);
    ids.push(made.id);
    return made;
  }
  const tasks = Array.from({ length: 24 }, (_, index) => newTask([undefined, "x", "y"][index % 3]));
  const p = await expertProject({
    architect: () => graph([...tasks, task("afterX", ["x"]), task("end", ["afterX", "y"])], ["x", "y"]),
    worker: () => (chance(0.25) ? failed() : done()),
    planner: () => expand(chance(0.7) ? [newTask()] : [], chance(0.1)),
    critic: ({ nth }) => (nth <= 2 ? reject(...some(3)) : pass()),
  });

  const run = p.begin({ maxConcurrentTasks: SLOTS, maxAttempts: 2 }, "--max-requests", "2000");
  const runs = p.openRuns();
  for (let asked = 0; ; asked++) {
    await until(() => run.code !== null || run.all("escalation-raised")[asked]);
    if (run.code !== null) break;
    const { questionId } = run.all("escalation-raised")[asked];
    await runs.control(run.runId, { kind: "answer", questionId, answer: chance(0.4) ? "Skip" : "Retry" });
  }
  expect(run.settlement.error?.message ?? "The review").toMatch(/^The review/);

  const nodes = new Map<string, Shown & { at: number }>();
  const isFinished = (id: string) => ["done", "exhausted"].includes(nodes.get(id)!.status);
  for (const { item, seq } of run.all("report")) {
    const shown = item as unknown as Shown;
    const earlier = nodes.get(shown.id);
    nodes.set(shown.id, { ...shown, at: earlier?.status === shown.status ? earlier.at : seq });
    if (shown.status === "running") expect(shown.dependsOn.filter((id) => !isFinished(id))).toEqual([]);
    expect([...nodes.values()].filter(({ status }) => status === "running").length).toBeLessThanOrEqual(
      SLOTS,
    );
  }
  for (const { status, dependsOn, at } of nodes.values()) {
    expect(["done", "skipped", "exhausted"]).toContain(status);
    if (status === "done")
      expect(dependsOn.filter((id) => !isFinished(id) || nodes.get(id)!.at > at)).toEqual([]);
  }
});
