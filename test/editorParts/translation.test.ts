import fs from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";

const read = (file: string) => fs.readFileSync(file, "utf8");
const stringsOf = (file: string) => JSON.parse(read(file)) as Record<string, string>;
const bundle = stringsOf("l10n/bundle.l10n.zh-cn.json");
const [english, chinese] = [stringsOf("package.nls.json"), stringsOf("package.nls.zh-cn.json")];

function literalsOf(node: ts.Node): string[] {
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].flatMap(literalsOf);
  return ts.isStringLiteralLike(node) ? [node.text] : [];
}

/** Authoring knows no editor, so its progress messages are translated by whoever shows them. */
function keysIn(node: ts.Node): string[] {
  const key =
    ts.isCallExpression(node) &&
    /\b(l10n\.t|onProgress)$|^t$/.test(node.expression.getText()) &&
    node.arguments[0];
  return [...(key ? literalsOf(key) : []), ...node.getChildren().flatMap(keysIn)];
}

test("every text has a translation, and every translation is used", () => {
  const keys = ["extension/editor", "extension/app", "extension/runs", "extension/runtime"]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => [folder, name].join("/")))
    .filter((file) => file.endsWith(".ts") && !/editor.panels/.test(file))
    .flatMap((file) => keysIn(ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest, true)));
  expect(Object.keys(bundle).sort()).toEqual([...new Set(keys)].sort());
});

test("the manifest's texts are all in both languages, and no others", () => {
  const keys = new Set(read("package.json").match(/(?<="%)[\w.]+(?=%")/g));
  for (const strings of [english, chinese]) expect(Object.keys(strings).sort()).toEqual([...keys].sort());
});

test("a translation has the placeholders, icons and command links of its English", () => {
  const marks = (text: string) => text.match(/\{\d+\}|\$\([\w-]+\)|\]\(command:[^)]+\)/g)?.sort();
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
