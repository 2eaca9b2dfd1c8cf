// Each case is a kind of thing that a graph once said, or could say, that is not so.
import { describe, expect, test } from "vitest";
import { scripts } from "../fixtures/scripts/assemble.mjs";
import { analysed, checkEdges } from "./marked";

describe("causal graph", () => {
  const check = (source: string, edges: string[]) => checkEdges("causal", source, edges);

  test("a result that is passed on keeps its edge beside any other path", () =>
    check(
      `const changed = await git./*@changed*/changedFiles();
      const paths = changed.length > 0 ? changed : await files./*@glob*/glob("*.md");
      const notes = await agent()./*@review*/ask(paths.join());
      if (notes) await agent()./*@edit*/ask(notes + changed.join());`,
      [
        "changed -> glob control",
        "changed -> review data always exact",
        "changed -> edit data",
        "glob -> review data",
        "review -> edit control",
        "review -> edit data",
      ],
    ));

  test.each([
    ["its length", `String(a.length)`],
    ["a comparison", `String(a === "yes")`],
    ["a test", `String(a.includes("x"))`],
    ["a choice", `a ? "this" : "that"`],
  ])("%s only chooses", (_name, prompt) =>
    check(`const a = await agent()./*@a*/ask(""); await agent()./*@b*/ask(${prompt});`, [
      "a -> b data always inexact chooses",
    ]),
  );

  test("a variable that is overwritten no longer passes the old result", () =>
    check(
      `let text = await agent()./*@a*/ask("");
      text = await agent()./*@b*/ask(text);
      await agent()./*@c*/ask(text);`,
      ["a -> b data", "b -> c data"],
    ));

  test.each([
    ["a break", `for (;;) { text = a; if (args.x) break; text = ""; }`],
    ["a throw", `try { text = a; JSON.parse(a); text = ""; } catch {}`],
    ["a finally", `out: { try { if (args.x) break out; } finally { text = a; } text = ""; }`],
    [
      "a case that falls through",
      `let held = ""; switch (args.x) { case 1: held = a; case 2: text = held; }`,
    ],
    ["a function", `const set = () => void (text = a); text = ""; set();`],
  ])("a write is still seen past %s", (_name, middle) =>
    check(`const a = await agent()./*@a*/ask(""); let text = ""; ${middle} await agent()./*@b*/ask(text);`, [
      "a -> b data",
    ]),
  );

  test("each loop keeps its own way round", () =>
    check(
      `for (let i = 0; i < 3; i++) {
        await agent()./*@pick*/ask("");
        for (let j = 0; j < 3; j++) {
          if ((await world./*@test*/run("make")).exitCode === 0) break;
          await agent()./*@fix*/ask("");
        }
      }`,
      ["pick -> test seq", "test -> fix control", "fix -> test carry", "fix -> pick carry"],
    ));

  test("what decides a helper's second call does not decide within its first", () =>
    check(
      `async function checks() {
        const lint = await world./*@lint*/run("lint");
        const test = await world./*@test*/run("test");
        return lint.exitCode + test.exitCode > 0;
      }
      if (await checks()) await checks();`,
      ["lint -> test seq", "test -> lint carry"],
    ));

  test("coming back to a phase is no next round", () =>
    checkEdges(
      "causal",
      `phase("A"); await git.log(); if (args.x) { phase("B"); await git.log(); } await world.run("make");`,
      ["phase#1 -> phase#2 seq", "phase#2 -> phase#1 seq"],
      "phase-edge",
    ));

  test("an order that only some paths keep says so", () =>
    check(
      `const p = agent()./*@a*/ask(""); if (args.x) await p;
      try { await agent()./*@b*/ask(""); } catch {}
      await agent()./*@c*/ask(""); await p;`,
      ["a -> b seq maybe doubtful", "b -> c seq always"],
    ));
});

describe("control-flow graph", () => {
  const check = (source: string, edges: string[]) =>
    expect(analysed(source).lines("control", "edge").sort()).toEqual(edges.sort());

  test("leaving a loop from its top is no next round", () =>
    check(`for (;;) { if (args.x) break; await git./*@a*/log(); } await git./*@b*/log();`, [
      'entry -> a branch via="not args.x"',
      'entry -> b jump via="args.x"',
      "a -> a loop",
      'a -> b jump via="args.x"',
      "b -> sink next",
    ]));

  test.each([
    `const p = git./*@a*/log(); await git./*@b*/log(); await p;`,
    `const p = git./*@a*/log().catch(() => []); await git./*@b*/log(); await p;`,
    `await Promise.all([git./*@a*/log(), git./*@b*/log()]);`,
  ])("steps side by side are a fork: %s", (source) =>
    check(`${source} await git./*@c*/log();`, [
      "entry -> a fork",
      "entry -> b next",
      "a -> c join",
      "b -> c next",
      "c -> sink next",
    ]),
  );

  test("an early return stays apart from the end of a later loop", () =>
    check(`await git./*@a*/log(); if (args.x) return; while (args.y) await git./*@b*/log();`, [
      "entry -> a next",
      'a -> sink jump via="args.x"',
      'a -> sink exit via="args.y"',
      'a -> b branch via="not args.x"',
      'b -> b loop via="args.y"',
      'b -> sink exit via="args.y"',
    ]));

  test("a future does not take the name of the loop before it", () =>
    expect(
      analysed(`do await git./*@a*/log(); while (args.x);
        const side = future(async () => { await git./*@b*/log(); }); await git.log(); await side;`).lines(
        "control",
        "edge",
      ),
    ).toContain("a -> b fork"));

  test.each([
    ["!args.x", "args.x"],
    ["!(args.x && args.y)", "args.x && args.y"],
    ["args.x === 1", "args.x !== 1"],
    ["args.x || args.y", "not (args.x || args.y)"],
  ])("the other side of %s", (condition, label) =>
    expect(analysed(`if (${condition}) await git.log();`).lines("control", "edge")).toContain(
      `entry -> sink branch via="${label}"`,
    ),
  );
});

describe("handoff graph", () => {
  function handoffs(source: string) {
    const { participants, handoffs } = analysed(source).graphs.handoff;
    const name = (id: string) => participants.find((each) => each.id === id)!.label.replace(/[:\s]*…/, "");
    return handoffs.map(({ from, to, kind, types, back }) =>
      [name(from), kind, ...types, name(to), back && "back"].filter(Boolean).join(" "),
    );
  }

  test("it crosses phases", () =>
    expect(handoffs(scripts["plan.dwf.ts"]).sort()).toEqual([
      "Critic result Verdict Planner back",
      "Critic result Verdict result",
      "Planner result Plan Critic",
      "Planner result Plan result",
    ]));

  test("an answer that is discarded is handed to nobody", () =>
    expect(handoffs(scripts["migrate.dwf.ts"]).filter((each) => each.startsWith("Author"))).toEqual([
      "Author edits worktree",
    ]));

  test("order alone is no handoff, and an answer that only decides says so", () =>
    expect(
      handoffs(`await agent("First").ask("");
        if (await agent("Judge").ask<boolean>("")) await agent("Last").ask("");`),
    ).toEqual(["Judge decision boolean Last"]));

  test("subagents that one helper makes are told apart by name", () =>
    expect(
      handoffs(
        `const hire = (role: string) => agent(role); await hire("Critic").ask(await hire("Planner").ask(""));`,
      ),
    ).toEqual(["Planner result string Critic"]));
});
