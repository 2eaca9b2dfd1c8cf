import { expect, onTestFinished, test } from "vitest";
import { detached } from "../../extension/runs/detached";
import { call, never, type Reply, say, steps, submit } from "../support/modelServer";
import { DIST, project, until } from "../support/project";

const ASK = `return await agent("a").ask("go");`;

/** A detached run is no child of the test, so a test that fails must still end it. */
async function projectWithDetached(...given: Parameters<typeof project>) {
  const made = await project(...given);
  const runs = made.openRuns();
  onTestFinished(async () => {
    for (const { runId } of await runs.list())
      await runs.control(runId, { kind: "stop", reason: "user" }).catch(() => {});
  });
  return { ...made, runs };
}

test("unattended, a subagent that asks is told that nobody will answer", async () => {
  const { run, server } = await project({}, steps(call("escalate", { question: "Which port?" })));
  const done = await run(ASK, "--unattended");
  expect([done.code, done.all("escalation-raised")]).toEqual([0, []]);
  expect(server.requests[1].results[0]).toContain("nobody will answer");
});

test.each([
  ["question", `askUser("Which port?")`, "escalation-raised"],
  ["hole", `hole<string>("Which port?")`, "hole-reached"],
] as const)(
  "unattended, the script's %s stops the run, and keeps the ask in flight",
  async (_, wait, event) => {
    const { run, start, server } = await project();
    const script = `const first = agent("a").ask("go");\nconst port = await ${wait};\nreturn port + (await first);`;
    const stopped = await run(script, "--unattended");
    expect([stopped.code, stopped.settlement]).toMatchObject([
      3,
      { reason: "unattended", error: { message: expect.stringContaining("Which port?") } },
    ]);
    const resumed = start("resume", stopped.runId, "--yes", "--json");
    await resumed.event(event);
    await until(() => server.requests.length === 1);
  },
);

test("a deadline stops the run, and a resume is free of it", async () => {
  const { run, resume, server } = await project({}, never);
  const stopped = await run(ASK, "--timeout", "1");
  expect([stopped.code, stopped.settlement]).toMatchObject([3, { reason: "timeout" }]);
  server.model = () => say("ok");
  expect((await resume(stopped.runId)).settlement).toMatchObject({ value: "ok" });
});

test("a deadline that is not reached does not keep the command waiting", async () => {
  const { run } = await project();
  expect((await run(`return 1;`, "--timeout", "3600")).code).toBe(0);
  expect(await run(`return 1;`, "--timeout", "soon")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("number of seconds"),
  });
});

test("a detached run outlives its command, and watch follows it from its start to its exit code", async () => {
  let release: (reply: Reply) => void;
  const { run, start, dwf } = await projectWithDetached(
    {},
    () => new Promise((resolve) => (release = resolve)),
  );
  const script = `log("early");\nreturn { findings: [{ path: "a.ts", issue: await agent("a").ask("go") }] };`;
  const starter = await run(script, "--detach");
  expect([starter.code, starter.events.map(({ type }) => type)]).toEqual([0, ["run-started"]]);
  await until(() => release);

  const leaver = start("watch", starter.runId, "--json");
  await leaver.event("log");
  await leaver.kill("SIGINT");
  const watcher = start("watch", starter.runId, "--json", "--fail-on", "medium");
  await watcher.event("log");
  release!(say("Slow"));
  expect((await watcher.ended).code).toBe(4);
  expect(watcher.events.map(({ seq }) => seq)).toEqual(watcher.events.map((_, at) => at + 1));
  expect(await dwf("watch", starter.runId)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/early[^]*Slow/),
  });
});

test("a detached run keeps its deadline, and is resumed and amended detached", async () => {
  const { run, dwf, resume, write, server } = await projectWithDetached({}, never);
  const { runId } = await run(ASK, "--detach", "--timeout", "1");
  expect((await dwf("watch", runId, "--json")).settlement).toMatchObject({ reason: "timeout" });

  server.model = () => say("ok");
  expect(await dwf("resume", runId, "--detach")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--yes"),
  });
  expect((await resume(runId, "--detach")).code).toBe(0);
  expect((await dwf("watch", runId, "--json")).events.at(-1)).toMatchObject({ value: "ok" });
  expect(await resume(runId, "--detach")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("nothing to resume"),
  });

  const paid = server.requests.length;
  const next = write("next.dwf.ts", `return (await agent("a").ask("go")) + "!";`);
  const amended = await dwf("amend", runId, next, "--yes", "--json", "--detach");
  expect((await dwf("watch", amended.runId, "--json")).settlement).toMatchObject({ value: "ok!" });
  expect(server.requests).toHaveLength(paid);
});

test("another host can start a detached run, and wait for it", async () => {
  const { run, runs, root, home } = await projectWithDetached();
  const { origin, settings } = (await runs.load((await run(`return 6 * 7;`)).runId)).state;
  const started = await detached(runs, { workspace: root, home, distDir: DIST }).start({
    ...origin!,
    settings,
  });
  expect((await started.settled).value).toBe(42);
});

test("show gives an ask's transcript and answer, a reused one too", async () => {
  const model = steps(call("read_file", { path: "a.txt" }), submit({ words: 2 }));
  const { run, dwf } = await project({ "a.txt": "two \x1b[2Jwords\n" }, model);
  const script = `return await agent("计数").ask<{ words: number }>("Count them.");`;
  for (const { runId } of [await run(script), await run(script)]) {
    expect((await dwf("show", runId)).stdout).toContain("ask#1@1  计数 (completed)");
    const { stdout } = await dwf("show", runId, "--ask", "计数");
    expect(stdout).toMatch(
      /Task\n {2}Count them[^]*Calls read_file[^]*two \\u001b\[2Jwords[^]*Answer\n[^]*"words": 2/,
    );
    expect((await dwf("show", runId, "--ask", "ask#1@1", "--json")).json.value).toEqual({ words: 2 });
    expect(await dwf("show", runId, "--ask", "b")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("ask#1@1 计数"),
    });
  }
});

test("show prints a dashboard as it now stands", async () => {
  const { run, dwf } = await project();
  const { runId } = await run(`
    artifact.board("work", { title: "Work", key: "id", status: "state", columns: ["todo", "done"] });
    artifact.metrics("speed", { metrics: [{ field: "p95", label: "Slowest", unit: "ms" }] });
    for (const [id, state] of [["登录", "todo"], ["pay", "todo"], ["登录", "done"]]) report({ id, state }, "work");
    for (const p95 of [900, 120]) report({ p95 }, "speed");`);
  const { stdout } = await dwf("show", runId);
  expect(stdout).toContain("Work\nstate  id\ntodo   pay\ndone   登录\n");
  expect(stdout).toContain("Slowest  120 ms");
  expect(stdout).not.toContain("900");
});

test("diff prints a run's edits as a patch that git can take back", async () => {
  const edits = steps(
    call("read_file", { path: "a.txt" }),
    call("edit_file", { path: "a.txt", oldText: "one", newText: "two" }),
    call("write_file", { path: "新 b.txt", content: "b\n" }),
  );
  const { run, dwf, git, write, read, exists } = await project({ "a.txt": "one\r\n" }, edits);
  git(
    "apply",
    "--reverse",
    "--whitespace=nowarn",
    write("p.patch", (await dwf("diff", (await run(ASK)).runId)).stdout),
  );
  expect([read("a.txt"), exists("新 b.txt")]).toEqual(["one\r\n", false]);
});
