import { expect, test } from "vitest";
import { compile } from "../../language-server/compiler";
import { applyEdits, checkMarked } from "./marked";

const HEADER = `/* zcode-workflow
description: Search
args:
  pattern: { type: string, required: true }
  depth: { type: number, default: 2 }
  topic: { type: string }
  dry-run: { type: boolean, default: false }
  extra: { type: json }
*/
`;
const checkWhole = (marked: string) => checkMarked(marked, "workflow", []);
const diagnosticsOf = (source: string) => compile({ source }).check.diagnostics;

/** Applies the first fix, and requires that nothing is left to report. */
function fixed(source: string): string {
  const result = applyEdits(source, diagnosticsOf(source)[0].fix!.edits);
  expect(diagnosticsOf(result).map(({ message }) => message)).toEqual([]);
  return result;
}

test.each([
  `await files.glob(args.pattern); log(args.depth.toFixed()); if (args["dry-run"]) log(args.topic?.trim() ?? "");`,
  `log(String(args.pattern ?? "") + Number(args["depth"]) + (args.pattern as string) + (args.extra as string[]).length);`,
  `const all: Record<string, unknown> = args; report(args); report(«9114 args.topic»); return all;`,
  `await files.glob(«2345 args.depth»); log(«18048 args.topic».trim()); log(«18046 args.extra».name);`,
  `log(args.depth.«2339 trim»());`,
  // What compiled while args had no types.
  `return «9114 args.pattern as number» + 1;`,
  `return typeof args.depth === "string" ? args.depth.«9114 trim»() : «9114 args["dry-run"] === "true"»;`,
  `let limit = args.depth; «9114 limit» = "none"; return agent("a", { «9108 tools»: "all" }).ask(String(limit));`,
  `log(args.depth.toFixed()); return «9114 args.pattern as number»;`,
  `log(«2304 absent»); return «9114 args.pattern as number»;`,
  // Never set.
  `return [args.«9113 patern», args[«9113 "dry_run"»], (args as any).«9113 other», args.hasOwnProperty("topic")];`,
  `const { «9113 dept», pattern, ...rest } = args; const given = args; return [dept, pattern, rest, given.«9113 x»];`,
  "return `About ${args.«9113 topic»}`;",
  "if (!args.topic) return; return [1].map(() => `About ${args.topic}`);",
  `const key = "a"; function f(args: { own: 1 }) { return args.own; } return [args[key], f];`,
])("args: %s", (body) => void checkWhole(HEADER + body));

test.each([
  "const one = { n: 1 }; return [`${«9115 one»} ${«9115 [one]»}`, 'a' + «9115 one», String(«9115 one»), [one].«9115 join»()];",
  "let text = ''; text += «9115 await git.status()»; return `${«9115 new Map()»} ${«9115 files.read('a')»}`;",
  "function f<T extends { n: 1 }, U>(a: T, b: U, c?: Record<string, 1>) { return `${«9115 a»} ${b} ${«9115 c»}`; }",
  "class P { toString() { return 'p'; } } type Id = string & { id: 1 }; return `${new P()} ${'' as Id} ${[1, [2]]}`;",
  "return `${new Error('e')} ${/a/} ${new Date(0)} ${() => 1} ${JSON.parse('1')} ${(JSON.parse('1') as unknown) ?? 2} ${model('m')}`;",
  "const tag = (_: TemplateStringsArray, value: object) => value; return tag`${{ n: 1 }}`;",

  "const p = { name: 'a' }; return [«9116 \"Review ${p.name}\"», «9116 'See ${JSON.stringify(p)}'»];",
  "const f = 'a'; return ['echo ${HOME} ${f:-x} ${{ f }}', 'for f in *; do cat ${f}; done', 'log(`${f}`)', '\\${f}'];",
  "const f = 'a'; await world.run('sh', ['-c', 'cat ${f}'], { env: { f } });",
  "const name = 'a', text = 'Hello ${name}'; return text.replace('${name}', name);",

  `await world.run(«9117 "git status"»); await worktree("t").run(«9117 "./check.sh src/a.ts"»);`,
  `await world.run("git", [«9117 "log --oneline"»]); await world.run("echo", ["log --oneline"]);`,
  `await world.run("./my tools/check.sh"); await world.run("C:\\\\Program Files\\\\Git\\\\git.exe", ["commit", "-m", "a b"]);`,

  `async function «9118 main»() { await helper(); } async function helper() { await files.read("a"); }`,
  `const «9118 start» = async () => { await start(); }; const twice = (n: number) => n * 2; return { start: 1 };`,
  `async function later() { await files.read("a"); } return await hole<string>("Finish");`,
  `const a = async () => 1, b = async () => 2; return await Promise.all([a, { b }.b].map((f) => f()));`,

  `interface A { /** Short. «9109 @maxlength» 9 */ a: string; /** «9109 @maxLength» 3 */ b: number[]; /** @minimum 1 */ «9109 d: number[];»
 // @minimum 1
 «9109 e: number;» /** «9109 @min» 1 */ c?: number }
   return agent().ask<A>("x");`,
  `interface A { /** Ask @max or @maria first. @see x @example 3 @maxLength 9 */ a: string | null; /** @deprecated since 2 */ b: 1 }
   return agent().ask<A>("x");`,
])("%s", (marked) => void checkWhole(marked));

test.each([
  [HEADER + `return args.patern;`, `return args.pattern;`],
  [HEADER + `return args.dryrun;`, `return args["dry-run"];`],
  [HEADER + `const { dept } = args; return dept;`, `const { depth: dept } = args;`],
  [HEADER + `return args.base ?? "main";`, `args:\n  base: { type: string }\n  pattern`],
  [`return args.topic;`, `args:\n  topic: { type: string, required: true }\n*/\nreturn`],
  [`/* zcode-workflow\ndescription: D\n*/\nreturn args.topic;`, `description: D\nargs:\n  topic: {`],
  [
    `/* zcode-workflow\nargs:\n\ta:\n\t\ttype: json\ndescription: D\n*/\nreturn args.topic;`,
    `args:\n\ttopic: {`,
  ],
  ["const all = [{ n: 1 }]; return `Sum ${all}`;", "${JSON.stringify(all)}"],
  ["const all = new Set([1]); return `Sum ${all}`;", "${JSON.stringify([...all])}"],
  ["return `Sum ${files.read('a')}`;", "${await files.read('a')}"],
  ["return [{ n: 1 }].join('\\n');", ".map((item) => JSON.stringify(item)).join('\\n')"],
  ['const p = 1; return "Review ${p} in ${HOME}\\n";', "`Review ${p} in \\${HOME}\\n`"],
  ['for (const p of ["a"]) await agent("r-${p}").ask("x");', "agent(`r-${p}`)"],
  [`await world.run("git commit -m 'a b'", ["-q"], {});`, `run("git", ["commit", "-m", "a b", "-q"], {})`],
  [`await world.run("npm test | tail");`, `run("sh", ["-c", "npm test | tail"])`],
  [`await world.run("git", ["log -1", "x"]);`, `["log", "-1", "x"]`],
  [`world.run("npm", ["test"]);`, `await world.run(`],
  [`async function main() { return files.read("a"); }`, `}\n\nreturn await main();\n`],
  [`export default async function main() { return files.read("a"); }\n`, `}\n\nreturn await main();\n`],
  [`export default async function () { return files.read("a"); }`, `async function main () {`],
  [`export default async () => files.read("a");`, `const main = async () =>`],
  [`async function go() { return files.read("a"); }\nexport default go;`, `return await go();`],
  ["return [{ n: 1 }].toString();", "return JSON.stringify([{ n: 1 }]);"],
  [`export const run = async () => files.read("a");`, `return await run();`],
  [`export async function main() { return files.read("a"); }\nawait main();`, `}\nawait main();`],
  [`return agent().ask<{ /** @maxlength 9 */ a: string }>("x");`, `@maxLength 9`],
  [`return agent("a", { tools: "readonly" }).ask("x");`, `{ readOnly: true }`],
  [`return agent("a", { readonly: true }).ask("x");`, `{ readOnly: true }`],
  [`return agent("a", { systemPrompt: "s" }).ask("x");`, `{ system: "s" }`],
  [`/* zcode-workflow\ndescription: Fix: all\n*/\n`, `description: "Fix: all"`],
  [
    `/* zcode-workflow\ndescription: D\nargs:\n  g: { type: string, default: **/*.ts }\n*/\n`,
    `default: "**/*.ts" }`,
  ],
  [
    `/* zcode-workflow\ndescription: D\nargs:\n  g:\n    default: *.ts\n    type: string\n*/\n`,
    `default: "*.ts"\n`,
  ],
])("the fix for %s", (source, part) => expect(fixed(source)).toContain(part));

test.each([
  ["args:\n  g:\n    type: string\n    default: **/*.ts", 6],
  ["args: &all\n  g: *all", 4],
  ["whenToUse: @once", 3],
])("a YAML error is on its own line: %s", (yaml, line) => {
  expect(diagnosticsOf(`/* zcode-workflow\ndescription: D\n${yaml}\n*/\n`)).toMatchObject([
    { code: 9017, line },
  ]);
});

test.each([
  [
    `world.run("a"); sleep(5); const tree = worktree("t"); tree.merge(); askUser("Go on?");`,
    [9105, 9105, 9105, 9105],
  ],
  [`["a"].forEach(async (x) => { await world.run("a", [x]); });`, [9105]],
  [
    `void world.run("serve").catch(() => {}); const built = world.run("make"); await Promise.race([built, sleep(5)]);`,
    [],
  ],
  [`phase("Report"); await artifact.markdown("r", "text");`, []],
  [`const tell = (n: number) => report(n); phase("One"); [1].forEach(tell); phase("Two"); tell(2);`, []],
  [`phase("Empty"); log("x"); phase("Report"); report(1);`, [9101]],
  [`await Promise.all([1, 2].map((n) => agent(\`a\${n}\`, { tools: "readonly" }).ask("x")));`, [9108]],
])("flow: %s", (source, codes) => expect(diagnosticsOf(source).map(({ code }) => code)).toEqual(codes));
