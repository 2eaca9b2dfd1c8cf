import fs from "node:fs";
import ts from "typescript";
import { expect, onTestFinished, test } from "vitest";

import { startServer } from "./client";

function textsIn(node: ts.Node): { text: string; isKey: boolean }[] {
  if (!ts.isStringLiteral(node) && !ts.isTemplateLiteralToken(node))
    return node.getChildren().flatMap(textsIn);
  const { parent, text } = node;
  return [
    {
      text,
      isKey:
        ts.isCallExpression(parent) && parent.expression.getText() === "t" && parent.arguments[0] === node,
    },
  ];
}

const texts = fs
  .readdirSync("language-server", { recursive: true, encoding: "utf8" })
  .filter((name) => /(?<!generated)\.ts$/.test(name))
  .map((name) => fs.readFileSync(`language-server/${name}`, "utf8"))
  .flatMap((source) => textsIn(ts.createSourceFile("a.ts", source, ts.ScriptTarget.Latest, true)));

test("no sentence goes round the translation", () => {
  expect(texts.filter(({ text, isKey }) => !isKey && /^.*[a-z] [a-z]+\.( .*)?$/.test(text))).toEqual([]);
});

test.each([
  ["zh-cn", "找不到名称“missing”。", "请用字符串字面量为阶段命名", '改写为 "Plan"', "运行"],
  ["fr", "Cannot find name 'missing'.", "Name the phase with a string literal", 'Write "Plan" here', "Run"],
])("a client in %s", async (locale, typeError, ruleError, fixTitle, lensTitle) => {
  const server = await startServer(locale);
  onTestFinished(server.stop);
  const broken = await server.open("log(‸missing);");
  await broken.ask("hover");
  const { check } = await server.connection.sendRequest("dwf/compile", { source: "log(missing);" });
  expect(check.diagnostics.map(({ message }) => message)).toEqual([typeError]);

  const document = await server.open('const name = "Plan"; phase(name);');
  const range = { start: { line: 0, character: 27 }, end: { line: 0, character: 31 } };
  const [action] = await document.ask("codeAction", {
    range,
    context: { diagnostics: [{ range, message: "" }] },
  });
  expect([action.title, action.diagnostics[0].message]).toEqual([
    fixTitle,
    expect.stringContaining(ruleError),
  ]);
  expect((await document.ask("codeLens"))[0].command.title).toBe(lensTitle);
});
