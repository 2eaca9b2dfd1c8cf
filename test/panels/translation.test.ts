import fs from "node:fs";
import { config } from "@vscode/l10n";
import ts from "typescript";
import { afterEach, expect, test } from "vitest";
import { pageHtml } from "../../extension/editor/panels/html";
import { translationFor } from "../../extension/editor/panels/translation";
import { emptyRunState } from "../../extension/protocol/state/runState";
import { summarise } from "../../extension/protocol/state/summary";
import { formatUsage, statusWords } from "../../extension/wording/words";

const { strings } = translationFor("zh-cn");
const WORDED_ATTRIBUTES = /^(title|label|aria-label|placeholder|summary|hint)$/;
/** The amend plan counts its steps by their kind. */
const COMPUTED_NOUNS = ["ask", "read", "command"];

function* descendants(node: ts.Node): Generator<ts.Node> {
  yield node;
  for (const child of node.getChildren()) yield* descendants(child);
}

const sources = ["webview-ui", "extension/protocol", "extension/wording", "extension/editor", "extension/app"]
  .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => `${folder}/${String(name)}`))
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => ({ file, text: fs.readFileSync(file, "utf8") }))
  .filter(({ file, text }) => file.endsWith(".tsx") || /@vscode\/l10n|plural\(/.test(text))
  .map(({ file, text }) => ({
    text,
    nodes: [...descendants(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true))],
  }));

function literalsPassedTo(name: string, position: number, nodes: ts.Node[]): string[] {
  return nodes.flatMap((node) => {
    const argument =
      ts.isCallExpression(node) && node.expression.getText() === name && node.arguments[position];
    return argument && ts.isStringLiteralLike(argument) ? argument.text : [];
  });
}

afterEach(() => config({ contents: {} }));

test("every text has a translation, and every translation is used", () => {
  const texts = sources
    .filter(({ text }) => text.includes('"@vscode/l10n"'))
    .flatMap(({ nodes }) => literalsPassedTo("t", 0, nodes));
  const nouns = [...COMPUTED_NOUNS, ...sources.flatMap(({ nodes }) => literalsPassedTo("plural", 1, nodes))];
  const keys = new Set([...texts, ...nouns.flatMap((noun) => [`{0} ${noun}`, `{0} ${noun}s`])]);
  expect([...keys].filter((key) => !strings[key])).toEqual([]);
  expect(Object.keys(strings).filter((key) => !keys.has(key))).toEqual([]);
});

test("a translation has the placeholders of its English", () => {
  const placeholders = (text: string) => text.match(/\{\w+\}/g)?.sort();
  for (const [english, chinese] of Object.entries(strings))
    expect(placeholders(chinese), english).toEqual(placeholders(english));
});

test("no page has words that bypass translation", () => {
  const isWorded = (node: ts.Node) =>
    ts.isJsxText(node) ||
    (ts.isStringLiteral(node) &&
      ts.isJsxAttribute(node.parent) &&
      WORDED_ATTRIBUTES.test(node.parent.name.getText()));
  const words = sources.flatMap(({ nodes }) => nodes.filter(isWorded).map((node) => node.getText().trim()));
  expect(words.filter((text) => /[a-z]{2}/.test(text))).toEqual(["true", "false"]);
});

test("shared wording follows the language, and a script's braces stay as they are", () => {
  const asks = { total: 3, done: 3, failed: 2 };
  const summary = {
    ...summarise(emptyRunState("run")),
    status: "errored" as const,
    asks,
    failure: "no {0} $&",
  };
  expect(statusWords(summary)).toBe("errored, 2 asks failed: no {0} $&");
  config({ contents: strings });
  expect(statusWords(summary)).toBe("出错，2 个任务失败：no {0} $&");
  expect(formatUsage({ requests: 1, tokens: 1200, estimated: true })).toBe(
    "1 次请求，1,200 个 token（估算）",
  );
});

test("a page declares the language that it is really in", () => {
  const html = (language: string) => pageHtml("run", "assets", "self", translationFor(language));
  expect(html("zh-cn")).toMatch(/lang="zh-CN"[^]*批准并运行/);
  expect(html("de")).toContain('lang="en"');
});
