import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { launchOf } from "../support/launch";
import { submit } from "../support/modelServer";
import { until } from "../support/project";
import { lineage, review, sources, worker } from "./lineage";

describe("reading workflows", () => {
  test("one edited file costs its review and the summary, and the plan says so", async () => {
    const p = await lineage();
    const { runId } = await p.run(review());
    p.write("src/b.txt", "mended");
    expect(await p.plan(runId)).toEqual({
      'glob "src/*.txt"': "reuse",
      "review src/a.txt": "reuse",
      "review src/b.txt": "src/b.txt changed",
      "review src/c.txt": "reuse",
      writer: "unknown",
    });
    const next = await p.amend(runId);
    expect(next.asked).toEqual(["read src/b.txt", "sum"]);
    expect(next).toMatchObject({
      origin: { resumedFrom: runId },
      usage: { requests: 3 },
      inherited: { spent: { requests: 7 } },
      reused: { asks: 2, saved: { requests: 4, tokens: 400 } },
    });
    expect((await p.runs.load(runId)).state.successor).toBe(next.runId);
  });

  test("with nothing changed it is refused; with a failure it retries only that", async () => {
    const script = `
      await agent("sound").ask("<<read src/a.txt>>");
      return await agent("shaky").ask<{ n: number }>("<<count>>").then((r) => r.n, () => "failed");`;
    const p = await lineage(sources, (seen) => (seen.tag === "count" ? submit({ n: "x" }) : worker(seen)));
    const first = await p.run(script);
    p.server.model = () => submit({ n: 2 });
    const second = await p.amend(first.runId);
    expect([second.asked, second]).toMatchObject([["count"], { value: 2 }]);
    await expect(p.amend(second.runId)).rejects.toThrow("script_unchanged");
  });

  test("a file artifact is published again once its source has changed or come", async () => {
    const p = await lineage();
    const first = await p.run(`await artifact.file("notes", "notes.txt").catch(() => {});`);
    p.write("notes.txt", "one");
    const second = await p.amend(first.runId);
    await expect(p.amend(second.runId)).rejects.toThrow("script_unchanged");
    p.write("notes.txt", "two");
    expect(await p.plan(second.runId)).toEqual({ notes: "notes.txt changed" });
    const { runId, artifacts } = await p.amend(second.runId);
    expect(fs.readFileSync(`${p.runs.folderOf(runId)}/${artifacts[0].file}`, "utf8")).toBe("two");
  });

  test("the failure of an unnamed subagent can be retried too", async () => {
    const p = await lineage({}, () => submit({ n: "x" }));
    const { runId } = await p.run(
      `return await agent().ask<{ n: number }>("count").then((r) => r, () => "failed");`,
    );
    p.server.model = () => submit({ n: 2 });
    expect((await p.amend(runId)).value).toEqual({ n: 2 });
  });

  test("an edit made while the successor waits at a hole is seen", async () => {
    const read = `await files.read("src/a.txt")`;
    const p = await lineage();
    const { runId } = await p.run(`return [${read}, ${read}];`);
    const next = await p.startAmend(runId, `return [${read}, await hole<number>("pause"), ${read}];`);
    const { holeId } = await until(async () => (await p.runs.load(next.runId)).state.holes[0]);
    p.write("src/a.txt", "new");
    await p.runs.control(next.runId, { kind: "fillValue", holeId, value: 1 });
    expect((await next.settled).value).toEqual(["bug in a", 1, "new"]);
  });

  test("the plan sees a change of a persona, a name or a prompt kept in a constant", async () => {
    const script = (more: string) => `
      const prompt = "<<x>>${more}";
      await Promise.all([
        agent("a", "Be kind${more}").ask("<<y>>"),
        agent("b${more}").ask("<<y>>"),
        agent("c").ask(prompt),
        agent("d").ask("<<y>>"),
      ]);`;
    const p = await lineage();
    expect(await p.plan((await p.run(script(""))).runId, script("!"))).toEqual({
      a: "persona changed",
      b: "unknown",
      "b!": "it is new",
      c: "instructions changed",
      d: "reuse",
    });
  });

  test("the plan sees any change to a persona, but for its model and budget", async () => {
    const personas = {
      added: [`undefined`, `"Be brief"`],
      readOnly: [`{ system: "s" }`, `{ system: "s", readOnly: true }`],
      rounds: [`{ maxRounds: 3 }`, `{ maxRounds: 4 }`],
      shared: [`{ ...shared }`, `{ ...shared }`],
      template: ["`Be ${args.how}`", "`Do be ${args.how}`"],
      budget: [`{ budget: { webSearch: 1 } }`, `{ budget: { webSearch: 2 } }`],
      respelled: [`"Be kind"`, `{ system: kind }`],
    };
    const script = (version: number) =>
      `const kind = "Be kind", shared = { readOnly: ${version === 0} };` +
      `await Promise.all([${Object.entries(personas).map(([name, both]) => `agent("${name}", ${both[version]}).ask("<<${name}>>")`)}]);`;
    const p = await lineage();
    const { runId } = await p.run(script(0));
    const changed = ["added", "readOnly", "rounds", "shared", "template"];
    expect(await p.plan(runId, script(1))).toEqual({
      ...Object.fromEntries(changed.map((name) => [name, "persona changed"])),
      budget: "reuse",
      respelled: "reuse",
    });
    expect((await p.amend(runId, script(1))).asked).toEqual(changed);
  });

  test("the plan promises nothing that looks at the workspace after a new command", async () => {
    const script = (command: string) => `
      const late = () => agent("late").ask("<<read src/b.txt>>");
      await agent("early").ask("<<read src/a.txt>>");
      ${command}
      await late();
      await agent("blind").ask("<<x>>");`;
    const p = await lineage();
    const { runId } = await p.run(script(""));
    expect(await p.plan(runId, script(`await world.run("git", ["stash"]);`))).toEqual({
      early: "reuse",
      late: "unknown",
      "git stash": "it is new",
      blind: "unknown",
    });
  });

  test("the plan is not misled by other line ends", async () => {
    const script = 'await agent("a", `Be\n${args.how}`).ask(`<<x>>\nin two lines`);';
    const p = await lineage();
    expect(await p.plan((await p.run(script)).runId, script.replaceAll("\n", "\r\n"))).toEqual({
      a: "reuse",
    });
  });

  test("the plan leaves out an ask that the script no longer has", async () => {
    const kept = `await agent("kept").ask("<<x>>");`;
    const p = await lineage();
    const { runId } = await p.run(`${kept} await agent("gone").ask("<<y>>");`);
    expect(await p.plan(runId, kept)).toEqual({ kept: "reuse" });
  });

  test("reuse holds along a chain, past a run that ended early, and after older runs are deleted", async () => {
    const p = await lineage();
    const first = await p.run(review());
    const second = await p.amend(first.runId, `throw new Error("early");`);
    await p.runs.delete(first.runId);
    const third = await p.amend(second.runId, review("at length"));
    await p.runs.delete(second.runId);
    const fourth = await p.amend(third.runId, "// moved\n" + review("at length"));
    expect([third.asked, fourth.asked]).toEqual([["sum"], []]);
    expect(fourth).toMatchObject({ status: "completed", value: "did sum" });
  });

  test("after a miss, a subagent goes on from its conversation up to its last hit", async () => {
    const script = (second: string) => `
      const a = agent("a");
      await Promise.all([a.ask("<<one>>"), a.ask("<<${second}>>"), a.ask("<<three>>")]);`;
    const p = await lineage({}, worker);
    const next = await p.amend((await p.run(script("two"))).runId, script("deux"));
    expect(next.asked).toEqual(["deux", "three"]);
    expect(p.server.requests[0].text).toMatch(/<<one>>[^]*did one[^]*<<deux>>/);
    expect(p.server.requests[0].text).not.toContain("<<two>>");
  });

  test.each([
    ["the persona", `await agent("a", "Be kind").ask("<<x>>");`, {}, undefined],
    ["the permissions", `await agent("a").ask("<<x>>");`, { readOnly: true }, undefined],
    ["AGENTS.md", `await agent("a").ask("<<x>>");`, {}, "Use tabs"],
    ["the name", `await agent("b").ask("<<x>>");`, {}, undefined],
  ])("a change of %s voids an ask", async (_what, script, settings, agentsMd) => {
    const p = await lineage({}, worker);
    const { runId } = await p.run(`await agent("a").ask("<<x>>");`);
    if (agentsMd) p.write("AGENTS.md", agentsMd);
    expect((await p.amend(runId, script, { settings })).asked).toEqual(["x"]);
  });

  test("a rehearsal is never reused, and an unnamed subagent is", async () => {
    const p = await lineage({}, worker);
    const script = `await agent().ask("<<x>>"); await agent("named").ask("<<y>>");`;
    const launch = { ...launchOf(script), rehearsal: true };
    const rehearsal = await (await p.runs.start(launch)).settled;
    const real = await p.amend(rehearsal.runId);
    expect(real.asked).toEqual(["x", "y"]);
    expect((await p.amend(real.runId, script + "\n", { fresh: true })).asked).toEqual([]);
  });

  test("a race keeps its winner, and its loser costs nothing", async () => {
    const script = `return await Promise.race([agent("slow").ask("<<hang>>"), agent("quick").ask("<<go>>")]);`;
    const p = await lineage({}, worker);
    const next = await p.amend((await p.run(script)).runId, script + "\n");
    expect([next.asked, next]).toMatchObject([[], { value: "did go" }]);
  });

  test("steps that change places are still reused", async () => {
    const [a, b] = [
      `await agent("a").ask("<<read src/a.txt>>");`,
      `await agent("b").ask("<<read src/b.txt>>");`,
    ];
    const p = await lineage();
    expect((await p.amend((await p.run(a + b)).runId, b + a)).asked).toEqual([]);
  });

  test("an edit made in mid-run voids exactly the steps that saw the old content", async () => {
    const script = `
      await agent("early").ask("<<read src/a.txt>> early");
      await agent("pause").ask("<<pause>>");
      await agent("late").ask("<<read src/a.txt>> late");`;
    const p = await lineage(
      sources,
      (seen) => (seen.tag === "pause" && p.write("src/a.txt", "new"), worker(seen)),
    );
    await p.amend((await p.run(script)).runId);
    expect(
      p.server.requests.map(({ text }) => /early|late|pause/.exec(text.split(">>").at(-1)!)?.[0]),
    ).toEqual(["early", "early"]);
  });
});
