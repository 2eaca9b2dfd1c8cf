import { describe, expect, test } from "vitest";
import { analysed, checkEdges } from "./marked";

const check = (source: string, edges: string[]) => checkEdges("causal", source, edges);
/** Each step as its id, and then all from its lane on. */
const stepsOf = (source: string) =>
  analysed(source)
    .lines("causal", "step")
    .map((line) => line.replace(/ .*@\d+:\d+/, ""));

describe("data", () => {
  test("an answer used in a later prompt", () =>
    check(
      `const plan = await agent()./*@plan*/ask("Plan");
      await agent()./*@other*/ask("List issues");
      await agent()./*@apply*/ask("Carry out " + plan);`,
      ["plan -> other seq always", "plan -> apply data always exact", "other -> apply seq always"],
    ));

  test.each([
    ["fields", `const both = { a: await a, b: await b }; const used = both.a;`],
    ["a tuple from a join", `const [used] = await Promise.all([a, b]);`],
    [
      "settled results",
      `const [r] = await Promise.allSettled([a, b]); const used = r.status === "fulfilled" ? r.value : "";`,
    ],
    ["a spread that is overridden", `const old = { x: await b }; const used = { ...old, x: await a }.x;`],
    [
      "map keys",
      `const m = new Map<string, string>(); m.set("a", await a); m.set("b", await b); const used = m.get("a")!;`,
    ],
    [
      "a shared helper",
      `const clip = (text: string) => text.slice(0, 9); log(clip(await b)); const used = clip(await a);`,
    ],
    [
      "instances",
      `class Note { constructor(readonly text: string) {} } new Note(await b); const used = new Note(await a).text;`,
    ],
    [
      "closures",
      `const hold = (x: string) => () => x; const [f] = [hold(await a), hold(await b)]; const used = f();`,
    ],
  ])("keeps %s apart", (_name, middle) =>
    check(
      `const a = agent()./*@a*/ask("a"), b = agent()./*@b*/ask("b");
      ${middle}
      await agent()./*@last*/ask(used);`,
      ["a -> last data", "b -> last seq"],
    ),
  );

  test("a variable set after a join does not link the steps that were joined", () =>
    check(
      `let notes = "";
      const work = [future(async () => { await git./*@log*/log(); return agent()./*@a*/ask(notes); }), future(async () => agent()./*@b*/ask(notes))];
      notes = (await Promise.all(work)).join();
      await agent()./*@c*/ask(notes);`,
      ["log -> a seq", "a -> c data", "b -> c data"],
    ));

  test("a variable set while a strand runs may reach it", () =>
    check(
      `let notes = "";
      const aside = future(async () => { await git./*@log*/log(); await agent()./*@a*/ask(notes); });
      notes = await agent()./*@b*/ask("");
      await aside;`,
      ["log -> a seq", "b -> a data"],
    ));

  test("a hand-made thenable", () =>
    check(
      `const answer = agent()./*@a*/ask("");
      await agent()./*@b*/ask(await { then: (done: (text: string) => void) => void answer.then(done) });`,
      ["a -> b data"],
    ));

  test("subagents kept in a subclass of Map", () =>
    expect(
      analysed(`class Team extends Map<string, Agent> {}
        const team = new Team(); team.set("a", agent());
        for (const [role, who] of team) await who.ask(role);`).actorsOfAsk,
    ).toEqual({ "ask#1": ["actor#1"] }));

  test("a value that an answer only chose is inexact", () =>
    check(
      `const kept: string[] = [];
      if (await agent()./*@judge*/ask<boolean>("Keep?")) kept.push("it");
      await agent()./*@use*/ask(kept.join());`,
      ["judge -> use data always inexact"],
    ));

  test("a later write does not reach an earlier read", () =>
    check(
      `let text = "first";
      await agent()./*@early*/ask(text);
      text = await agent()./*@late*/ask("again");`,
      ["early -> late seq"],
    ));

  test("a channel feeds a reader that was started first", () =>
    check(
      `const found = channel<string>();
      const reader = future(async () => { for await (const item of found) await agent()./*@read*/ask(item); });
      found.send(await agent()./*@find*/ask("find"));
      found.close();
      await reader;`,
      ["find -> read data maybe inexact"],
    ));
});

describe("control", () => {
  test("exclusive branches are not ordered", () =>
    check(
      `const isBug = await agent()./*@triage*/ask<boolean>("Bug?");
      if (isBug) await agent()./*@fix*/ask("fix");
      else await agent()./*@reply*/ask("reply");
      await agent()./*@close*/ask("close");`,
      [
        "triage -> fix control maybe",
        "triage -> reply control maybe",
        "fix -> close seq maybe",
        "reply -> close seq maybe",
      ],
    ));

  test("nor are the arms of a switch, but for one that falls through", () =>
    check(
      `switch (Number(args.kind)) {
        case 1: await agent()./*@one*/ask("1");
        case 2: await agent()./*@two*/ask("2"); break;
        default: await agent()./*@rest*/ask("3");
      }`,
      ["one -> two seq maybe"],
    ));

  test("nor a branch that returns and what follows it", () =>
    check(
      `const test = await world./*@test*/run("npm", ["test"]);
      if (test.exitCode === 0) return await agent()./*@praise*/ask("praise");
      await agent()./*@fix*/ask("fix");
      await agent()./*@tell*/ask("tell");`,
      ["test -> praise control maybe", "test -> fix control maybe", "fix -> tell seq maybe"],
    ));

  test("an answer that picks a function from a table controls its steps", () => {
    const source = `
      const kind = await agent()./*@triage*/ask<"bug" | "idea">("");
      const handlers = { bug: () => agent()./*@fix*/ask(""), idea: () => agent()./*@plan*/ask("") };
      await handlers[kind]();`;
    checkEdges("causal", source, ["triage -> fix control", "triage -> plan control"]);
  });

  test("a handler depends on the step that failed", () =>
    check(`try { await git./*@diff*/diff(); } catch { await files./*@glob*/glob("*"); }`, [
      "diff -> glob control maybe",
    ]));
});

describe("fifo and seq", () => {
  test("one subagent's asks queue", () =>
    check(
      `const one = agent("one");
      await Promise.all([one./*@a*/ask("a"), one./*@b*/ask("b"), agent()./*@c*/ask("c")]);`,
      ["a -> b fifo always"],
    ));

  test("two subagents from one helper do not", () =>
    check(
      `const hire = (n: number) => agent("w" + n);
      await Promise.all([hire(1)./*@a*/ask("a"), hire(2)./*@b*/ask("b")]);`,
      [],
    ));

  test("an ask orders only what follows its await", () =>
    check(
      `const slow = agent()./*@slow*/ask("slow");
      await agent()./*@quick*/ask("quick");
      await agent()./*@next*/ask("next");
      await slow;
      await agent()./*@last*/ask("last");`,
      ["quick -> next seq always", "slow -> last seq always", "next -> last seq always"],
    ));

  test("a channel's reader follows what the sender waited for", () =>
    check(
      `const ready = channel<number>();
      const reader = future(async () => { for await (const _ of ready) await agent()./*@read*/ask(""); });
      await agent()./*@write*/ask(""); ready.send(1); ready.close();
      await reader;`,
      ["write -> read seq maybe"],
    ));

  test("an await in a branch orders only maybe", () =>
    check(
      `const p = agent()./*@a*/ask("a"); if (args.wait) await p; await agent()./*@b*/ask("b"); await p;`,
      ["a -> b seq maybe"],
    ));

  test("async functions run side by side", () =>
    check(
      `const left = (async () => { await agent()./*@l1*/ask(""); await agent()./*@l2*/ask(""); })();
      const right = future(async () => { await agent()./*@r*/ask(""); });
      await left; await right;
      await agent()./*@end*/ask("");`,
      ["l1 -> l2 seq", "l2 -> end seq", "r -> end seq"],
    ));

  test.each(["race", "any"])("Promise.%s is not a full join", (join) =>
    check(
      `const winner = await Promise.${join}([agent()./*@a*/ask("a"), agent()./*@b*/ask("b")]);
      await Promise.all([agent()./*@unrelated*/ask("c"), agent()./*@use*/ask(winner)]);`,
      ["a -> use data maybe exact", "b -> use data maybe exact"],
    ),
  );

  test("a scheduler that races its pool until it is empty does join it", () =>
    check(
      `const running = new Set<PromiseLike<unknown>>();
      for (const name of await files./*@list*/glob("*")) {
        const job: PromiseLike<unknown> = agent()./*@work*/ask(name).then(() => running.delete(job));
        running.add(job);
      }
      while (running.size > 0) await Promise.race(running);
      await agent()./*@end*/ask("end");`,
      ["list -> work data", "work -> end seq maybe"],
    ));

  test("a retry helper ties no two of its users together", () =>
    check(
      `async function retry<T>(task: () => Node<T>): Promise<T> {
        for (let attempt = 1; ; attempt++) {
          try { return await task(); } catch (error) { if (attempt === 3) throw error; }
        }
      }
      const [a] = await Promise.all([retry(() => agent()./*@a*/ask("a")), retry(() => agent()./*@b*/ask("b"))]);
      await retry(() => agent()./*@c*/ask(a));`,
      ["a -> c data", "b -> c seq"],
    ));
});

describe("limiters", () => {
  const uses = `
    phase("one");
    const first = await Promise.all([1, 2].map(() => limit(() => agent(undefined, { readOnly: true })./*@a*/ask(""))));
    phase("two");
    await Promise.all([limit(() => agent("b", { readOnly: true })./*@b*/ask(first.join())), limit(() => agent("c", { readOnly: true })./*@c*/ask(""))]);`;

  test.each([
    [
      "a queue of closures",
      `const queue: (() => void)[] = [];
      const next = () => { if (active < 2 && queue.length > 0) { active++; queue.shift()!(); } };
      const limit = <T,>(task: () => Node<T>) => new Promise<T>((resolve) => {
        queue.push(() => void task().then((value) => { resolve(value); active--; next(); }));
        next();
      });`,
    ],
    [
      "a queue of records",
      `const queue: { task: () => Node<string>; resolve: (text: string) => void }[] = [];
      function pump() {
        while (active < 2 && queue.length > 0) {
          const job = queue.shift()!;
          active++;
          job.task().then((text) => { job.resolve(text); active--; pump(); });
        }
      }
      const limit = (task: () => Node<string>) => new Promise<string>((resolve) => { queue.push({ task, resolve }); pump(); });`,
    ],
    [
      "a semaphore",
      `const waiters: (() => void)[] = [];
      async function limit<T>(task: () => Node<T>) {
        if (active++ >= 2) await new Promise<void>((wake) => waiters.push(wake));
        try { return await task(); } finally { active--; waiters.shift()?.(); }
      }`,
    ],
  ])("%s leaves each task in its own phase", (_name, limiter) => {
    const { graphs, named, warnings, lines } = analysed(`let active = 0; ${limiter} ${uses}`);
    expect(graphs.causal.steps.map((step) => [named(step.id), step.phase, step.repeat])).toEqual([
      ["a", "phase#1", "stack"],
      ["b", "phase#2", undefined],
      ["c", "phase#2", undefined],
    ]);
    expect(
      lines("causal", "edge")
        .filter((edge) => / (seq|fifo) |^a /.test(edge))
        .map((edge) => edge.slice(0, 11).trim()),
    ).toEqual(["a -> b data", "a -> c seq"]);
    expect(warnings).toEqual([]);
  });

  test("one task handed to a helper twice is drawn twice", () =>
    expect(
      stepsOf(`const task = () => git./*@log*/log(); const attempt = (f: typeof task) => f();
        phase("one"); await attempt(task); phase("two"); await attempt(task);`),
    ).toHaveLength(2));
});

describe("carry", () => {
  test("an answer used in the next round", () =>
    check(
      `let plan = await agent()./*@draft*/ask("draft");
      for (let round = 0; round < 3; round++) {
        const notes = await agent()./*@review*/ask(plan);
        plan = await agent()./*@revise*/ask(notes);
      }`,
      [
        "draft -> review data always exact",
        "review -> revise data always exact",
        "revise -> review carry maybe exact",
      ],
    ));

  test("what follows a loop follows the steps below its exit too", () => {
    const source = `
      let plan = "";
      while (true) {
        if (await agent()./*@judge*/ask<boolean>("")) break;
        plan = await agent()./*@revise*/ask("");
      }
      await agent()./*@apply*/ask(plan);`;
    checkEdges("causal", source, [
      "judge -> revise control",
      "revise -> judge carry",
      "revise -> apply data maybe",
    ]);
  });

  test("a round's last step leads to the next one's first", () =>
    check(
      `while ((await world./*@test*/run("npm", ["test"])).exitCode !== 0) await agent()./*@fix*/ask("fix");`,
      ["test -> fix control", "fix -> test carry"],
    ));

  test("a helper called before and after a step", () =>
    check(
      `const build = () => world./*@build*/run("make");
      await build(); await agent()./*@edit*/ask("edit"); await build();`,
      ["build -> edit seq", "edit -> build carry"],
    ));

  test("recursion", () =>
    check(
      `async function refine(text: string, left: number): Promise<string> {
        return left === 0 ? text : refine(await agent()./*@refine*/ask(text), left - 1);
      }
      await refine("draft", 3);`,
      ["refine -> refine carry maybe exact"],
    ));
});

describe("steps", () => {
  const ask = `agent()./*@a*/ask("")`;
  test.each([
    [`await ${ask};`, "seq#1 always"],
    [`if (!args.x) throw new Error("x is missing"); await ${ask};`, "seq#1 always"],
    [`if (!args.x) return; await ${ask};`, "seq#1 maybe"],
    [`try { await git.diff(); await ${ask}; } catch {}`, "seq#1 maybe"],
    [`try { if (args.x) return; } finally { await ${ask}; }`, "seq#1 always"],
    [
      `await future(async () => { await git.diff(); await ${ask}; }).finally(() => {}).catch(() => {});`,
      "seq#1 maybe",
    ],
    [`await Promise.allSettled([future(async () => { await git.diff(); await ${ask}; })]);`, "seq#1 maybe"],
    [`await Promise.allSettled([future(async () => { await ${ask}; await git.diff(); })]);`, "seq#1 always"],
    [`while (args.x) if (args.y) { await ${ask}; break; }`, "branch#1 maybe"],
    [
      `await [1, 2].reduce(async (last) => { await last; await ${ask}; }, Promise.resolve());`,
      "fanout#1 maybe serial",
    ],
    [
      `await [1, 2].reduce(async (last) => { await ${ask}; await last; }, Promise.resolve());`,
      "fanout#1 always stack",
    ],
    [`args.x && (await ${ask});`, "branch#1 maybe"],
    [`const MAX = 3; for (let i = 1; i <= MAX; i++) await ${ask};`, "loop#1 always serial"],
    [`for (let i = 0; i < Number(args.n); i++) await ${ask};`, "loop#1 maybe serial"],
    [`for (const _ of await files.glob("*")) await ${ask};`, "fanout#1 maybe serial"],
    [`await Promise.all([1, 2].map(() => ${ask}));`, "fanout#1 always stack"],
    [`const xs = [1, 2]; xs.pop(); await Promise.all(xs.map(() => ${ask}));`, "fanout#1 maybe stack"],
    [`const all = []; while (args.x) all.push(${ask}); await Promise.all(all);`, "loop#1 maybe stack"],
    [`const f = () => ${ask}; await f(); await f();`, "seq#1 always serial"],
    [`const f = () => ${ask}; await Promise.all([f(), f()]);`, "seq#1 always stack"],
    [
      `let tail: Promise<unknown> = Promise.resolve(); for (const _ of [1, 2]) tail = tail.then(() => ${ask}); await tail;`,
      "fanout#1 maybe serial",
    ],
    [
      `let open!: () => void; const r = new Promise<void>((done) => (open = done)).then(async () => { await agent()./*@a*/ask(""); }); try { await git.diff(); open(); await r; } catch {}`,
      "seq#1 maybe",
    ],
    [
      `await Promise.race([git.diff(), future(async () => { await future(async () => { await git.log(); }).then(async () => { await agent()./*@a*/ask(""); }); })]);`,
      "seq#1 maybe",
    ],
    [
      `const p = future(async () => { await git.diff(); await agent()./*@a*/ask(""); }); if (args.x) await p;`,
      "seq#1 maybe",
    ],
    [
      `const p = future(async () => { await git.diff(); await agent()./*@a*/ask(""); }); await (args.x ? p : undefined);`,
      "seq#1 maybe",
    ],
    [
      `const p = future(async () => { await git.diff(); await agent()./*@a*/ask(""); }); await Promise.all([p].filter(() => args.x));`,
      "seq#1 maybe",
    ],
    [
      `const p = future(async () => { await git.diff(); await agent()./*@a*/ask(""); }); if (args.x) await p; else await p;`,
      "seq#1 always",
    ],
    [`void future(async () => { await agent()./*@a*/ask(""); });`, "seq#1 always"],
    [`try { JSON.parse(String(args.x)); await agent()./*@a*/ask(""); } catch {}`, "seq#1 maybe"],
    [
      `const need = (x: unknown) => { if (!x) throw new Error(); }; try { need(args.x); await agent()./*@a*/ask(""); } catch {}`,
      "seq#1 maybe",
    ],
    [`try { await artifact.file("a", "a.md"); await agent()./*@a*/ask(""); } catch {}`, "seq#1 maybe"],
    [
      `const p = git.diff(); try { await p; } catch {} try { await p; await agent()./*@a*/ask(""); } catch {}`,
      "seq#1 maybe",
    ],
    [`try { await agent()./*@a*/ask(""); } catch {}`, "seq#1 always"],
    [`try { try { await git.diff(); } finally { await agent()./*@a*/ask(""); } } catch {}`, "seq#1 always"],
    [`let f: () => unknown = String; if (args.x) f = () => ${ask}; await f();`, "seq#1 maybe"],
  ])("%s", (source, expected) => {
    expect(stepsOf(source).find((step) => step.startsWith("a "))).toBe(
      `a lane=actor#1 phase=unphased region=${expected}`,
    );
  });

  test("a helper is copied for each phase and subagent that uses it", () => {
    const source = `const put = (who: Agent) => who./*@put*/ask("");
      const [a, b] = [/*@a*/agent("a"), /*@b*/agent("b")];
      phase("one"); await put(a);
      phase("two"); await put(args.x ? a : b);`;
    expect(stepsOf(source)).toEqual([
      "put~a~phase#1 lane=a phase=phase#1 region=seq#1 always",
      "put~a~phase#2 lane=a phase=phase#2 region=seq#1 maybe",
      "put~b~phase#2 lane=b phase=phase#2 region=seq#1 maybe",
    ]);
    expect(analysed(source).actorsOfAsk).toEqual({ "ask#1": ["actor#1", "actor#2"] });
  });

  test("an awaited ask comes first whichever subagent takes it", () => {
    const source = `const [a, b] = [/*@a*/agent("a"), /*@b*/agent("b")];
      await (args.x ? a : b)./*@either*/ask("");
      await a./*@next*/ask("");`;
    check(source, ["either~a -> next fifo maybe", "either~b -> next seq maybe"]);
    const many = `const all = [agent(), agent(), agent(), agent(), agent()], last = agent();
      await [...all, last][Number(args.n)]./*@any*/ask("");
      await last./*@next*/ask("");`;
    check(many, ["any -> next seq always"]);
  });

  test("more than four possible subagents share the unknown lane", () => {
    const source = `await [agent(), agent(), agent(), agent(), agent()][Number(args.n)]./*@a*/ask("");`;
    expect(stepsOf(source)).toEqual(["a lane=unknown phase=unphased region=seq#1 always"]);
    expect(analysed(source).actorsOfAsk["ask#1"]).toHaveLength(5);
  });

  test("a name is followed through constants and helpers", () => {
    const { causal } = analysed(`const TEAM = "Red";
      const hire = (role: string) => agent(\`\${TEAM} \${role}\`);
      await hire("planner").ask("");
      await hire("critic " + args.n).ask("");`).graphs;
    expect(causal.steps.map((step) => [step.label, step.labelHead])).toEqual([
      ["Red planner", undefined],
      ["ask", "Red critic "],
    ]);
    expect(causal.lanes).toEqual([{ id: "actor#1", label: "Red planner, Red critic …" }]);
  });

  test("a phase ends with its block", () => {
    const steps = stepsOf(
      `phase("outer"); { phase("inner"); await git./*@a*/log(); } await git./*@b*/log();`,
    );
    expect(steps.map((step) => step.split(" ")[2])).toEqual(["phase=phase#2", "phase=phase#1"]);
  });

  test("holes are phases, and a question is a step for the user", () => {
    const { graphs } = analysed(`const wish = await askUser("What?");
      await hole<string>("open", wish);
      await hole<string>("filled", async () => await agent("x").ask(""));`);
    const names = new Map(graphs.causal.phases.map(({ id, name }) => [id, name]));
    expect(
      graphs.causal.steps.map((step) => [
        step.kind,
        step.label,
        step.lane.split("/").at(-1),
        names.get(step.phase),
      ]),
    ).toEqual([
      ["hole", "ask the user", "main", "Unphased"],
      ["hole", "open", "main", "open"],
      ["ask", "x", "actor#1", "filled"],
    ]);
  });

  test("a local named like its function does not hide the function", () =>
    expect(
      stepsOf(`async function plan() { const plan = await ${ask}; return plan; } await plan();`),
    ).toHaveLength(1));

  test("the sink lists what reaches the result", () =>
    expect(
      analysed(`const a = await ${ask}; await git.log(); return { a };`).lines("causal", "sink"),
    ).toEqual(["a"]));
});

test("an edge from a helper's step is not always, if only a conditional call of it comes first", () => {
  checkEdges(
    "causal",
    `const help = () => agent()./*@help*/ask("Help");
    if (args.first) await help();
    await agent()./*@main*/ask("Work");
    await help();`,
    ["help -> main seq maybe", "main -> help carry maybe"],
  );
});
