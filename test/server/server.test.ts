import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { COMPILE_REQUEST, FILL_HOLE_REQUEST, LIBRARY_TEXT_REQUEST } from "../../extension/protocol/script";
import { startServer } from "./client";

let server: Awaited<ReturnType<typeof startServer>>;
beforeAll(async () => void (server = await startServer()));
afterEach(() => expect(server.logged.splice(0)).toEqual([]));
afterAll(() => server.stop());

const eventually = (read: () => unknown) => expect.poll(read, { timeout: 50_000 });
const send = (method: string, params: object) => server.connection.sendRequest(method, params);
const labels = (items) => items.map(({ label }) => label);
const SPACES = { options: { tabSize: 2, insertSpaces: true } };

test("diagnostics and sites follow each edit, and go on close", async () => {
  const file = await server.open(`\uFEFFconst n: number = "一";\r\nawait agent().ask("x");`);
  await eventually(file.published).toMatchObject({ version: 1, diagnostics: [{ code: 2322, severity: 1 }] });
  const [{ range }] = file.published().diagnostics;
  expect(file.textAt(range)).toBe("n");
  await file.change(2, {
    range: { start: { line: 0, character: 10 }, end: { line: 0, character: 16 } },
    text: "string",
  });
  await eventually(file.checked).toMatchObject({
    version: 2,
    check: { ok: true, sites: [{ id: "actor#1" }, { id: "ask#1" }] },
  });
  await file.change(3, { text: "Date.now();" });
  await eventually(file.published).toMatchObject({ version: 3, diagnostics: [{ code: 9014 }] });
  await file.close();
  await eventually(() => file.published().diagnostics).toEqual([]);
});

test("it compiles and fills holes on request", async () => {
  const hole = { source: `return await hole<number>("a");`, holeId: "hole#e40c292c", body: "return 1;" };
  const source = await send(FILL_HOLE_REQUEST, hole);
  expect(await send(COMPILE_REQUEST, { source, lower: true })).toMatchObject({
    runnable: { source, sites: [{ open: false }] },
  });
  await expect(send(FILL_HOLE_REQUEST, { ...hole, source })).rejects.toThrow("already filled");
});

test("completion offers members with their docs, literals and schema tags", async () => {
  const items = await (await server.open(`await git.‸`)).ask("completion");
  expect(labels(items).toSorted()).toEqual(["changedFiles", "changes", "diff", "log", "status"]);
  expect(
    await send(
      "completionItem/resolve",
      items.find(({ label }) => label === "log"),
    ),
  ).toMatchObject({
    documentation: { value: expect.stringContaining("newest first") },
  });
  const quoted = await server.open(`artifact.chart("c", { type: "‸" });`);
  expect(labels(await quoted.ask("completion")).toSorted()).toEqual(["bar", "line", "scatter"]);
  const tagged = await server.open(`interface A {\n  /** @‸ */\n  n: number;\n}`);
  expect(labels(await tagged.ask("completion"))).toContain("minimum");
});

test("completion offers the header's args", async () => {
  const file = await server.open(`/* zcode-workflow\nargs:\n  base: { type: string }\n*/\nlog(args.‸`);
  expect(labels(await file.ask("completion"))).toEqual(["base"]);
});

test("an arg has its type and description, and is defined in the header", async () => {
  const header = `/* zcode-workflow\nargs:\n  base: { type: string, description: A ref, default: main }\n*/\n`;
  const file = await server.open(`${header}log(args.ba‸se);`);
  expect((await file.ask("hover")).contents.value).toMatch(/base"?\]?: string[^]*A ref/);
  const [{ uri, range }] = await file.ask("definition");
  expect([uri, range.start.line, file.textAt(range)]).toEqual([file.uri, 2, "base"]);
  expect(labels(await (await server.open(`${header}args.base.‸`)).ask("completion"))).toContain("trim");
});

test.each([
  ["description: D\n‸", ["whenToUse", "args"]],
  ["args:\n  base:\n    type: string\n    de‸\n    required: true", ["description", "default", "advanced"]],
  [
    "args:\n  a: { type: json }\n  base: { required: true, ‸ }",
    ["type", "description", "default", "advanced"],
  ],
  ["args:\n  base: { type: s‸ }", ["string", "number", "boolean", "json"]],
  ["args:\n  base:\n    required: ‸", ["true", "false"]],
  ["args:\n  ba‸", []],
  ["description: Which ‸", []],
])("completion in the header: %j", async (yaml, offered) => {
  const file = await server.open(`/* zcode-workflow\n${yaml}\n*/\nlog("a");`);
  expect(labels(await file.ask("completion"))).toEqual(offered);
});

test("the outline keeps helpers out of the last phase, and calls a command a command", async () => {
  const file = await server.open(
    `phase("Check");\nawait world.run("make");\nfunction helper() {}\nconst other = () => 1;\ntype T = 1;`,
  );
  const symbols = await file.ask("documentSymbol");
  expect(symbols.map(({ name }) => name)).toEqual(["Check", "helper", "other", "T"]);
  expect(symbols[0].children).toMatchObject([{ name: "run make", detail: "command#1" }]);
});

test("each pattern compiles clean as it is inserted", async () => {
  const items = await (await server.open("‸")).ask("completion");
  expect(labels(items)).toContain("agent");
  expect(labels(items)).not.toContain("import");
  const snippets = items.filter(({ insertTextFormat }) => insertTextFormat === 2);
  expect(snippets).toHaveLength(7);
  for (const { insertText } of snippets) {
    const source = insertText.replace(/\\([\\$}])|\$\{\d:([^}]*)\}/g, "$1$2");
    expect(await send(COMPILE_REQUEST, { source }), source).toMatchObject({ check: { diagnostics: [] } });
  }
});

test("hovering an ask shows its schema, fenced so that it stays text", async () => {
  const file = await server.open('await agent().a‸sk<{ /** ``` */ n: number }>("x");');
  const { contents, range } = await file.ask("hover");
  expect(file.textAt(range)).toBe("ask");
  expect(contents.value).toContain("`ask#1`");
  expect(JSON.parse(/````json\n([^]*?)\n````/.exec(contents.value)![1]).properties).toEqual({
    n: { type: "number", description: "```" },
  });
});

test("signature help follows the argument", async () => {
  const help = await (await server.open(`await world.run("npm", ‸`)).ask("signatureHelp");
  expect(help.signatures[0].parameters[help.activeParameter].label).toContain("args?: string[]");
});

test("definitions are found in the script and in the facade", async () => {
  const own = await server.open(`const plan = 1;\nreturn pl‸an;`);
  expect(await own.ask("definition")).toMatchObject([
    { uri: own.uri, range: { start: { line: 0, character: 6 } } },
  ]);
  const [{ uri, range }] = await (await server.open(`await files.gr‸ep("x");`)).ask("definition");
  const facade = (await send(LIBRARY_TEXT_REQUEST, { uri })) as string;
  expect(facade.split("\n")[range.start.line].slice(range.start.character)).toMatch(/^grep\(/);
});

test("references and rename respect shadowing, and leave the facade alone", async () => {
  const file = await server.open(`log(run.id);\r\n{ const r‸un = 1; report({ run }); }`);
  expect(await file.ask("references", { context: { includeDeclaration: true } })).toHaveLength(2);
  expect(await file.ask("references", { context: { includeDeclaration: false } })).toHaveLength(1);
  const { changes } = await file.ask("rename", { newName: "n" });
  expect(file.edited(changes[file.uri])).toBe(`log(run.id);\r\n{ const n = 1; report({ run: n }); }`);
  await expect((await server.open(`l‸og("x");`)).ask("prepareRename")).rejects.toThrow("workflow API");
});

test("formatting indents from the margin and leaves the header alone", async () => {
  const header = `  /* zcode-workflow\ndescription: "**/*"\nargs:\n     n:  { type: json }\n*/\n`;
  const file = await server.open(`${header}if(args.n){\nawait (agent()).ask( "x" )\n}\n   return  1`);
  expect(file.edited(await file.ask("formatting", SPACES))).toBe(
    `${header}if (args.n) {\n  await (agent()).ask("x")\n}\nreturn 1`,
  );
});

test("a script in Claude Code's dialect is offered its own globals, and formatting keeps its export", async () => {
  const meta = `export const meta = { name: "w", description: "d" }\n`;
  const offered = labels(await (await server.open(`${meta}‸`)).ask("completion"));
  expect(["pipeline", "budget", "world", "hole"].filter((name) => offered.includes(name))).toEqual([
    "pipeline",
    "budget",
  ]);
  const file = await server.open(`${meta}   return await agent( "x" )`);
  expect(file.edited(await file.ask("formatting", SPACES))).toBe(`${meta}return await agent("x")`);
});

test("the outline and folding go by phase", async () => {
  const file = await server.open(
    `interface Plan {\n  n: number;\n}\nphase("Plan");\nconst plan = await agent().ask<Plan>("Go");\n\nphase("Test");\nif (plan.n) {\n  await world.run("npm");\n}\n`,
  );
  const names = (symbols) =>
    symbols.flatMap(({ name, children }) => (children.length > 0 ? [name, names(children)] : [name]));
  expect(names(await file.ask("documentSymbol"))).toEqual([
    "Plan",
    "Plan",
    ["plan", ['ask "Go"']],
    "Test",
    ["run npm"],
  ]);
  const folds = (await file.ask("foldingRange")).map(({ startLine, endLine }) => `${startLine}-${endLine}`);
  expect(folds.toSorted()).toEqual(["0-1", "3-4", "6-9", "7-8"]);
});

test.each([
  [`["x"].map((p) => agent("a"));`, '["x"].map((p) => agent(`a-${p}`));'],
  [`await git.changedFile();`, `await git.changedFiles();`],
])("a quick fix repairs %s", async (broken, fixed) => {
  const file = await server.open(broken);
  await eventually(file.published).toBeDefined();
  const { diagnostics } = file.published();
  const [action] = await file.ask("codeAction", { range: diagnostics[0].range, context: { diagnostics } });
  expect(file.edited(action.edit.changes[file.uri])).toBe(fixed);
});

test("code lenses run and preview the document", async () => {
  const file = await server.open("return 1;");
  const commands = (await file.ask("codeLens")).map(({ command }) => [command.command, ...command.arguments]);
  expect(commands).toEqual([
    ["dwf.run", file.uri],
    ["dwf.preview", file.uri],
  ]);
});

test("every feature answers at every stage of typing", async () => {
  const source = 'phase("a");\nconst r = await agent(`n${1}`).ask<{ a: 1 }>("x"); /* c */ }';
  for (let length = 0; length <= source.length; length += 3) {
    const file = await server.open(`${source.slice(0, length)}‸`);
    const methods = [
      "completion",
      "hover",
      "signatureHelp",
      "definition",
      "documentHighlight",
      "foldingRange",
    ];
    await Promise.all(methods.map((method) => file.ask(method)));
    expect(await file.ask("documentSymbol")).toBeInstanceOf(Array);
    expect(await file.ask("formatting", SPACES)).toBeInstanceOf(Array);
    await file.close();
  }
});

test("a script past the limits is refused, and the server carries on", async () => {
  const deep = await server.open("[".repeat(50_000));
  await eventually(deep.published).toMatchObject({ diagnostics: [{ code: 9015 }] });
  expect(await deep.ask("hover")).toBeNull();
  await deep.change(2, { text: 'log("x");' });
  expect(await deep.ask("hover")).not.toBeNull();
  expect(await (await server.open(`l‸og("x");`)).ask("hover")).not.toBeNull();
});
