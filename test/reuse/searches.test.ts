import fc from "fast-check";
import { expect, test } from "vitest";
import type { WorldCall } from "../../extension/protocol/world";
import { Disk } from "../../extension/reuse/disk";
import { searchJointly } from "../../extension/reuse/jointSearch";
import { worldOf } from "../../extension/runs/workspaceWorld";
import type { RunsHost } from "../../extension/runs/api";
import type { Match } from "../../extension/workspace/search/ripgrep";
import { DIST, project } from "../support/project";
import { lineage } from "./lineage";

const grep = (pattern: string): WorldCall => ({ op: "grep", args: [pattern], forModel: true });

async function diskWith(files: Record<string, string>) {
  const p = await project(files);
  const world = worldOf({ workspace: p.root, distDir: DIST } as RunsHost);
  const asked: WorldCall[] = [];
  const perform: typeof world.perform = (call, ...rest) => (asked.push(call), world.perform(call, ...rest));
  return { asked, disk: new Disk({ ...world, perform }, p.openRuns().blobsOf("dwfrun-none")) };
}

test("a search's share of a joint one is what ripgrep finds for it alone, but for lines marked unsure", async () => {
  const unit = fc.constantFrom(..."aabbAK1 \t.-_]&名é٣\u212a\u00a0\u2028\r😀");
  const lines = fc.sample(fc.string({ unit, maxLength: 4 }), { seed: 1, numRuns: 300 });
  const { disk } = await diskWith({ "lf.txt": lines.join("\n"), "crlf.txt": `\uFEFF${lines.join("\r\n")}` });
  const atom = fc.constantFrom(
    ...String.raw`a b k 名 . \. \- \w \W \d \s \S [ab] [^a] [a-z] [^a&&b] []a] [[:alpha:]] (a|b) \x41 \pL`.split(
      " ",
    ),
  );
  const piece = fc.tuple(atom, fc.constantFrom("", "", "", "?", "*", "+", "{2}", "\\b", "\\B", "$", "|^"));
  const pattern = fc
    .tuple(fc.constantFrom("", "", "^", "(?i)"), fc.array(piece, { minLength: 1, maxLength: 3 }))
    .map((parts) => parts.flat(2).join(""));
  const numRuns = Number(process.env.REUSE_PATTERNS ?? 60);
  const calls = fc.sample(pattern, { seed: 1, numRuns }).map(grep);
  const place = ({ path, line }: Match) => `${path}:${line}`;
  const shares = await searchJointly(calls, [], disk);
  for (const [index, call] of calls.entries()) {
    const alone = ((await disk.answer(call)) as Match[]).map(place);
    const found = new Set(alone);
    const share = shares[index]!.filter((hit) => !hit.unsure || found.has(place(hit.match)));
    expect(
      share.map((hit) => place(hit.match)),
      JSON.stringify(call.args),
    ).toEqual(alone);
  }
});

test("many searches cost one", async () => {
  const numbers = Array.from({ length: 200 }, (_, number) => number);
  const { disk, asked } = await diskWith({ "items.txt": numbers.map((n) => `item ${n}`).join("\n") });
  const shares = await searchJointly(
    numbers.map((n) => grep(`item ${n}\\b`)),
    [],
    disk,
  );
  expect(shares.map((hits) => hits!.map((hit) => hit.match.line))).toEqual(numbers.map((n) => [n + 1]));
  expect(asked).toHaveLength(1);
});

const searching = (...patterns: string[]) =>
  patterns
    .map((each) => `await agent(${JSON.stringify(each)}).ask(${JSON.stringify(`<<grep ${each}>>`)});`)
    .join("");

test("a match is seen in the part of a long line that a model is not shown", async () => {
  const line = (end: string) => `alpha ${"-".repeat(2000)} ${end}`;
  const p = await lineage({ "long.txt": line("none") });
  const { runId } = await p.run(searching("alpha", "beta"));
  p.write("long.txt", line("beta"));
  expect(await p.plan(runId)).toEqual({ alpha: "reuse", beta: "the result of grep beta changed" });
});

test("a pattern that only ripgrep can judge is judged by it, past the run's edits too", async () => {
  const p = await lineage({ "a.txt": "bug 名", "b.txt": "other" });
  const fix = `await agent("fixer").ask("<<fix a.txt>>");`;
  const { runId } = await p.run(searching("bug.\\p{Han}", "other", "\\p{Greek}") + fix);
  p.write("b.txt", "other\nλ");
  expect(Object.values(await p.plan(runId))).toEqual([
    "reuse",
    "reuse",
    expect.stringContaining("Greek"),
    "reuse",
  ]);
});

test("each search is checked against the version of a file that it met", async () => {
  const p = await lineage();
  const edit = (verb: string) => `await agent("${verb}").ask("<<${verb} src/a.txt>>");`;
  const script = searching("in.a") + edit("fix") + searching("in\\sa") + edit("polish") + searching("a$");
  const next = await p.amend((await p.run(script)).runId, script + "\n");
  expect([next.asked, next.inherited!.reusedAsks]).toEqual([[], 5]);
});
