import { expect, test } from "vitest";
import { lineage } from "./lineage";

const searching = (...patterns: string[]) =>
  `await Promise.all([${patterns.map((each) => `agent(${JSON.stringify(each)}).ask(${JSON.stringify(`<<grep ${each}>>`)})`)}]);`;

test("a match is seen in the part of a long line that a model is not shown", async () => {
  const line = (end: string) => `alpha ${"-".repeat(2000)} ${end}`;
  const p = await lineage({ "long.txt": line("none") });
  const { runId } = await p.run(searching("alpha", "beta"));
  p.write("long.txt", line("beta"));
  expect(await p.plan(runId)).toEqual({ alpha: "reuse", beta: "the result of grep beta changed" });
});

test("a subagent's search holds past the run's edits, and not past a person's", async () => {
  const p = await lineage({ "a.txt": "bug 名", "b.txt": "other" });
  const fix = `await agent("fixer").ask("<<fix a.txt>>");`;
  const { runId } = await p.run(searching("bug.\\p{Han}", "other", "\\p{Greek}") + fix);
  p.write("b.txt", "other\nλ");
  expect(Object.values(await p.plan(runId))).toEqual([
    "reuse",
    "reuse",
    expect.stringContaining("Greek"),
    "unknown",
  ]);
});

test("each search is checked against the version of a file that it met", async () => {
  const p = await lineage();
  const edit = (verb: string) => `await agent("${verb}").ask("<<${verb} src/a.txt>>");`;
  const script = searching("in.a") + edit("fix") + searching("in\\sa") + edit("polish") + searching("a$");
  const next = await p.amend((await p.run(script)).runId, script + "\n");
  expect([next.asked, next.reused.asks]).toEqual([[], 5]);
});
