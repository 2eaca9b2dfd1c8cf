import { expect, test } from "vitest";
import { analysed } from "./marked";

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");

const doubling = `
  const f0 = (text: string) => agent()./*@leaf*/ask(text);
  ${lines(40, (n) => `const f${n + 1} = async (text: string): Promise<string> => f${n}(await f${n}(text));`)}
  phase("deep");
  await agent()./*@last*/ask(await f40(await files./*@first*/read("a")));`;

test("a call graph that would explode gives a coarse graph with its flows", () => {
  const { graphs, lines, actorsOfAsk } = analysed(doubling);
  expect(graphs.coarse).toBe(true);
  expect(lines("site", "edge")).toEqual(
    expect.arrayContaining(["first -> leaf data exact", "leaf -> last data exact"]),
  );
  expect(graphs.causal.steps.map(({ phase, certainty }) => [phase, certainty])).toEqual(
    Array(3).fill(["phase#1", "maybe"]),
  );
  expect(actorsOfAsk).toEqual({ "ask#1": ["actor#1"], "ask#2": ["actor#2"] });
});

test.each([
  [
    "a chain of a thousand calls",
    `function f0() { return git.log(); }\n${lines(1000, (n) => `function f${n + 1}(): unknown { return f${n}(); }`)}\nawait f1000();`,
    1,
  ],
  [
    "closures that breed",
    `type F = (next: F) => F; const grow: F = (f) => f((g) => grow((h) => g(f(h)))); grow(grow); await git.log();`,
    1,
  ],
  [
    "hundreds of functions that all call each other",
    `const all: (() => unknown)[] = [];\n${lines(600, (n) => `all.push(() => all[${n}]()); all.forEach((f) => f());`)}\nawait git.log();`,
    1,
  ],
])("%s still shows every step", (_name, source, steps) => {
  expect(analysed(source).graphs.causal.steps).toHaveLength(steps);
});

test.each([
  ["in a row", "const a0 = 0;", (n) => `const a${n + 1} = await agent().ask(\`\${a${n}}\`);`],
  ["through one variable", 'let text = "";', () => "text = await agent().ask(text);"],
  [
    "that add to their notes",
    'const n0 = "";',
    (n) => `const n${n + 1} = n${n} + (await agent().ask(n${n}));`,
  ],
  ["to one subagent", "const one = agent();", () => 'await one.ask("");'],
  [
    "with typed answers in one variable",
    "let last = { parts: [0] }; const show = (it: typeof last) => it.parts.join();",
    () => "last = await agent().ask<typeof last>(show(last));",
  ],
  [
    "that fill one list",
    "const all: { ok: boolean }[] = [];",
    () => "all.push({ ok: await agent().ask<boolean>(all.map(({ ok }) => ok).join()) });",
  ],
])("six hundred asks %s keep their chain, in graphs of linear size", (_name, start, line) => {
  const { coarse, causal, site } = analysed(`${start}\n${lines(600, line)}`).graphs;
  expect(coarse).toBe(false);
  // Up to 32 results that one step is given keep an edge each.
  expect(causal.edges.length).toBeLessThan(600 + (32 * 32) / 2);
  expect(causal.edges.map(({ from, to }) => [from, to]).slice(-560)).toEqual(
    Array.from({ length: 560 }, (_, n) => [`ask#${n + 40}`, `ask#${n + 41}`]),
  );
  expect(site.edges.length).toBeLessThan(600 * 34);
});

test("three hundred steps that may each be skipped have a control graph of linear size", () => {
  const { control } = analysed(lines(300, (n) => `if (args.a${n}) await git.log();`)).graphs;
  expect(control.edges.length).toBeLessThan(300 * 34);
  const reached = new Set(["world-read#1"]);
  for (const { from, to } of control.edges)
    if (reached.has(from) && !to.startsWith("world-read")) reached.add(to);
  expect(reached).toContain("sink");
});

test("what is stored in one of a crowd of objects still reaches its reader", () => {
  const source = `
    const all: { note?: string }[] = [];
    ${lines(100, (n) => `const o${n}: { note?: string } = {}; all.push(o${n});`)}
    all.at(-1)!.note = await git./*@a*/diff();
    await agent()./*@b*/ask(o99.note!);`;
  expect(analysed(source).lines("causal", "edge")).toEqual([expect.stringMatching(/^a -> b data/)]);
});

test("two hundred steps threaded through shared variables keep their own edges", () => {
  const worker = `future(async () => { let text = notes; ${"text = await agent().ask(text); ".repeat(5)}return text; })`;
  const stage = `notes = (await Promise.all([${Array(4).fill(worker).join()}])).join();`;
  const { graphs } = analysed(`let notes = "";\n${lines(10, () => stage)}`);
  // Four edges along each of 40 workers, and four times four between each pair of stages.
  expect([graphs.coarse, graphs.causal.edges.length]).toEqual([false, 40 * 4 + 9 * 16]);
});

test("a prompt of a thousand joined lines", () => {
  const source = `const a = await git./*@a*/diff(); await agent()./*@b*/ask(a${' + "line"'.repeat(1000)});`;
  expect(analysed(source).lines("causal", "edge")).toEqual(["a -> b data always exact"]);
});
