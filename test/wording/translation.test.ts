import fs from "node:fs";
import { config } from "@vscode/l10n";
import ts from "typescript";
import { afterEach, expect, test } from "vitest";
import { emptyRunState } from "../../extension/protocol/state/runState";
import { summarise } from "../../extension/protocol/state/summary";
import { formatUsage, statusWords } from "../../extension/wording/words";

const read = (file: string) => fs.readFileSync(file, "utf8");
const stringsOf = (file: string) => JSON.parse(read(file)) as Record<string, string>;
const bundle = stringsOf("l10n/bundle.l10n.zh-cn.json");
const [english, chinese] = [stringsOf("package.nls.json"), stringsOf("package.nls.zh-cn.json")];

const WORDED_ATTRIBUTES = /^(title|label|aria-label|placeholder|summary|hint)$/;
/** The amend plan counts its steps by their kind. */
const COMPUTED_NOUNS = ["ask", "read", "command", "answer", "sleep"];

const nodes: ts.Node[] = [];
const collect = (node: ts.Node): void => void (nodes.push(node), ts.forEachChild(node, collect));
for (const folder of ["extension", "language-server", "webview-ui"]) {
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (/(?<!generated)\.tsx?$/.test(name))
      collect(ts.createSourceFile(name, read(`${folder}/${name}`), ts.ScriptTarget.Latest, true));
  }
}

function literalsOf(node?: ts.Node): string[] {
  if (node && ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(literalsOf);
  return node && ts.isStringLiteralLike(node) ? [node.text] : [];
}

const passedTo = (callee: RegExp, position: number) =>
  nodes.flatMap((node) =>
    ts.isCallExpression(node) && callee.test(node.expression.getText())
      ? literalsOf(node.arguments[position])
      : [],
  );

afterEach(() => config({ contents: {} }));

test("every text has a translation, and every translation is used", () => {
  const nouns = [...COMPUTED_NOUNS, ...passedTo(/^plural$/, 1)];
  const keys = new Set([
    ...passedTo(/^(vscode\.l10n\.)?t$/, 0),
    ...nouns.flatMap((noun) => [`{0} ${noun}`, `{0} ${noun}s`]),
  ]);
  expect(
    [...keys].filter((key) => !bundle[key]),
    "missing",
  ).toEqual([]);
  expect(
    Object.keys(bundle).filter((key) => !keys.has(key)),
    "unused",
  ).toEqual([]);
});

test("the manifest's texts are all in both languages, and no others", () => {
  const keys = new Set(read("package.json").match(/(?<="%)[\w.]+(?=%")/g));
  for (const strings of [english, chinese]) expect(Object.keys(strings).sort()).toEqual([...keys].sort());
});

test("a translation has the placeholders, icons and command links of its English", () => {
  const marks = (text: string) => text.match(/\{\w+\}|\$\([\w-]+\)|\]\(command:[^)]+\)/g)?.sort();
  const pairs = [
    ...Object.entries(bundle),
    ...Object.entries(english).map(([key, text]) => [text, chinese[key]]),
  ];
  for (const [text, translated] of pairs) expect(marks(translated!), text).toEqual(marks(text!));
});

test("each page of the walkthrough exists in both languages", () => {
  const pages = Object.keys(english).filter((key) => key.endsWith(".page"));
  expect(pages.length).toBeGreaterThan(0);
  for (const key of pages) {
    expect(read(english[key]!)).toMatch(/^# \w/);
    expect(read(chinese[key]!)).toMatch(/^# \p{Script=Han}/u);
  }
});

test("no page has words that bypass translation", () => {
  const isWorded = (node: ts.Node) =>
    ts.isJsxText(node) ||
    (ts.isStringLiteral(node) &&
      ts.isJsxAttribute(node.parent) &&
      WORDED_ATTRIBUTES.test(node.parent.name.getText()));
  const words = nodes.filter(isWorded).map((node) => node.getText().trim());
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
  config({ contents: bundle });
  expect(statusWords(summary)).toBe("出错，2 个任务失败：no {0} $&");
  expect(formatUsage({ requests: 1, tokens: 1200, estimated: true })).toBe(
    "1 次请求，1,200 个 token（估算），费用未知",
  );
});
