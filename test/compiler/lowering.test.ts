import vm from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../language-server/compiler";

function lowered(source: string) {
  const { check, runnable } = compile({ source, lower: true });
  expect(check.diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return runnable!;
}

/** Runs lowered code against a host that notes each call, and resolves it to its first argument. */
async function execute(source: string) {
  const calls: unknown[][] = [];
  const values = { args: { n: 1 }, run: { id: "dwfrun-1" } };
  const host = new Proxy(values, {
    get: (_, name: string) =>
      values[name] ??
      ((...args: unknown[]) => {
        calls.push([name, ...args]);
        return name === "createActor" || name === "model" ? args[0] : Promise.resolve(args[0]);
      }),
  });
  const body = vm.runInNewContext(`(async (__host) => {${lowered(source).code}})`, {}, "script");
  return { value: await body(host), calls };
}

test("each facade call reaches the host with its site", async () => {
  const { calls } = await execute(`
    phase("p"); log("l"); channel<number>("c");
    await agent("a", { model: model("m") }).ask<number>("q");
    await git.diff(undefined, "f");
    artifact.table("t", { columns: [] });
    report(1, "t");
    await askUser("why", { suggestions: ["x"] });
    await hole<1>("a", "prompt");`);
  expect(calls).toEqual([
    ["enterPhase", "p"],
    ["log", "l"],
    ["channel", "c"],
    ["model", "m"],
    ["createActor", "actor#1", "a", { model: "m" }],
    ["ask", "ask#1", "actor#1", "q"],
    ["worldRead", "world-read#1", "git-diff", [undefined, "f"]],
    ["artifact", "artifact#1", "table", ["t", { columns: [] }]],
    ["report", "report#1", 1, "t"],
    ["askUser", "question#1", "why", { suggestions: ["x"] }],
    ["hole", "hole#e40c292c", "a", "prompt"],
  ]);
});

test.each([
  ["shorthand properties", `return { args, id: run.id };`, { args: { n: 1 }, id: "dwfrun-1" }],
  [
    "shadowed names",
    `const args = 2; const f = (run: number, files = 4) => ({ args, run, files }); return f(3);`,
    { args: 2, run: 3, files: 4 },
  ],
  [
    "enums and classes",
    `const enum A { x = 4 } class B { constructor(readonly y = A.x) {} } return new B().y;`,
    4,
  ],
  [
    "a passed namespace",
    `const use = (from?: typeof files) => from?.read("a"); return [await use(files), use()];`,
    ["world-read#1", undefined],
  ],
  ["strict mode", `return (function (this: unknown) { return this; })();`, undefined],
  ["a last line that is a comment", `return 1; // end`, 1],
  ["a template over several lines", "if (args.n) {\n  return `a\n  b`;\n}", "a\n  b"],
])("%s", async (_name, source, value) => expect((await execute(source)).value).toEqual(value));

test("?. skips the arguments and the rest of the chain, and reads its receiver once", async () => {
  const { value, calls } = await execute(`
    const seen: string[] = [];
    const note = (text: string) => (seen.push(text), text);
    const seat = (filled: boolean) => (note("seat"), filled ? { who: agent() } : undefined);
    const self = "self", rest = "rest";
    const results = [];
    for (const filled of [false, true]) results.push(await seat(filled)?.who.ask(note(self + rest)).then(note));
    return { results, seen };`);
  expect(value).toEqual({ results: [undefined, "ask#1"], seen: ["seat", "seat", "selfrest", "ask#1"] });
  expect(calls.at(-1)).toEqual(["ask", "ask#1", "actor#1", "selfrest"]);
});

test("an error maps to the author's line, also inside a long statement", async () => {
  const source = `interface Unused {
      a: string;
    }
    const text = \`one\u2028
      two\`;
    await Promise.all(
      [1].map(async (n) =>
        agent().ask(
          text +
          (args.absent as string[]).join(),
        ),
      ),
    );`;
  const error = await execute(source).catch((thrown) => thrown);
  const line = Number(/script:(\d+)/.exec(error.stack)![1]);
  expect(lowered(source).sourceLines[line - 1]).toBe(10);
});

test("lowering is byte-stable, and only done for a clean script on request", () => {
  const source = `const a = agent(); return await a?.ask<{ n: 1 | 2 }>("x");`;
  const first = lowered(source);
  lowered(`const other = agent(); await other?.ask<2 | 1>("y");`);
  expect(lowered(source)).toEqual(first);
  expect(compile({ source }).runnable).toBeUndefined();
  expect(compile({ source: "return Date.now();", lower: true }).runnable).toBeUndefined();
});

// DWF_FUZZ_RUNS sets the number of damaged scripts.
test("a damaged script gives diagnostics or valid code, never an exception", () => {
  const source = `/* zcode-workflow\ndescription: d\nargs:\n  n: { type: number, default: 1 }\n*/
    interface R { /** @minimum 1 */ n: number; kids?: R[] }
    phase("a"); artifact.table("t", { columns: [{ field: "n" }], primary: true });
    const team = { lead: agent("lead", { model: model("m"), budget: { webSearch: 1 } }) };
    for (const path of await files.glob("*")) report(await team.lead?.ask<R>(\`see \${path}\`), "t");
    await world.run("git", ["log", String(args.n)]);
    return await hole<number>("h", "p", async () => (await Promise.all([askUser("q")])).length);`;
  const tokens = source.match(/\w+|[^]/g)!;
  const damage = fc.record({
    at: fc.nat(tokens.length),
    drop: fc.nat(6),
    insert: fc.constantFrom("", "", "...", ...tokens),
  });
  const survives = ({ at, drop, insert }) => {
    const damaged = tokens.toSpliced(at, drop, insert).join("");
    const { check, runnable } = compile({ source: damaged, lower: true });
    expect(
      check.diagnostics.filter(({ code }) => code === 9110),
      damaged,
    ).toEqual([]);
    expect(!!runnable, damaged).toBe(check.ok);
    if (runnable) new vm.Script(`(async () => {${runnable.code}})`);
  };
  fc.assert(fc.property(damage, survives), { seed: 1, numRuns: Number(process.env.DWF_FUZZ_RUNS ?? 150) });
}, 600_000);

test("askModel and stopRun are questions, and a graph is a dashboard", async () => {
  const source = `
    await askUser("first");
    agent("a", { model: await askModel("which") });
    artifact.graph("g", { key: "id", dependsOn: "needs", status: "state" });
    report({ id: 1 }, "g");
    await stopRun("stuck");`;
  const { sites, artifacts } = lowered(source);
  expect(sites.flatMap((site) => (site.kind === "question" ? [site.pick] : []))).toEqual([
    undefined,
    "model",
    "stop",
  ]);
  expect(artifacts).toEqual([{ id: "g", kind: "graph" }]);
  expect((await execute(source)).calls[1]).toEqual(["askUser", "question#2", "which"]);
});

test("a prompt of 1,400 joined lines is lowered", async () => {
  const { value } = await execute(`return String(args.n)${' +\n"x"'.repeat(1400)};`);
  expect(value).toBe("1" + "x".repeat(1400));
});

test("a long chain of + keeps its order, its arithmetic and its awaits", async () => {
  const { value, calls } = await execute(`
    const _a = "?";
    const prompt = async (n: number): Promise<string> =>
      n${" + 1".repeat(99)} + (n > 0 ? await prompt(n - 1) : await git.diff())${' +\n"x" + "!"'.repeat(2500)} + _a;
    return prompt(1);`);
  expect(value).toBe(`10099world-read#1${`${"x!".repeat(2500)}?`.repeat(2)}`);
  expect(calls).toHaveLength(1);
});
