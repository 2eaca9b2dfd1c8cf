import { expect, test } from "vitest";
import { contentsOf } from "../runtime/journal/rig";
import { never, say } from "../support/modelServer";
import { project } from "../support/project";

const ASK = `return await agent("a").ask("x");`;

test("a run exits 0, 1 or 3, as it completes, errors or stops", async () => {
  const { dwf, write } = await project();
  const run = (script: string, ...flags: string[]) =>
    dwf("run", write("f.dwf.ts", script), "--yes", ...flags);
  expect(await run(`return "all " + "done";`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("all done"),
    stderr: "",
  });
  expect(await run(`\nthrow new Error("boom");`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("f.dwf.ts:2"),
  });
  const stopped = await run(ASK, "--max-requests", "0");
  expect(stopped.code).toBe(3);
  const advice = /dwf (resume .*)/.exec(stopped.stdout)![1];
  expect((await dwf(...advice.split(" "), "--yes")).code).toBe(0);
  expect((await dwf("runs", "--json")).json.map(({ status }) => status)).toEqual([
    "completed",
    "errored",
    "completed",
  ]);
});

test("the approval of a script with a hole shows what the subagents of its fill may do", async () => {
  const { dwf, write } = await project();
  const { stdout, stderr } = await dwf("run", write("f.dwf.ts", `return await hole<string>("rest");`));
  expect(stdout).toMatch(/may read and edit files[^]*200 requests/);
  expect(stderr).toContain("Pass --yes");
});

test.skipIf(process.platform === "win32").each([
  ["SIGINT", "user"],
  ["SIGTERM", "interrupted"],
  ["SIGHUP", "interrupted"],
] as const)("%s stops a run as soon as it has started, resumably", async (signal, reason) => {
  const { startRun, resume, server } = await project({}, never);
  const owner = startRun(ASK);
  owner.child.stdout!.once("data", () => owner.child.kill(signal));
  await owner.ended;
  expect([owner.code, owner.events.at(-1)]).toMatchObject([
    3,
    { type: "run-settled", status: "stopped", reason },
  ]);
  server.model = () => say("back");
  const { events } = await resume(owner.runId);
  expect([events[0], events.at(-1)]).toMatchObject([
    { type: "run-started", runId: owner.runId },
    { value: "back" },
  ]);
});

test("a run goes on when the reader of its output leaves", async () => {
  const { startRun, openRuns } = await project({ "a.txt": "a" });
  const owner = startRun(`for (let n = 0; n < 3000; n++) log(await files.read("a.txt"));`);
  owner.child.stdout!.once("data", () => owner.child.stdout!.destroy());
  expect((await owner.ended).code).toBe(0);
  expect(await openRuns().list()).toMatchObject([{ status: "completed" }]);
});

test("no text from a script, file or model reaches the terminal as a control code", async () => {
  const hostile = "\x1b[2J\x1b]0;title\x07\x9b31m\rover\u202e";
  const { dwf, write, openRuns } = await project({ "a.txt": hostile }, () => say(hostile));
  const literal = JSON.stringify(hostile);
  const script = `// \x1b[2J
    const text = await files.read("a.txt");
    phase(${literal}); log(text); report(text);
    await world.run("git", ["--version", ${literal}]);
    await artifact.markdown("m", text, { title: ${literal} });
    const answer = await agent(text).ask(text);`;
  const outputs = [
    await dwf("run", write("f.dwf.ts", `${script} return answer;`), "--yes"),
    await dwf("run", write("f.dwf.ts", `${script} throw new Error(answer);`), "--yes"),
    await dwf("graph", "f.dwf.ts"),
    await dwf("check", write("f.dwf.ts", `const n: number = "\x1b[2J";`)),
    await dwf("show", hostile),
  ];
  for (const { runId } of await openRuns().list()) outputs.push(await dwf("show", runId));
  expect(outputs.map(({ code }) => code)).toEqual([0, 1, 0, 1, 2, 0, 0]);
  for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
});

test("the key is neither stored nor passed to a command", async () => {
  const { run, home, env } = await project();
  const { settlement } = await run(
    `await agent("a").ask("x"); return (await world.run("node", ["-p", "process.env.OPENAI_API_KEY"])).stdout.trim();`,
  );
  expect(settlement).toMatchObject({ value: "undefined" });
  const stored = Object.values(contentsOf(`${home}/projects`)).map((bytes) => Buffer.from(bytes, "base64"));
  expect(stored.some((bytes) => bytes.includes(env.OPENAI_API_KEY!))).toBe(false);
});

test("a rehearsal reads for real, skips commands, asks no model, and is labelled", async () => {
  const { run, dwf, server, exists } = await project({ "a.txt": "real" });
  const script = `
    const names = await Promise.all([1, 2].map(() => agent().ask<{ name: string }>("Name one")));
    while (!(await agent().ask<boolean>("Done?"))) log("again");
    const others = [typeof (await askUser("Which?")), typeof (await hole<number>("Count"))];
    return [await files.read("a.txt"), await world.run("git", ["init", "made"]), names[0].name !== names[1].name, others];`;
  const { settlement, runId } = await run(script, "--rehearse");
  expect(settlement).toMatchObject({
    value: ["real", { exitCode: 0, stdout: "", stderr: "" }, true, ["string", "number"]],
  });
  expect([server.requests, exists("made")]).toEqual([[], false]);
  for (const { stdout } of [await dwf("runs"), await dwf("show", runId)])
    expect(stdout).toMatch(/rehearsal/i);
});

test.each([
  ["asks", `const a = agent("a"); for (;;) await a.ask("More");`],
  ["reads", `while ((await files.read("a.txt")) !== "ready") {}`],
])("a step cap ends a rehearsal that %s for ever", async (_what, script) => {
  const { dwf, write } = await project({ "a.txt": "a" });
  const ended = await dwf("run", write("f.dwf.ts", script), "--yes", "--rehearse");
  expect([ended.code, ended.stdout.slice(-500)]).toEqual([3, expect.stringContaining("reached its cap")]);
});
