import { expect, test } from "vitest";
import { commandsOf } from "../../extension/wording/words";
import { compile } from "../../language-server/compiler";
import { analysed } from "./marked";

test.each([
  ['const ASK = "Review " + "this"; await agent().ask(ASK);', ["Review this"]],
  [
    "let prompt = `Draft ${args.goal}`; for (;;) prompt = 'Revise ' + (await agent().ask(prompt));",
    ["Draft ${args.goal}", "Revise ${await agent().ask(prompt)}"],
  ],
  [
    'const put = (text: string) => agent().ask(text); await put("First"); await put("Second");',
    ["First", "Second"],
  ],
  [
    'const brief = (file: string) => [`Read ${file}.`, "Stop."].join(" "); await agent().ask(brief(String(args.f)));',
    ["Read ${args.f}. Stop."],
  ],
  ['const ASKS = { a: "One", b: "Two" }; await agent().ask(ASKS.b);', ["Two"]],
  [
    'for (const { verb, noun } of [{ verb: "Lint", noun: "css" }, { verb: "Test", noun: "js" }]) await agent().ask(`${verb} ${noun}`);',
    ["Lint css", "Test js"],
  ],
  [
    'const lines = ["Check these:"]; lines.push(String(args.x)); await agent().ask(lines.join(" "));',
    ["Check these: ${lines}"],
  ],
  ['const question = "Go on?"; await askUser(question, { suggestions: ["yes"] });', ["Go on?"]],
  ["function loop(n: number): string { return loop(n + 1); } await agent().ask(loop(0));", ["${loop(0)}"]],
])("the words of %s", (source, texts) => {
  expect(analysed(source).graphs.causal.steps[0].texts).toEqual(texts);
});

test.each([
  ['for (const role of ["security", "speed"]) await agent(role).ask("");', "security, speed"],
  [
    'await Promise.all([{ name: "A" }, { name: "B" }].map(({ name }) => agent(`Judge ${name}`).ask("")));',
    "Judge A, B",
  ],
  ['for (const role of Object.keys({ red: 1, blue: 2 })) await agent(role).ask("");', "red, blue"],
  ['await agent(`${args.topic} reviewer`).ask("");', "… reviewer"],
])("the name in %s", (source, label) => {
  expect(analysed(source).graphs.causal.lanes[0].label).toBe(label);
});

const shown = (source: string) => commandsOf(compile({ source }).check);

test.each([
  [
    'const WHERE = ["-C", "../x"], MODE = "--" + "hard"; await world.run("git", [...WHERE, "reset", MODE]);',
    ["git -C ../x reset --hard"],
  ],
  ['const N = 5, ARGS = ["log", `-${N}`] as const; await world.run("git", [...ARGS]);', ["git log -5"]],
  [
    'const go = (...words: string[]) => world.run("git", ["-C", "x", ...words]); await go("add", "."); await go("push", String(args.to));',
    ["git -C x add .", "git -C x push ‹args.to›"],
  ],
  [
    'const CHECKS = [{ words: ["test"] }, { words: ["run", "lint"] }]; for (const { words } of CHECKS) await world.run("npm", words);',
    ["npm test", "npm run lint"],
  ],
  ['await world.run("git", ["push", ...(args.force ? ["--force"] : [])]);', ["git push --force", "git push"]],
  ['const WHERE = ["-C", "x"]; const unused = () => world.run("git", [...WHERE, "gc"]);', ["git -C x gc"]],
  [
    'const go = (to = "origin") => world.run("git", ["push", to]); await go(); await go("fork");',
    ["git push origin", "git push fork"],
  ],
  [
    'function mode() { if (args.dry) return "--dry-run"; } await world.run("git", ["push", mode() ?? "--force"]);',
    ["git push --dry-run", "git push --force"],
  ],
  [
    'async function flags() { if (!args.dry) return; return ["--dry-run"]; } await world.run("git", ["push", ...((await flags()) ?? [])]);',
    ["git push --dry-run", "git push"],
  ],
  [
    'function verb(of: "a" | "b") { switch (of) { case "a": return "add"; case "b": return "rm"; } } await world.run("git", [verb("a")]);',
    ["git add", "git rm"],
  ],
  ['await world.run("sleep", [1 + 2 + "s"]);', ['sleep ‹1 + 2 + "s"›']],
])("approval shows %s as it will run", (source, lines) => {
  expect(shown(source)).toEqual(lines);
});

test.each([
  'WORDS.push("--force");',
  'WORDS[0] = "push";',
  "WORDS.length = 0;",
  '[WORDS[0]] = ["push"];',
  'const alias = WORDS; alias.unshift("-C");',
  'const add = (list: string[]) => list.push("-f"); add(WORDS);',
  "const held = { WORDS }; held.WORDS.pop();",
  "for (const list of [WORDS]) list.reverse();",
  'WORDS.forEach((_, at, all) => (all[at] = "push"));',
  'Object.assign(WORDS, ["push"]);',
  'function add(_: string[]) { arguments[0].push("-f"); } add(WORDS);',
  "const get = () => WORDS; get().pop();",
])("a list is not shown as constant after %s", (change) => {
  expect(shown(`const WORDS = ["status"]; ${change} await world.run("git", WORDS);`)).toEqual([
    "git ‹...WORDS›",
  ]);
});

test.each([
  'let word = "status"; if (args.x) word = "push"; await world.run("git", [word]);',
  'async function go(word: string) { word += "x"; await world.run("git", [word]); } await go("status");',
  'async function go(word: string): Promise<void> { await world.run("git", [word]); if (args.x) await go("push"); } await go("status");',
  'const go = (word: string) => world.run("git", [word]); await Promise.all(["status"].map(go.bind(null, "push")));',
  'const given = { word: "status", ...(args.more as {}) }, { word } = given; await world.run("git", [word]);',
  'const given = { word: "status", get next() { return (this.word = "push"); } }; log(given.next); const { word } = given; await world.run("git", [word]);',
])("nor is the word in %s", (source) => {
  expect(shown(source)).toEqual(["git ‹word›"]);
});
