import path from "node:path";
import { expect, test } from "vitest";
import { call, say, submit, together } from "../support/modelServer";
import { DIST } from "../support/project";
import { done, expertProject, graph, reading, task } from "./team";

test("the script has no diagnostics, and a rehearsal passes through all its phases", async () => {
  const p = await expertProject();
  const { json } = await p.dwf("check", path.join(DIST, "expert.dwf.ts"), "--json");
  expect(json.diagnostics).toEqual([]);
  expect(json.phases).toHaveLength(8);
  const run = await p.finish({}, "--rehearse");
  expect(run.all("phase-entered").map(({ name }) => name)).toEqual(json.phases);
  expect(run.settlement.status).toBe("completed");
  expect(p.turns).toEqual([]);
});

test("a task that starts with a command word is a task, and later phases read the earlier ones", async () => {
  const p = await expertProject({ architect: () => graph([task("a"), task("other"), task("b", ["a"])]) });
  const run = await p.dwf("expert", "stop the | <b>leak</b> 漏", "--yes", "--json");
  expect(p.turns).toHaveLength(9);
  for (const { prompt } of p.turns) expect(prompt).toContain("stop the | <b>leak</b> 漏");

  const { prompt } = p.turns.find(({ id }) => id === "b")!;
  const earlier = ["The goal.", "The criterion.", "The analysis.", "The design.", "The environment."];
  for (const text of [...earlier, "Steps for b", "Result of a."]) expect(prompt).toContain(text);
  expect(prompt).not.toContain("Title of other");
  expect(run.all("artifact-published").map(({ artifactId }) => artifactId)).toEqual([
    "tasks",
    "01-clarify",
    "02-task-analysis",
    "03-architecture-decompose",
    "04-env-setup",
    "05-meta-prompt",
    "06-exec",
    "07-final-critic",
    "report",
  ]);
  expect(await p.artifact(run, "01-clarify")).toContain(String.raw`stop the \| \<b\>leak\</b\> 漏`);
});

test("a change that is one task goes straight to a worker with its files, and the critic gets the diff", async () => {
  const understood = JSON.parse(reading(0.9).calls![0].json).result;
  const edits = together(
    call("edit_file", { path: "page.ts", oldText: "old", newText: "uptime" }),
    call("write_file", { path: "page.test.ts", content: "a new test" }),
  );
  const p = await expertProject(
    {
      clarifier: () => submit({ ...understood, size: "one task", files: ["page.ts"] }),
      worker: ({ nth }) => (nth === 1 ? edits : done()),
    },
    { "page.ts": "const old = 1;\n" },
  );
  p.write("notes.txt", "the user's own notes");
  expect((await p.finish()).settlement.value).toBe("The review passed. Tasks done: 1 of 1.");
  expect(p.turns.map(({ role }) => role)).toEqual(["clarifier", "worker", "worker", "critic"]);
  expect(p.of("worker")[0].prompt).toContain("const old = 1;");
  expect(p.of("critic")[0].prompt).toMatch(/\+const uptime = 1;[^]*a new test/);
  expect(p.of("critic")[0].prompt).not.toContain("own notes");
});

test("the user is asked until the clarifier reaches confidenceThreshold", async () => {
  const p = await expertProject({ clarifier: ({ nth }) => reading([0.85, 0.95][nth - 1], ["Which page?"]) });
  const run = p.begin({ confidenceThreshold: 0.95 });
  expect(await p.answer(run, "The public one")).toMatchObject({
    question: "Which page?",
    suggestions: ["One", "Two"],
  });
  await run.ended;
  expect(run.all("escalation-raised")).toHaveLength(1);
  for (const { prompt } of [p.of("clarifier")[1], ...p.of("worker")])
    expect(prompt).toContain("The public one");
});

test.each([
  { args: { maxClarifyRounds: 2 }, confidence: 0.1 },
  { args: { minClarifyRounds: 2 }, confidence: 1 },
])("$args gives two readings at confidence $confidence", async ({ args, confidence }) => {
  const p = await expertProject({ clarifier: () => reading(confidence) });
  const run = p.begin(args);
  expect((await p.answer(run, "Yes")).context).toBe("The goal.");
  expect((await run.ended).code).toBe(0);
  expect(p.of("clarifier")).toHaveLength(2);
});

test("a graph with a duplicate, an unknown id or a cycle goes back to the architect", async () => {
  const proposals = [
    graph([task("a"), task("a"), task("b", ["ghost"], "nowhere")]),
    graph([task("x", ["a"]), task("a", ["b"]), task("b", ["a"])]),
    graph([task("a", ["pages"], "pages")], ["pages"]),
    graph([task("__proto__"), task("b", ["__proto__", "__proto__"])]),
  ];
  const p = await expertProject({ architect: ({ nth }) => proposals[nth - 1] });
  expect((await p.finish({ maxAttempts: 4 })).code).toBe(0);
  const [, duplicate, cycle, ownCollection] = p.of("architect").map(({ prompt }) => prompt);
  expect(duplicate).toMatch(/"a" is used twice.*"ghost", which does not exist.*"nowhere", which does not/s);
  expect(cycle).toMatch(/cycle: (a → b → a|b → a → b)\./);
  expect(ownCollection).toContain("a → pages → a");
  expect(p.worked()).toEqual(["__proto__", "b"]);
});

test("a graph that is not mended ends the run before any work, and an amend goes on", async () => {
  const p = await expertProject({ architect: ({ nth }) => graph([task("a", nth <= 3 ? ["a"] : [])]) });
  const run = await p.finish();
  expect(run.settlement.error?.message).toContain("a → a");
  expect([p.of("architect").length, p.worked().length]).toEqual([3, 0]);
  expect((await p.dwf("amend", run.runId, "--arg", "maxAttempts=4", "--yes")).code).toBe(0);
  expect([p.of("clarifier").length, p.of("architect").length]).toEqual([1, 4]);
});

test("a task whose writer fails goes by its description", async () => {
  const p = await expertProject({ writer: () => say("No.") });
  expect((await p.finish()).code).toBe(0);
  expect(p.of("worker")[0].prompt).toContain("Description of a");
});

test("bad input is turned down before any request", async () => {
  const p = await expertProject();
  const [blank, slots, rounds] = await Promise.all([
    p.dwf("expert", " ", "--yes"),
    p.finish({ maxConcurrentTasks: 0.5 }),
    p.finish({ confidenceThreshold: 80 }),
  ]);
  expect([blank.code, blank.stderr]).toEqual([2, expect.stringContaining("Say what to do")]);
  expect(slots.settlement.error?.message).toContain("maxConcurrentTasks must be a whole number, 1 or more");
  expect(rounds.settlement.error?.message).toContain("confidenceThreshold must be from 0 to 1");
  expect(p.turns).toEqual([]);
});
