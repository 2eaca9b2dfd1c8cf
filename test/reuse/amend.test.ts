import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { call, never, say, type ScriptedModel, steps, submit } from "../support/modelServer";
import { type Project, project, until } from "../support/project";

const sources = Object.fromEntries(["a", "b", "c"].map((name) => [`src/${name}.txt`, `bug in ${name}`]));

const review = (ending = "briefly") => `
  const paths = await files.glob("src/*.txt");
  const notes = await Promise.all(paths.map((path) => agent("review " + path).ask("<<read " + path + ">>")));
  return await agent("writer").ask("<<sum>> ${ending} " + notes.join());`;

/** Obeys `<<verb path>>`, and answers with what its tool gave back. */
const worker: ScriptedModel = ({ tag = "", results }) => {
  const [verb, path] = tag.split(" ");
  const action = {
    read: call("read_file", { path }),
    fix: call("edit_file", { path, oldText: "bug", newText: "fix" }),
    grep: call("search", { pattern: path }),
    test: call("run_command", { command: "git --version" }),
  }[verb];
  if (verb === "hang") return never();
  return action && results.length === 0 ? action : say(results[0] ?? `did ${tag}`);
};

async function amend(p: Project, runId: string, script?: string, ...flags: string[]) {
  p.server.requests.length = 0;
  const file = script === undefined ? [] : [p.write("flow.dwf.ts", script)];
  const dwf = await p.dwf("amend", runId, ...file, "--yes", "--json", ...flags);
  return Object.assign(dwf, { asked: [...new Set(p.server.tags())].sort() });
}

async function plan(p: Project, runId: string, script?: string) {
  const file = script === undefined ? [] : [p.write("flow.dwf.ts", script)];
  const { steps } = (await p.dwf("amend", runId, ...file, "--plan", "--json")).json;
  return Object.fromEntries(
    steps.map((step) => [step.label, step.fate === "again" ? step.reason : step.fate]),
  );
}

describe("reading workflows", () => {
  test("one edited file costs its review and the summary, and the plan says so", async () => {
    const p = await project(sources, worker);
    const { runId } = await p.run(review());
    p.write("src/b.txt", "mended");
    expect(await plan(p, runId)).toEqual({
      'glob "src/*.txt"': "reuse",
      "review src/a.txt": "reuse",
      "review src/b.txt": "src/b.txt changed",
      "review src/c.txt": "reuse",
      writer: "unknown",
    });
    const next = await amend(p, runId);
    expect(next.asked).toEqual(["read src/b.txt", "sum"]);
    expect(await p.show(next.runId)).toMatchObject({
      resumedFrom: runId,
      usage: { requests: 3 },
      inherited: { reusedAsks: 2, saved: { requests: 4, tokens: 400 }, spent: { requests: 7 } },
    });
    expect((await p.show(runId)).successor).toBe(next.runId);
  });

  test("with nothing changed it is refused; with a failure it retries only that", async () => {
    const script = `
      await agent("sound").ask("<<read src/a.txt>>");
      return await agent("shaky").ask<{ n: number }>("<<count>>").then((r) => r.n, () => "failed");`;
    const p = await project(sources, (seen) => (seen.tag === "count" ? submit({ n: "x" }) : worker(seen)));
    const first = await p.run(script);
    p.server.model = () => submit({ n: 2 });
    const second = await amend(p, first.runId);
    expect([second.asked, second.settlement]).toMatchObject([["count"], { value: 2 }]);
    const third = await amend(p, second.runId);
    expect([third.code, third.stderr]).toEqual([2, expect.stringContaining("script_unchanged")]);
  });

  test("reuse holds along a chain, past a run that ended early, and after older runs are deleted", async () => {
    const p = await project(sources, worker);
    const first = await p.run(review());
    const second = await amend(p, first.runId, `throw new Error("early");`);
    await p.dwf("delete", first.runId, "--yes");
    const third = await amend(p, second.runId, review("at length"));
    await p.dwf("delete", second.runId, "--yes");
    const fourth = await amend(p, third.runId, "// moved\n" + review("at length"));
    expect([third.asked, fourth.asked]).toEqual([["sum"], []]);
    expect(fourth.settlement).toMatchObject({ status: "completed", value: "did sum" });
  });

  test("after a miss, a subagent goes on from its conversation up to its last hit", async () => {
    const script = (second: string) => `
      const a = agent("a");
      await Promise.all([a.ask("<<one>>"), a.ask("<<${second}>>"), a.ask("<<three>>")]);`;
    const p = await project({}, worker);
    const next = await amend(p, (await p.run(script("two"))).runId, script("deux"));
    expect(next.asked).toEqual(["deux", "three"]);
    expect(p.server.requests[0].text).toMatch(/<<one>>[^]*did one[^]*<<deux>>/);
    expect(p.server.requests[0].text).not.toContain("<<two>>");
  });

  test.each([
    ["the persona", `await agent("a", "Be kind").ask("<<x>>");`, [], undefined],
    ["the permissions", `await agent("a").ask("<<x>>");`, ["--read-only"], undefined],
    ["AGENTS.md", `await agent("a").ask("<<x>>");`, [], "Use tabs"],
    ["the name", `await agent("b").ask("<<x>>");`, [], undefined],
  ])("a change of %s voids an ask", async (_what, script, flags, agentsMd) => {
    const p = await project({}, worker);
    const { runId } = await p.run(`await agent("a").ask("<<x>>");`);
    if (agentsMd) p.write("AGENTS.md", agentsMd);
    expect((await amend(p, runId, script, ...flags)).asked).toEqual(["x"]);
  });

  test("unnamed subagents and rehearsals are never reused", async () => {
    const p = await project({}, worker);
    const script = `await agent().ask("<<x>>"); await agent("named").ask("<<y>>");`;
    const rehearsal = await p.run(script, "--rehearse");
    const real = await amend(p, rehearsal.runId);
    expect(real.asked).toEqual(["x", "y"]);
    expect((await amend(p, real.runId, script + "\n")).asked).toEqual(["x"]);
  });

  test("a race keeps its winner, and its loser costs nothing", async () => {
    const script = `return await Promise.race([agent("slow").ask("<<hang>>"), agent("quick").ask("<<go>>")]);`;
    const p = await project({}, worker);
    const next = await amend(p, (await p.run(script)).runId, script + "\n");
    expect([next.asked, next.settlement]).toMatchObject([[], { value: "did go" }]);
  });

  test("steps that change places are still reused", async () => {
    const [a, b] = [
      `await agent("a").ask("<<read src/a.txt>>");`,
      `await agent("b").ask("<<read src/b.txt>>");`,
    ];
    const p = await project(sources, worker);
    expect((await amend(p, (await p.run(a + b)).runId, b + a)).asked).toEqual([]);
  });

  test("an edit made in mid-run voids exactly the steps that saw the old content", async () => {
    const script = `
      await agent("early").ask("<<read src/a.txt>> early");
      await agent("pause").ask("<<pause>>");
      await agent("late").ask("<<read src/a.txt>> late");`;
    const p = await project(
      sources,
      (seen) => (seen.tag === "pause" && p.write("src/a.txt", "new"), worker(seen)),
    );
    await amend(p, (await p.run(script)).runId);
    expect(
      p.server.requests.map(({ text }) => /early|late|pause/.exec(text.split(">>").at(-1)!)?.[0]),
    ).toEqual(["early", "early"]);
  });
});

describe("workflows that write", () => {
  const fixing = (ending = "") => `
    const changed = await git.changedFiles();
    const before = await agent("before").ask("<<grep bu[g]>>" + changed.filter((path) => path.startsWith("src")));
    await Promise.all(["a", "b"].map((name) => agent("fix " + name).ask("<<fix src/" + name + ".txt>>")));
    const tested = await agent("tester").ask("<<test>>");
    const after = await files.read("src/a.txt");
    return await agent("writer").ask("<<sum>>${ending}" + before + after + tested + (await git.diff(undefined, "src")));`;
  const allow = ["--allow-command", "git"];

  test("the predecessor's own edits void nothing, are not made twice, and can be undone from the successor", async () => {
    const p = await project(sources, worker);
    const first = await p.run(fixing(), ...allow);
    const second = await amend(p, first.runId, fixing("!"));
    const third = await amend(p, second.runId, fixing("?"));
    expect([second.asked, third.asked, p.read("src/a.txt")]).toEqual([["sum"], ["sum"], "fix in a"]);
    for (const { runId } of [first, second]) await p.dwf("delete", runId, "--yes");
    await p.dwf("undo", third.runId, "--yes");
    expect([p.read("src/a.txt"), p.read("src/b.txt")]).toEqual(["bug in a", "bug in b"]);
  });

  test("an ask whose edits were undone runs again", async () => {
    const p = await project(sources, worker);
    const { runId } = await p.run(fixing(), ...allow);
    await p.dwf("undo", runId, "--yes");
    expect((await amend(p, runId)).asked).toEqual(["fix src/a.txt", "fix src/b.txt"]);
    expect(p.read("src/a.txt")).toBe("fix in a");
  });

  test("an ask that ran a command saw the whole workspace", async () => {
    const p = await project({ ...sources, "notes.md": "" }, worker);
    const { runId } = await p.run(`await agent("tester").ask("<<test>>");`, ...allow);
    p.write("notes.md", "edited");
    expect(await plan(p, runId)).toEqual({ tester: "notes.md changed" });
    expect((await amend(p, runId)).asked).toEqual(["test"]);
  });

  test("a write that is never reached stays, is named, and can be undone alone", async () => {
    const fix = (name: string) => `await agent("${name}").ask("<<fix src/${name}.txt>>");`;
    const p = await project(sources, worker);
    const next = await amend(p, (await p.run(fix("a") + fix("b"))).runId, fix("a"));
    expect((await p.dwf("show", next.runId)).stdout).toMatch(/Left over +src\/b\.txt/);
    await p.dwf("undo", next.runId, "--left-over", "--yes");
    expect([p.read("src/a.txt"), p.read("src/b.txt")]).toEqual(["fix in a", "bug in b"]);
  });
});

describe("commands", () => {
  const publish = `
    const { stdout } = await world.run("node", ["-e", "fs.appendFileSync('../calls', 'x'); console.log(fs.readFileSync('../calls', 'utf8'))"]);
    return stdout.trim();`;

  test("one is reused while the workspace is the same, and otherwise waits for the user's word", async () => {
    const p = await project(sources);
    const same = await amend(p, (await p.run(publish)).runId, "// note\n" + publish);
    expect(same.settlement).toMatchObject({ value: "x" });
    p.write("src/a.txt", "edited");
    const stopped = await amend(p, same.runId);
    expect([stopped.code, stopped.settlement]).toMatchObject([3, { reason: "command" }]);
    expect((await p.resume(stopped.runId)).settlement).toMatchObject({ reason: "command" });
    expect((await p.resume(stopped.runId, "--keep-commands")).settlement).toMatchObject({ value: "x" });
    expect((await amend(p, stopped.runId, undefined, "--rerun-commands")).settlement).toMatchObject({
      value: "xx",
    });
    expect(fs.readFileSync(p.at("../calls"), "utf8")).toBe("xx");
  });
});

describe("a live predecessor", () => {
  const script = `return await agent("a").ask("<<work>>");`;
  const write = call("write_file", { path: "out.txt", content: "once" });

  test("is superseded only by a script that compiles, and its interrupted ask continues", async () => {
    const p = await project({}, steps(write, never()));
    const first = p.startRun(script);
    await until(() => p.server.requests.length === 2);
    const { runId } = await first.event("run-started");
    expect((await amend(p, runId, "nonsense;")).code).toBe(1);
    expect((await p.show(runId)).status).toBe("running");
    p.server.model = steps(write);
    const next = await amend(p, runId, "// note\n" + script);
    expect([p.server.requests.length, next.settlement]).toMatchObject([1, { value: "done" }]);
    expect((await first.ended).settlement).toMatchObject({ reason: "superseded" });
    expect((await p.resume(runId)).code).toBe(2);
    expect((await amend(p, next.runId, "// other note\n" + script)).asked).toEqual([]);
  });

  test("is retuned in place when only its limits change", async () => {
    const p = await project({}, never);
    const first = p.startRun(
      `await Promise.all(["a", "b"].map((n) => agent(n).ask(n)));`,
      "--concurrency",
      "1",
    );
    const { runId } = await first.event("run-started");
    await until(() => p.server.requests.length === 1);
    expect((await p.dwf("amend", runId, "--concurrency", "2")).code).toBe(0);
    await until(() => p.server.requests.length === 2);
    expect((await p.dwf("runs", "--json")).json).toMatchObject([{ runId, status: "running" }]);
  });
});

test("a killed successor resumes, and still reuses what it had not reached", async () => {
  const script = (first: string) => `await agent("new").ask("<<${first}>>");\n` + review();
  const p = await project(sources, worker);
  const { runId } = await p.run(review());
  p.server.model = (seen) => (seen.tag === "first" ? never() : worker(seen));
  const killed = p.start("amend", runId, p.write("flow.dwf.ts", script("first")), "--yes", "--json");
  await until(() => p.server.tags().includes("first"));
  const started = await killed.event("run-started");
  await killed.kill();
  await p.dwf("delete", runId, "--yes");
  p.server.model = worker;
  p.server.requests.length = 0;
  expect((await p.resume(started.runId)).settlement).toMatchObject({ value: "did sum" });
  expect(p.server.tags()).toEqual(["first"]);
});
