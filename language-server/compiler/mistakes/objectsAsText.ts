import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import type { RuleContext } from "../rules/context";
import { facadeName, libraryName, unionMembers } from "../symbols";
import { isInAsyncCode, termsOf } from "../syntax";

type Unprintable = "object" | "collection" | "promise";

const PRINTED_AS = { object: "[object Object]", promise: "[object Promise]" };
const COLLECTIONS = /^(Readonly)?(Map|Set)$|Iterator$|^Generator$/;

/** Looks at each place where a node turns a value into text: a template, `+`, `String()`, `toString()` and `join()`. */
export function checkObjectsAsText(context: RuleContext, node: ts.Node): void {
  const { checker } = context;
  const isText = (term: ts.Expression) =>
    isWrittenText(term) || (checker.getTypeAtLocation(term).flags & ts.TypeFlags.StringLike) !== 0;
  if (ts.isTemplateExpression(node)) {
    if (ts.isTaggedTemplateExpression(node.parent) && node.parent.tag.getText() !== "String.raw") return;
    for (const { expression } of node.templateSpans) checkValue(context, expression);
  } else if (ts.isBinaryExpression(node)) {
    const isAppend = node.operatorToken.kind === ts.SyntaxKind.PlusEqualsToken;
    const terms = isAppend ? [node.left, node.right] : termsOf(node);
    if (terms && (terms.some(isWrittenText) || terms.some(isText)))
      for (const term of terms) checkValue(context, term);
  } else if (ts.isCallExpression(node)) {
    const callee = node.expression;
    if (ts.isPropertyAccessExpression(callee) && callee.name.text === "join") checkJoin(context, callee);
    else if (ts.isPropertyAccessExpression(callee) && callee.name.text === "toString")
      checkValue(context, callee.expression, node);
    else if (ts.isIdentifier(callee) && callee.text === "String" && node.arguments[0]) {
      if (libraryName(checker.getSymbolAtLocation(callee))) checkValue(context, node.arguments[0]);
    }
  }
}

const isWrittenText = (node: ts.Node) => ts.isStringLiteralLike(node) || ts.isTemplateExpression(node);

function checkValue({ checker, findings }: RuleContext, value: ts.Expression, whole: ts.Node = value): void {
  if (isWrittenText(value)) return;
  const type = checker.getTypeAtLocation(value);
  const kind = unprintable(checker, type);
  if (!kind) return;
  const written = value.getText();
  if (kind === "promise") {
    const isOne = !checker.isArrayLikeType(type);
    const awaited = isOne ? `await ${written}` : `await Promise.all(${written})`;
    const fix = isInAsyncCode(value) ? findings.fix(t("Await it"), [value, awaited]) : undefined;
    const message = t('As text, this reads "{0}". Await it first.', PRINTED_AS.promise);
    return findings.add(Code.objectAsText, value, message, fix);
  }
  const name = type.getNonNullableType().getSymbol()?.name.replace("Readonly", "");
  const json = `JSON.stringify(${kind === "collection" ? `[...${written}]` : written})`;
  const message = t(
    'As text, this reads "{0}", and its contents are lost. Write {1}, or pick the parts that are needed.',
    kind === "collection" && name ? `[object ${name}]` : PRINTED_AS.object,
    written.length > 40 ? "JSON.stringify(…)" : json,
  );
  findings.add(Code.objectAsText, value, message, findings.fix(t("Write it as JSON"), [whole, json]));
}

function checkJoin(
  { checker, findings }: RuleContext,
  { expression, name }: ts.PropertyAccessExpression,
): void {
  const list = checker.getTypeAtLocation(expression).getNonNullableType();
  const kind = checker.isArrayLikeType(list) && unprintable(checker, list);
  if (!kind) return;
  if (kind === "promise")
    return findings.add(
      Code.objectAsText,
      name,
      t('As text, this reads "{0}". Await it first.', PRINTED_AS.promise),
    );
  const message = t(
    'Each item is joined as "{0}", and its contents are lost. Map the items to text first.',
    PRINTED_AS.object,
  );
  const fix = findings.fix(t("Write each item as JSON"), [name, "map((item) => JSON.stringify(item)).join"]);
  findings.add(Code.objectAsText, name, message, kind === "object" ? fix : undefined);
}

/** Why a value of this type may lose its contents as text, if it may. */
function unprintable(
  checker: ts.TypeChecker,
  type: ts.Type,
  seen = new Set<ts.Type>(),
): Unprintable | undefined {
  if (!(type.flags & ts.TypeFlags.StructuredOrInstantiable) || seen.has(type)) return undefined;
  seen.add(type);
  const known = checker.getBaseConstraintOfType(type) ?? type;
  if (known.isUnion())
    return unionMembers(known)
      .map((member) => unprintable(checker, member, seen))
      .find(Boolean);
  const parts = known.isIntersection() ? known.types : [known];
  if (!parts.every(({ flags }) => flags & ts.TypeFlags.Object)) return undefined;
  if (checker.isArrayLikeType(known)) {
    const item = known.getNumberIndexType();
    const kind = item && unprintable(checker, item, seen);
    return kind === "collection" ? "object" : kind;
  }
  if (known.getProperty("then")) return "promise";
  const symbol = known.getSymbol();
  if (COLLECTIONS.test(libraryName(symbol) ?? "")) return "collection";
  // `{}` is what TypeScript makes of an `unknown` that is not null. A function prints its source.
  const isVague = known.getProperties().length === 0 && !known.getStringIndexType();
  const printsItself =
    known.getCallSignatures().length > 0 ||
    known.getProperty("stack") ||
    known.getProperties().some(({ name }) => name === "toString" || name.startsWith("__@toPrimitive")) ||
    ["RegExp", "Object"].includes(libraryName(symbol) ?? "") ||
    facadeName(symbol) === "ModelRef";
  return isVague || printsItself ? undefined : "object";
}
