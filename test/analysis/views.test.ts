import { describe, expect, test } from "vitest";
import { formatGraph } from "../../extension/wording/graphFormats";
import { analysed, checkEdges } from "./marked";

describe("site graph", () => {
  test("joins, fan-outs, the source and the sink", () =>
    checkEdges(
      "site",
      `const paths = await files./*@glob*/glob(String(args.pattern));
      return await Promise./*@all*/all(paths.map((path) => agent()./*@read*/ask(path)));`,
      [
        "source -> glob data exact",
        "glob -> fan-out#1 data exact",
        "fan-out#1 -> read data exact",
        "glob -> read data exact",
        "glob -> all data inexact",
        "read -> all data exact",
        "all -> sink data exact",
        "read -> sink data exact",
        "glob -> sink data inexact",
      ],
    ));

  test("a shared subagent carries context, and a computed key is inexact", () =>
    checkEdges(
      "site",
      `const one = agent("one");
      const notes: Record<string, string> = { first: await one./*@a*/ask("a") };
      await one./*@b*/ask("b");
      await agent()./*@c*/ask(notes["fir" + "st"]);`,
      ["a -> b context exact", "a -> c data inexact"],
    ));
});

test("an ask that only some runs wait for may come before or after the next one", () =>
  checkEdges(
    "site",
    `const one = agent("one");
    const aside = future(async () => { await git.log(); await one./*@a*/ask(""); });
    if (args.wait) await aside;
    await one./*@b*/ask("");
    await aside;`,
    ["a -> b context inexact", "b -> a context inexact"],
  ));

test("a queued ask may reach its subagent after one that is written later", () => {
  const { lines } = analysed(`const one = agent("one");
    const queue: (() => void)[] = [];
    const next = () => queue.shift()?.();
    for (const _ of [1, 2]) queue.push(() => void one./*@a*/ask("").then(next));
    next();
    await one./*@b*/ask("");`);
  expect(lines("site", "edge")).toContain("b -> a context inexact");
});

describe("control-flow graph", () => {
  const check = (source: string, edges: string[]) => checkEdges("control", source, edges);

  test("next and branch", () =>
    check(`await git./*@a*/log(); if (args.x) await git./*@b*/log();`, [
      "entry -> a next",
      'a -> b branch via="args.x"',
      'a -> sink branch via="not args.x"',
      "b -> sink next",
    ]));

  test("loop, exit and jump", () =>
    check(`for (let i = 0; i < 3; i++) { if (await git./*@a*/diff()) break; await git./*@b*/log(); }`, [
      "entry -> a next",
      "a -> b branch",
      'b -> a loop via="i < 3"',
      "b -> sink exit",
      "a -> sink jump",
    ]));

  test("fork and join", () =>
    check(
      `const side = future(async () => { await git./*@a*/log(); });
      await git./*@b*/log(); await side; await git./*@c*/log();`,
      ["entry -> a fork", "entry -> b next", "a -> c join", "b -> c next", "c -> sink next"],
    ));

  test("an async helper awaited at once is no fork", () =>
    check(`const f = async () => { await git./*@a*/log(); }; await f(); await git./*@b*/log();`, [
      "entry -> a next",
      "a -> b next",
      "b -> sink next",
    ]));

  test("throw and may-throw", () =>
    check(
      `const f = async () => { await git./*@a*/log(); };
      try { await f(); } catch { await git./*@b*/log(); throw new Error("no"); }`,
      ["entry -> a next", "a -> b may-throw", "b -> abort throw", "a -> sink next"],
    ));

  test("phases in a loop", () =>
    checkEdges(
      "control",
      `do { phase("build"); await git.log(); phase("check"); await git.log(); } while (args.x);`,
      ["entry -> phase#1 next", "phase#1 -> phase#2 next", "phase#2 -> phase#1 loop", "phase#2 -> sink exit"],
      "phase-edge",
    ));

  test("a mark lists the phases still running", () => {
    const { graphs } = analysed(`phase("slow"); const slow = agent().ask("");
      phase("quick"); await git.log(); await slow;
      phase("last"); await git.log();`);
    const marks = graphs.control.nodes.filter(({ kind }) => kind === "mark");
    expect(marks.map(({ alongside }) => alongside)).toEqual([undefined, ["phase#1"], undefined]);
  });
});

describe("handoff graph", () => {
  test("types go forward, and a carry goes back", () =>
    checkEdges(
      "handoff",
      `interface Verdict { ok: boolean }
      const [writer, critic] = [/*@writer*/agent("writer"), /*@critic*/agent("critic")];
      let verdict: Verdict = { ok: false };
      for (let i = 0; i < 3; i++) verdict = await critic.ask<Verdict>(await writer.ask(JSON.stringify(verdict)));`,
      ['writer -> critic types="string"', 'critic -> writer types="Verdict" back'],
      "handoff",
    ));

  test.each([
    ["[1, 2, 3]", [false, false, false], 3],
    ["Array.from({ length: 9 })", [true], 1],
    ['(await files.glob("*"))', [true], 1],
  ])("a fan-out over %s", (collection, many, handoffs) => {
    const { handoff } = analysed(
      `await Promise.all(${collection}.map(async (x) => /*@b*/agent("b" + x).ask(await agent("a" + x).ask(""))));`,
    ).graphs;
    expect(handoff.participants.filter(({ lane }) => lane === "actor#1").map((each) => each.many)).toEqual(
      many,
    );
    expect(handoff.handoffs.filter(({ from }) => from.includes("actor"))).toHaveLength(handoffs);
  });
});

describe("formats", () => {
  const name = '"]\n<b>`x`</b> %%{init}%% #35; \u001b\u009b\u202e 评审';
  const { graphs } = analysed(
    `phase(${JSON.stringify(name)}); await agent(${JSON.stringify(name)}).ask("");`,
  );

  test.each(["site", "causal", "control", "handoff"] as const)("labels stay text in the %s view", (view) => {
    const labels = [...formatGraph(graphs, view, "mermaid").matchAll(/\["(.*)"\]$/gm)].map(
      ([, label]) => label,
    );
    expect(labels.some((label) => label.includes("评审"))).toBe(true);
    for (const label of labels) expect(label.replace(/#\d+;/g, "")).toMatch(/^[\p{L}\d ]*$/u);
    expect(formatGraph(graphs, view, "text").replaceAll("\n", "")).not.toMatch(/\p{C}/u);
    expect(JSON.parse(formatGraph(graphs, view, "json"))).toEqual({ ...graphs[view], coarse: false });
  });
});
