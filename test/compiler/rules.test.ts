import { describe, expect, test } from "vitest";
import { compile } from "../../language-server/compiler";
import { applyEdits, checkMarked, checkOf } from "./marked";

const cases: Record<string, string[]> = {
  "facade functions are called directly": [
    `const { «9001 read» } = files; await read("a");`,
    `let read; ({ «9001 read» } = files); await read("a");`,
    `const hire = «9001 agent»; await hire().ask("x");`,
    `["a"].forEach(«9001 log»);`,
    `await files[«9001 "read"»]("a");`,
    `for (const op of ["glob", "read"] as const) await files[«9001 op»]("a");`,
    `const a = agent(), key = "ask"; await a[«9001 key»]("x"); const { [«9001 key»]: put } = a;`,
    `const team = { a: agent() }, key = "a"; await team[key].ask("x");`,
    `const a = agent(); await a.«9001 ask».call(a, "x");`,
    `return Object.keys({ «9001 phase» });`,
    `globalThis.«9001 log»("x");`,
    `const «9001 __host» = 1;`,
    `return {} instanceof Object ? «9001 ModelRef».name : "";`,
    `await (files.read)("a"); await git.log(); log("x");`,
    `const source = files; await source.read("a");`,
    `type Hire = typeof agent; const a: ReturnType<Hire> = agent(); await a.ask("x");`,
  ],
  "facade values keep their types": [
    `const a = «9001 agent()» as any;`,
    `const a: unknown = «9001 agent()»;`,
    `const f: { read(path: string): Promise<string> } = «9001 files»;`,
    `const put = (who: { ask(q: string): PromiseLike<string> }) => who.ask("x"); await put(«9001 agent()»);`,
    `const team = { lead: agent() }; const loose: Record<string, any> = «9001 team»;`,
    `const all: object[] = «9001 [agent()]»;`,
    `function hire(): unknown { return «9001 agent()»; }`,
    `const team = [agent()]; team.forEach(«9001 (who: any) => who.ask("x")»);`,
    `const made = Promise.resolve(agent()); const loose: PromiseLike<any> = «9001 made»;`,
    `const team = [agent()]; const loose: Iterable<any> = «9001 team»;`,
    `const logged = (who: Agent): Agent => ({ «9001 ask»: <T,>(q: string) => who.ask<T>(q) });`,
    `const who = agent(); await { ...«9001 who», role: "critic" }.ask("x");`,
    `const { «9001 ...copy» } = agent(); await copy.ask("x");`,
    `let copy: Agent; ({ ...«9001 copy» } = agent());`,
    `const tag = <T extends Agent>(who: T) => ({ ...«9001 who» }); await tag(agent()).ask("x");`,
    `await Object.assign(«9001 agent()», { role: "critic" }).ask("x");`,
    `await Object.assign({}, «9001 agent()»).ask("x");`,
    `await new Proxy(«9001 agent()», {}).ask("x");`,
    `const seat = { who: agent(), n: 1 }; const { n, ...rest } = { ...seat }; await rest.who.ask(String(n));`,
    `const own = { ask: (q: string) => agent().ask(q) }; await own.ask("x");`,
    `let box: {} = 1; const a = agent(); box = «9001 a»;`,
    `const make: () => any = «9001 () => agent()»;`,
    `const pool = new Map<string, unknown>(); pool.set("a", «9001 agent()»);`,
    `const seats = [{ who: agent() }]; const loose: readonly { who: unknown }[] = «9001 seats»;`,
    `const seats = [{ name: "a", who: agent() }]; const some: { name: string }[] = seats, all: Iterable<{ name: string }> = seats;`,
    `const put = (who: Agent, q: string) => who.ask(q); await put(agent("a"), "x");`,
    `const pool = new Map<string, Agent>([["a", agent()]]); await pool.get("a")?.ask("x");`,
    `const team: Record<string, Agent> = { a: agent() }; log(Object.keys(team).join()); await Object.values(team)[0].ask("x");`,
    `let late; late = agent(); await late.ask("x"); const all = []; all.push(agent()); await all[0].ask("x");`,
    `let a, b, who; [a, b] = [agent(), agent()]; ({ who } = { who: a }); await who.ask("x");`,
    `const [hired] = await Promise.allSettled([future(async () => agent())]); log((hired as PromiseRejectedResult).reason);`,
    `const some = [agent()].pop(); const loose: unknown = «9001 some»; log(Object.getOwnPropertyNames({ some }).join());`,
    `const seat = [{ who: agent() }].pop(); «9001 seat» as { who: { ask(q: string): any; n: 1 } } | undefined;`,
    `let a: Agent | null = null; a ??= agent(); await a.ask("x");`,
    `const jobs = channel<{ who: Agent }>(); jobs.send({ who: agent() }); jobs.close();`,
    `const seats = [{ name: "a", who: agent() }]; const label = (seat: { name: string }) => seat.name; seats.map(label); label(seats[0]);`,
    `const seats = [{ who: agent() }]; await seats.filter((seat) => seat.who).find((seat) => seat.who)?.who.ask("x");`,
    `const all = await Promise.all([1].map(async () => ({ who: agent() }))); await all[0].who.ask("x");`,
    `const team = Object.freeze(Object.fromEntries(["a"].map((n) => [n, agent(n)]))); for (const [, who] of Object.entries(team)) await who.ask("x");`,
    `const team = new Map(["a"].map((n) => [n, agent(n)] as const)); [...team.values()].includes(await Promise.resolve(agent()));`,
    `class Pool { free: Agent[] = []; add(...all: Agent[]) { this.free.push(...all); } } new Pool().add(agent(), ...[agent()]);`,
    `async function hire(): Promise<Agent> { return agent(); } const later = async (): Promise<Agent | undefined> => hire();`,
    `const seats = ["a"].reduce((all, n) => ({ ...all, [n]: agent(n) }), {} as Record<string, Agent>); Object.assign(seats, { b: agent() });`,
    `const each = async <T,>(items: T[], f: (item: T) => PromiseLike<unknown>) => Promise.all(items.map(f)); await each([agent()], (who) => who.ask("x"));`,
    `interface Seat { who: Agent; next?: Seat } const seat = { who: agent(), n: 1 }; const first: Seat = seat; const [a, b] = [first, seat]; const { who } = a;`,
    `const same = <T,>(value: T) => value; await same(agent()).ask("x");`,
    `const pending: PromiseLike<unknown> = agent().ask("x"); const loose: any = await pending;`,
    `const team: readonly Agent[] = [agent(), agent()] as const; const some: Iterable<Agent> = team; new Set(team);`,
  ],
  "a script's own names shadow the facade": [
    `const files = await git.changedFiles(); const run = 1, args = 2; return files.length + run + args;`,
    `const step = (phase: (n: number) => void) => phase(1); function log(n: number) { return n; } log(1);`,
    `interface Agent { id: number } interface Node { next?: Node } const a: Agent = { id: 1 }; const askUser = a;`,
    `const Date = { now: () => 1 }; return Date.now();`,
  ],
  "answers and reports are JSON": [
    ...[
      "Date",
      "any",
      "never",
      "undefined",
      "bigint",
      "symbol",
      "() => void",
      "Promise<string>",
      "RegExp",
      "Error",
    ]
      .concat(
        "Map<string, string>",
        "Set<string>",
        "Uint8Array",
        "ArrayBuffer",
        "string | undefined",
        "Agent",
      )
      .map((type) => `await agent().ask<«9002 { value: ${type} }»>("x");`),
    `class Point { x = 1 } await agent().ask<«9002 Point[]»>("x");`,
    `type D = 0|1|2|3|4|5|6|7|8|9; await agent().ask<«9002 \`\${D}\${D}\${D}\`»>("x");`,
    `const typed = <T,>(who: Agent) => who.ask<«9002 T»>("x"); await typed<number>(agent());`,
    `interface Grow<T> { next?: Grow<T[]>; value: T } await agent().ask<«9002 Grow<string>»>("x");`,
    `report(«9002 new Map<string, number>()»); report(«9002 JSON.parse("1")»);`,
    `report({ none: [], either: [{ a: 1 }, { b: 2 }] }); const show = <T,>(item: T) => report(item); report(args);`,
  ],
  "commands, phases and artifacts are literal": [
    `const tool = "npm"; await world.run(«9003 tool», []); await world.run(«9003 ""»);`,
    "await world.run(`git`, [String(args.verb)]);",
    `phase(«9004 "step " + args.n»); phase(«9004 " "»); const go = () => «9004 phase("a")»;`,
    `phase("a"); for (const n of [1]) { phase("a"); }`,
    `await artifact.markdown(«9007 String(args.id)», ""); await artifact.markdown(«9007 "a b"», "");`,
    `await artifact.markdown("a", ""); await artifact.file(«9007 "a"», "x");`,
    `await artifact.markdown("a", ""); report(1, «9007 "a"»); report(1, «9007 String(args.id)»);`,
    `const show = () => report(1, "t"); artifact.table("t", { columns: [{ field: "a" }] }); show();`,
    `await artifact.markdown("a", "", { primary: true }); await artifact.file("b", "x", { «9009 primary: true» });`,
    `await artifact.markdown("a", "", { primary: true }); await artifact.markdown("a", "", { primary: true });`,
  ],
  "dashboards are declared once": [
    ...["for (const n of [1]) #;", "if (args.x) #;", "const f = () => #;", "args.x ? # : log('');"]
      .concat("switch (args.x) { case 1: #; }", "const o = { m() { #; } };")
      .map((shape) => shape.replace("#", `«9008 artifact.metrics»("m", { metrics: [{ field: "a" }] })`)),
    ...["function f() { #; }", "try { #; } catch {}", `await hole<void>("h", async () => { #; });`].map(
      (shape) => shape.replace("#", `artifact.metrics("m", { metrics: [{ field: "a" }] })`),
    ),
  ],
  "names are unique": [
    `if (args.x) agent("a"); else agent(«9005 "a"»);`,
    `agent("a"); ["x"].map(() => agent(«9006 "a"»)); for (const n of [1]) agent(«9006 "b"», "persona");`,
    `let fixer: Agent | undefined; for (const n of ["a"]) { fixer ??= agent("fixer"); await fixer.ask(n); }`,
    `for (const n of ["a"]) { let fixer: Agent | undefined; fixer ??= agent(«9006 "fixer"»); await fixer.ask(n); }`,
    `Array.from({ length: 2 }, () => agent(«9006 "a"», { system: "s" }));`,
    `agent(""); agent(""); for (const a of [agent("a")]) {} while (args.x) agent("b"); function f() { agent("c"); }`,
    `const persona = { system: "s" }; agent("a", persona); agent("a", persona);`,
    `for (const system of ["s"]) { agent("a", { system }); agent("a", { system: system + "." }); }`,
    `agent("a"); agent(«9005 "a"», { system: "s", model: model("m"), budget: { webSearch: 1 } });`,
    `const own = { map: (f: () => void) => f() }; own.map(() => agent("a"));`,
  ],
  "personas are known before the run": [
    `agent("a", { model: «9010 String(args.model)» }); model(«9010 String(args.model)»); model(«9010 ""»);`,
    `const p: AgentPersona = { model: «9010 String(args.model)» }; const hire = (q: AgentPersona) => agent("a", q); hire(p);`,
    `const hire = (p: { model: string }) => agent("a", «9010 p»);`,
    `agent("a", { budget: { webSearch: «9013 1025» } }); agent("b", { budget: { webSearch: «9013 Number(args.n)» } });`,
    `const webSearch = 2; for (const model of ["a", "b"] as const) agent(model, { model, budget: { webSearch } });`,
    `const model = String(args.model); agent("a", { «9010 model» });`,
    `const p: AgentPersona = {}; p.model = «9010 String(args.model)»; p.budget = { webSearch: «9013 -1» }; agent("a", p);`,
    `const p = { model: "a" }, car = { model: "a" }; p.model = «9010 String(args.model)»; car.model += "b"; agent("a", p);`,
    `const p: AgentPersona = { model: "m" }; agent("a", { model: p.model, budget: p.budget });`,
    `const N = 3; agent("a", { budget: { webSearch: args.x ? N : 0 } });`,
    `agent("a", { system: "s", «9108 tools»: ["Read"] });`,
  ],
  "holes can be filled later": [
    `await «9012 hole»("a"); const later = «9012 hole»<number>("b");`,
    `await hole<1>(«9012 String(args.x)»); await hole<1>(«9012 " "»); await hole<1>(«9012 "${"x".repeat(129)}"»);`,
    `phase("p"); await hole<1>(«9012 "p"»); await hole<1>("a"); await hole<1>(«9012 " a "»);`,
    `await hole<1>("costarring"); await hole<1>(«9012 "liquid"»);`,
    `[1].map(async () => await «9012 hole»<1>("a"));`,
    `const body = async () => 1; await hole<number>("a", «9012 body»);`,
    `await hole<number>("a", async () => «9012 later»); const later = 1;`,
    `const early = 1; for (const n of [1]) await hole<number>("a", "p", async () => { const own = f(); return own + n + early; }); function f() { return 1; }`,
  ],
  "there is no clock or chance": [
    `«9014 Date.now»(); «9014 Math.random»(); «9014 new Date()»; «9014 Date()»; const { «9014 random» } = Math;`,
    `const D = Date; «9014 new D»; «9014 new Intl.DateTimeFormat().format()»; Date[«9014 "now"»]();`,
    `return [new Date(0).toISOString(), Date.parse("2020-01-01"), Date.UTC(2020, 1)];`,
  ],
  "unused expressions": [
    `const prompt = "one " +\n  "two "\n  «9106 "three"»;`,
    `let n = 1; «9106 n === 2»; n = 2; n && log("x"); void n; n++;`,
  ],
  "TypeScript's errors are explained": [
    `«1184 export» const a = 1; «1184 declare» interface B {}`,
    `// @ts-ignore\nawait world.«2554 run»(); «2554 phase»(); «2554 report»(); artifact.«2554 table»();`,
    `«1232 import» fs from "node:fs";`,
    `await «1232 import»("node:fs");`,
    `log("a");\n«1128 }»\nlog("b");`,
    `«1128 }»); (async function () {`,
    `if (args.x) {\n  log("a")«1005 ;»\n`,
    `const n: number = 1; «2584 console».log(n); agent().ask("x").«2339 catch»(() => 1);`,
    `const names = await files.glob("*"); return names[0].length;`,
    ``,
  ],
};

describe.each(Object.entries(cases))("%s", (_rule, scripts) => {
  test.each(scripts)("%s", (script) => void checkMarked(script));
});

test("a snippet has the world, but no subagents", () => {
  checkMarked(`log(run.id); await files.glob("*"); «2304 agent»(); «2304 phase»("a");`, "snippet");
});

test("a repeated name with a computed persona is a warning", () => {
  const source = `for (const system of ["s", "t"]) await agent("a", { system }).ask("x");`;
  expect(compile({ source }).check.diagnostics).toMatchObject([{ code: 9104, severity: "warning" }]);
});

test("a model assigned to a persona is listed", () => {
  const { models } = checkMarked(
    `const p: AgentPersona = {}; if (args.hard) p.model = "big"; agent("a", p);`,
  );
  expect(models).toEqual(["big"]);
});

test("messages say what to write instead", () => {
  const messageOf = (source: string) => checkOf(source).diagnostics[0].message;
  expect(messageOf(`await agent().ask<{ items: { at: Date }[] }>("x");`)).toMatch(
    /items\[\]\.at is of type Date.*string/,
  );
  expect(messageOf(`export const a = 1;`)).toContain("top-level `return`");
  expect(messageOf(`import a from "a";`)).toContain("cannot import");
  expect(messageOf(`console.log(1);`)).toContain("Use log()");
  expect(messageOf(`return [2, 1].toSorted();`)).toContain("`toSorted` is newer than ES2022");
});

test.each([
  [`await files["read"]("a");`, `await files.read("a");`],
  [`["a"].forEach(log);`, `["a"].forEach((item) => log(item));`],
  [`await agent().ask<{ at: Date[] }>("x");`, `await agent().ask<{ at: string[] }>("x");`],
  [`const c = "npm"; await world.run(c);`, `const c = "npm"; await world.run("npm");`],
  [`agent("a"); agent("a");`, `agent("a"); agent("a-2");`],
  [`["x"].map((p) => agent("a"));`, '["x"].map((p) => agent(`a-${p}`));'],
  [`[{}].map((p) => agent("a"));`, `[{}].map((p) => agent());`],
  [`await artifact.markdown("my report", "");`, `await artifact.markdown("my-report", "");`],
  [`report(1, "nowhere");`, `report(1);`],
  [`await hole("a");`, `await hole<unknown>("a");`],
  [`const n = hole<1>("a");`, `const n = await hole<1>("a");`],
  [`const n: number[] = await agent().ask("x");`, `const n: number[] = await agent().ask<number[]>("x");`],
  [`export interface A {}`, `interface A {}`],
  [`const p = "a"\n  "b";`, `const p = "a" +\n  "b";`],
])("the fix for %s leaves a clean script", (broken, fixed) => {
  expect(applyEdits(broken, checkOf(broken).diagnostics[0].fix!.edits)).toBe(fixed);
  expect(checkOf(fixed).diagnostics).toEqual([]);
});
