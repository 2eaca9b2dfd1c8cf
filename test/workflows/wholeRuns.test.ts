import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { call, never, type Reply, say, steps, submit } from "../support/modelServer";
import { until } from "../support/project";
import { done, expand, expertProject, failed, graph, pass, reading, reject, task, type Team } from "./team";

const REPOSITORY = {
  "status.mjs": `export function status(checks) {\n  return "up";\n}\n`,
  "status.test.mjs": `import assert from "node:assert";
import { status } from "./status.mjs";
assert.equal(status([true, true, true, false]), "up 75%");
assert.equal(status([]), "up 100%");
`,
};

const write = (path: string, content: string) => call("write_file", { path, content });
const edit = (path: string, oldText: string, newText: string) =>
  call("edit_file", { path, oldText, newText });

const EDITORS: Team = {
  clarifier: () => reading(0.9),
  analyst: () => say("status.mjs has the page."),
  architect: () =>
    graph([task("uptime"), task("page", ["uptime"]), task("readme", ["page"], "docs")], ["docs"]),
  environment: () => say("Test with: node status.test.mjs"),
  writer: () => submit({ tasks: [] }),
  planner: ({ text }) => (text.includes("docs-log") ? expand([], true) : expand([task("docs-log")])),
  worker(turn) {
    const again = turn.prompt.includes("Earlier edits");
    const share = "checks.filter(Boolean).length / checks.length";
    const replies: Record<string, Reply[]> = {
      uptime: again
        ? [edit("uptime.mjs", share, `(checks.length ? ${share} : 1)`), done()]
        : [write("uptime.mjs", `export const uptime = (checks) => 100 * ${share};\n`), done()],
      page: !again
        ? [failed("I lost my way.")]
        : turn.prompt.includes("has been redone")
          ? [done()]
          : [
              edit("status.mjs", "export", `import { uptime } from "./uptime.mjs";\nexport`),
              edit("status.mjs", `"up"`, "`up ${uptime(checks)}%`"),
              done(),
            ],
      readme: [write("README.md", "The page shows uptime.\n"), done()],
      "docs-log": [write("CHANGELOG.md", "Added uptime.\n"), done()],
    };
    return steps(...replies[turn.id])(turn);
  },
  critic({ results: [tests] }) {
    if (!tests) return call("run_command", { command: "node status.test.mjs" });
    return tests.startsWith("Exit code 0") ? pass() : reject("uptime");
  },
};

test.skipIf(process.platform === "win32")(
  "a repository reaches passing tests, with a kill and a resume in every phase",
  async () => {
    // The first request of each role hangs, so that the kill falls inside its phase.
    const hung = new Set<string>();
    const hangingOnce = Object.entries(EDITORS).map(([role, play]) => [
      role,
      (turn: Parameters<typeof play>[0]) => {
        const isDue = !hung.has(role) && (role !== "worker" || turn.results.length > 0);
        if (role === "critic" && turn.results[0]?.startsWith("Exit code 0")) fs.writeFileSync(stall, "");
        return isDue ? (hung.add(role), never()) : play(turn);
      },
    ]);
    const p = await expertProject(Object.fromEntries(hangingOnce), REPOSITORY);
    // The report asks no model, so it is held by a git that waits for as long as this file exists.
    const stall: string = p.at("../stall");
    const waitingGit = `#!/bin/sh\nwhile [ -e "$STALL" ]; do sleep 0.1; done\nPATH="\${PATH#*:}" exec git "$@"\n`;
    fs.chmodSync(p.at(p.write("../bin/git", waitingGit)), 0o755);
    Object.assign(p.env, { STALL: stall, PATH: `${p.at("../bin")}:${p.env.PATH}` });
    const testsPass = () => spawnSync(process.execPath, ["status.test.mjs"], { cwd: p.root }).status === 0;
    expect(testsPass()).toBe(false);

    let run = p.begin({}, "--allow-command", "node");
    const { runId } = await run.event("run-started");
    const roles = [
      "clarifier",
      "analyst",
      "architect",
      "environment",
      "writer",
      "worker",
      "planner",
      "critic",
    ];
    for (const role of roles) {
      await until(() => hung.has(role));
      await run.kill();
      run = p.start("resume", runId, "--yes", "--json");
    }
    await run.event("phase-entered", ({ name }) => name === "Report");
    await run.kill();
    fs.rmSync(stall);
    await p.resume(runId);

    expect(await p.show(runId)).toMatchObject({
      status: "completed",
      value: "The review passed. Tasks done: 4 of 4.",
    });
    expect(testsPass()).toBe(true);
    expect(p.read("CHANGELOG.md")).toBe("Added uptime.\n");
    const report = await p.artifact(run, "report");
    expect(report).toMatch(/Review 1: did not pass.*Reopened uptime.*Review 2: passed.*uptime\.mjs/s);
    expect(report).toContain("| page | done | 3 | 0 |");
    // Only the request that was cut off is bought again.
    for (const role of ["clarifier", "analyst", "architect", "environment", "writer"] as const) {
      expect(p.of(role)).toHaveLength(2);
    }

    await p.dwf("undo", runId, "--yes");
    expect(p.git("status", "--porcelain")).toBe("");
  },
  120_000,
);

test("500 tasks keep every slot full, with prompts and documents of bounded size", async () => {
  const [count, slots] = [500, 6];
  const ids = Array.from({ length: count }, (_, index) => `t${index}`);
  const held: (() => void)[] = [];
  let [started, most] = [0, 0];
  const p = await expertProject({
    architect: () =>
      graph([...ids.map((id, index) => task(id, index < 50 ? [] : [ids[index - 50]])), task("all", ids)]),
    // A worker is let go only when all slots are taken, so one that is left empty hangs the run.
    worker: () =>
      new Promise((resolve) => {
        most = Math.max(
          most,
          held.push(() => resolve(done("长".repeat(300)))),
        );
        if (++started >= count) for (const release of held.splice(0)) release();
        else if (held.length === slots) setImmediate(() => held.shift()?.());
      }),
    critic: ({ prompt }) => (started === count + 1 && prompt.includes("- t499 ") ? reject("t499") : pass()),
  });
  const run = await p.finish({ maxConcurrentTasks: slots }, "--max-requests", "600");
  expect(run.settlement.value).toBe("The review passed. Tasks done: 501 of 501.");
  expect(most).toBe(slots);
  // 13 batches, and then only the one that changed.
  expect(p.of("critic")).toHaveLength(14);
  expect(Math.max(...p.turns.map(({ prompt }) => prompt.length))).toBeLessThan(20_000);
  expect(await p.artifact(run, "report")).toMatch(/^# The review passed.*Cut short here/s);
}, 120_000);

test("the budget stops a run, and it resumes", async () => {
  const p = await expertProject();
  const run = await p.finish({}, "--max-requests", "5");
  expect(run.settlement).toMatchObject({ status: "stopped", reason: "budget" });
  expect((await p.resume(run.runId, "--max-requests", "7")).code).toBe(0);
  expect(p.turns).toHaveLength(7);
});

test("an amend buys nothing again, and keeps the user's answers", async () => {
  const p = await expertProject({
    clarifier: ({ nth }) => reading(nth === 1 ? 0 : 1, ["Which page?"]),
    architect: () => graph([task("a"), task("b", ["a"], "x"), task("c")], ["x"]),
    worker: (turn) => steps(write(`${turn.id}.txt`, "new"), done())(turn),
    critic: ({ nth }) => (nth === 1 ? reject("b") : pass()),
  });
  const first = p.begin({ maxCriticRounds: 1 });
  await p.answer(first, "One");
  expect((await first.ended).code).toBe(1);

  const before = p.turns.length;
  const amended = p.start("amend", first.runId, "--arg", "maxCriticRounds=2", "--yes", "--json");
  expect((await amended.event("run-settled")).status).toBe("completed");
  expect(p.turns.slice(before).map(({ id }) => id)).toEqual(["b", "b", "critic"]);
});
