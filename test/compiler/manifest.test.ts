import ts from "typescript";
import { expect, test } from "vitest";
import { compile, fillHole } from "../../language-server/compiler";
import { typeScript } from "../../language-server/compiler/program";
import { checkMarked, checkOf } from "./marked";

const idsOf = (source: string) => checkOf(source).sites.map(({ id }) => id);

test("sites are numbered by kind, at the called name", () => {
  const { sites } = checkOf(
    `phase("a");\nawait Promise.all([agent().ask("x"), git.log()]);\nlog("x");\nreport(await askUser("q"));`,
  );
  expect(sites.map(({ id, line, column }) => `${id}@${line}:${column}`)).toEqual([
    "join#1@2:15",
    "actor#1@2:20",
    "ask#1@2:28",
    "world-read#1@2:42",
    "report#1@4:1",
    "question#1@4:14",
  ]);
});

test("the manifest lists what the user approves", () => {
  const check = checkMarked(`
    const PROGRAM = "console.log(1)";
    const cheap = { model: "small" };
    const more = ["x"];
    phase(" Build "); phase("Build");
    await world.run("node", ["-e", PROGRAM, String(args.n), ...more]);
    await world.run("git", more);
    agent("a", cheap); agent("b", { ...cheap, model: args.hard ? model("large$high") : "medium" });
    await artifact.markdown("report", "", { title: "Result", primary: true });`);
  expect(check.phases).toEqual(["Build"]);
  expect(check.models.toSorted()).toEqual(["large$high", "medium", "small"]);
  expect(check.artifacts).toEqual([{ id: "report", kind: "markdown", title: "Result", primary: true }]);
  expect(
    check.commands.map(({ program, args }) => [
      program,
      ...args.map((it) => (it.literal ? it.text : `<${it.text}>`)),
    ]),
  ).toEqual([
    ["node", "-e", "console.log(1)", "<String(args.n)>", "<...more>"],
    ["git", "<...more>"],
  ]);
});

test("a subagent's submit profile follows the asks that can reach it", () => {
  const { sites } = checkOf(`
    const [mono, mixed, plain] = [agent(), agent(), agent()];
    const count = (who: Agent) => who.ask<{ n: number }>("x");
    await count(mono); await mono.ask<{ n: number }>("x"); await mono.ask("x");
    await count(mixed); await mixed.ask<boolean>("x");
    await plain.ask<string>("x");`);
  expect(sites.flatMap((site) => (site.kind === "actor" ? [site.submit.kind] : []))).toEqual([
    "mono",
    "generic",
    "untyped",
  ]);
});

test("graphs survive a name in a fan-out, but not a type error", () => {
  expect(checkOf(`await Promise.all(["x"].map((p) => agent("a").ask(p)));`)).toMatchObject({
    ok: false,
    graphs: {},
  });
  const broken = checkOf(`await agent().ask(1);`);
  expect([broken.graphs, broken.sites.length]).toEqual([undefined, 2]);
});

const HEADER = `/* zcode-workflow
description: >
  检查 the
  sources
args:
  glob:
    type: string
    default: "src/**//*.ts"
    required: true
*/
`;

test("a header is read, and a glob in it does not end it", () => {
  expect(checkMarked(`${HEADER}return args.glob;`).header).toEqual({
    description: "检查 the sources",
    args: { glob: { type: "string", default: "src/**//*.ts", required: true } },
  });
});

test.each([
  `/* zcode-workflow\n«9107 name»: x\ndescription: y\nargs:\n  n: { type: number, «9107 min»: 1 }\n*/`,
  `«9107 /* zcode-workflow»\n*/`,
  `// Licence\n«9107 /* zcode-workflow»\ndescription: y\n*/\nreturn 1;`,
  `«9016 /* zcode-workflow»\ndescription: y */\nreturn 1;`,
  `/* zcode-workflow\ndescription: y\n«9017 d»escription: z\n*/`,
  `/* zcode-workflow\ndescription: «9017 *nothing»\n*/`,
  `«9018 /* zcode-workflow»\njust text\n*/`,
  `/* zcode-workflow\ndescription: y\nargs:\n  a: { «9018 type»: text }\n  b: { type: number, «9018 default»: "1" }\n  «9018 c»: string\n*/`,
])("a header problem points into the header: %j", (script) => void checkMarked(script));

test("a BOM, CRLF or tabs change nothing", () => {
  const source = `${HEADER}interface A {\n  /** one\n   * two */\n  a: string }\nreturn await agent().ask<A>(\`x\ny\`);\n`;
  const compiled = (text: string) => ({ ...compile({ source: text, lower: true }).runnable, source: "" });
  expect(compiled(source).code).toBeDefined();
  expect(compiled(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).toEqual(compiled(source));
  expect(checkOf(`\n \n${HEADER.replaceAll("  ", "\t")}`).header).toEqual(checkOf(HEADER).header);
});

test("U+2028 in a string starts no line", () => {
  checkMarked(`const a = "\u2028"; const «2322 n»: number = a;`);
});

test.each([
  ["large", `// ${"字".repeat(400_000)}`, "1 MiB"],
  ["deep", `return ${"[".repeat(500)}${"]".repeat(500)};`, "400 levels"],
  ["too deep to parse", `return ${"(".repeat(100_000)}`, "400 levels"],
  ["exponential to parse", "async (a = ".repeat(60), "async ("],
  ["an endless chain", `return 1${" + 1".repeat(100_000)};`, "10000 parts"],
  ["a chain of alternatives", `return args.a${" || args.a".repeat(1000)};`, "400 levels"],
  ["open async calls between quoted parentheses", `async (")", `.repeat(40), '"async ("'],
])("a script that is %s is refused", (_name, source, message) => {
  expect(checkOf(source).diagnostics).toMatchObject([
    { code: 9015, message: expect.stringContaining(message) },
  ]);
});

test("a script just inside the limits compiles and is drawn", () => {
  const prompt = Array.from({ length: 1200 }, () => `"line"`).join(" +\n");
  const source = `await agent().ask(${prompt});\n${"if (run.id) {".repeat(150)}log("x");${"}".repeat(150)}`;
  const { check, runnable } = compile({ source, lower: true });
  expect([check.diagnostics, !!runnable?.graphs]).toEqual([[], true]);
});

test.each([
  ['log("async (");', "strings"],
  ["log(`async (${args.a} async (`);", "templates"],
  ["// it's async (", "line comments"],
  ["/* async ( */", "block comments"],
  ["/[async (]/.test('');", "regular expressions"],
])("%s, many times, is only text in %s", (line) => {
  expect(checkOf(`${line}\n`.repeat(30)).diagnostics).toEqual([]);
});

test("a long chain of constants needs no annotations", () => {
  const links = Array.from({ length: 1000 }, (_, n) => `const a${n + 1} = [a${n}].map((a) => a).join();`);
  expect(checkOf(`const a0 = "";\n${links.join("\n")}\nreturn a1000;`).diagnostics).toEqual([]);
});

test("filling a hole moves no id, and keeps the file's own form", () => {
  const source = `\uFEFFawait agent().ask("a");\r\nif (args.x) {\r\n  await hole<string>("a", "why",);\r\n}\r\nawait agent().ask("b");`;
  // The published FNV-1a test vector for "a".
  const filled = fillHole(source, "hole#e40c292c", "const q = `x\ny`;\nreturn await agent().ask(q); // done");
  expect(filled).toContain(
    '"why", async () => {\r\n    const q = `x\r\ny`;\r\n    return await agent().ask(q); // done\r\n  },);',
  );
  expect(checkOf(filled).ok).toBe(true);
  expect(idsOf(filled).filter((id) => !id.includes("/"))).toEqual(idsOf(source));
  expect(idsOf(filled)).toContain("hole#e40c292c/ask#1");
  expect(() => fillHole(filled, "hole#e40c292c", "")).toThrow("already filled");
  expect(() => fillHole(source, "hole#0", "")).toThrow("no hole");
  expect(() => fillHole(source, "hole#e40c292c", `return ""; }); future(async () => {`)).toThrow(
    "closes nothing",
  );
});

test.each(["", "new Uint8Array(1);"])("the facade and the library part for %j are complete", (source) => {
  const { program } = typeScript(source);
  const options = { ...program.getCompilerOptions(), skipLibCheck: false };
  const getSourceFile = (name: string) =>
    ts.createSourceFile(name, program.getSourceFile(name)!.text, options.target);
  const strict = ts.createProgram(program.getRootFileNames(), options, {
    ...ts.createCompilerHost(options),
    getSourceFile,
  });
  expect(ts.getPreEmitDiagnostics(strict).map(({ messageText }) => messageText)).toEqual([]);
});

test("a header copied with no-break spaces reads the same", () => {
  const header = `/* zcode-workflow\ndescription: Review\nargs:\n  base:\n    type: string\n*/`;
  const expected = { description: "Review", args: { base: { type: "string" } } };
  expect(checkMarked(header.replaceAll(" ", "\u00a0")).header).toEqual(expected);
});

test.each(["/** zcode-workflow", "/*zcode-workflow", "/*\nzcode-workflow"])(
  "%j opens no header",
  (opening) => {
    expect(checkMarked(`«9107 ${opening}»\ndescription: x\n*/\nreturn 1;`).header).toBeUndefined();
  },
);
