import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { libraryName, symbolRead } from "../symbols";
import { unwrap, walk } from "../syntax";
import type { RuleContext } from "./context";

const readsClock = (what: string) =>
  t(
    "{0} reads the clock, so a resumed run could take another path. Pass the time in `args`, or get it from world.run(), whose result is recorded.",
    what,
  );
const isChance = () =>
  t(
    "Math.random() gives a new number each time, so a resumed run could take another path. Use an index or a counter, or pass a seed in `args`.",
  );

export function checkDeterminism({ body, checker, findings, text }: RuleContext): void {
  if (!/Date|random/.test(text.source)) return;
  walk(body, (node) => {
    if (ts.isIdentifier(node) || ts.isStringLiteralLike(node)) {
      if ((node.text !== "now" && node.text !== "random") || ts.isQualifiedName(node.parent)) return;
      const name = libraryName(symbolRead(checker, node));
      const place = ts.isPropertyAccessExpression(node.parent) ? node.parent : node;
      if (name === "Date.now") findings.add(Code.clockOrChance, place, readsClock("Date.now()"));
      if (name === "Math.random") findings.add(Code.clockOrChance, place, isChance());
    } else if (ts.isNewExpression(node) || ts.isCallExpression(node)) {
      const what = clockCall(checker, node);
      if (what) findings.add(Code.clockOrChance, node, readsClock(what));
    }
  });
}

function clockCall(checker: ts.TypeChecker, call: ts.NewExpression | ts.CallExpression): string | undefined {
  const callee = unwrap(call.expression);
  const spelling = ts.isPropertyAccessExpression(callee)
    ? callee.name.text
    : ts.isIdentifier(callee) && callee.text;
  const isDate = () => libraryName(checker.getTypeAtLocation(callee).getSymbol()) === "DateConstructor";
  if (ts.isNewExpression(call))
    return !call.arguments?.length && isDate() ? t("new Date() with no argument") : undefined;
  if (spelling === "Date") return isDate() ? "Date()" : undefined;
  if (call.arguments.length > 0 || (spelling !== "format" && spelling !== "formatToParts")) return undefined;
  const isFormatter = libraryName(checker.getSymbolAtLocation(callee))?.startsWith("DateTimeFormat.");
  return isFormatter ? t("{0}() with no date", spelling) : undefined;
}
