import ts from "typescript";
import type { Json } from "../../../extension/base/json";
import { constInitializer } from "../symbols";
import { termsOf, unwrap } from "../syntax";

/** Constants may name one another, and a few lines of those can spell a vast value. */
const MAX_NODES = 20_000;
const WORDS = new Map<ts.SyntaxKind, Json>([
  [ts.SyntaxKind.TrueKeyword, true],
  [ts.SyntaxKind.FalseKeyword, false],
  [ts.SyntaxKind.NullKeyword, null],
]);

/** The JSON that an expression spells, or undefined if any of it is computed. With a checker it follows constants. */
export function literalValue(expression: ts.Expression, checker?: ts.TypeChecker): Json | undefined {
  const open = new Set<ts.Node>();
  let nodes = 0;

  function all(parts: readonly (ts.Expression | undefined)[]): Json[] | undefined {
    const values = parts.map((part) => part && valueOf(part));
    return values.includes(undefined) ? undefined : (values as Json[]);
  }

  function valueOf(written: ts.Expression): Json | undefined {
    const node = unwrap(written);
    if (++nodes > MAX_NODES) return undefined;
    if (ts.isStringLiteralLike(node)) return node.text;
    if (ts.isNumericLiteral(node)) return Number(node.text);
    if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.MinusToken)
      return ts.isNumericLiteral(node.operand) ? -Number(node.operand.text) : undefined;
    if (ts.isArrayLiteralExpression(node)) return all(node.elements);
    if (ts.isObjectLiteralExpression(node)) {
      const values = all(node.properties.map(plainValueOf));
      const keys = node.properties.map(({ name }) => (name as ts.Identifier | undefined)?.text ?? "");
      return values && Object.fromEntries(keys.map((key, index) => [key, values[index]!]));
    }
    const terms = termsOf(node);
    if (terms) {
      const texts = all(terms);
      return texts?.every((text) => typeof text === "string") ? texts.join("") : undefined;
    }
    const constant = checker && constInitializer(checker, node);
    if (!constant || open.has(constant)) return WORDS.get(node.kind);
    open.add(constant);
    const value = valueOf(constant);
    open.delete(constant);
    return value;
  }
  return valueOf(expression);
}

function plainValueOf(member: ts.ObjectLiteralElementLike): ts.Expression | undefined {
  if (ts.isShorthandPropertyAssignment(member)) return member.name;
  return ts.isPropertyAssignment(member) && !ts.isComputedPropertyName(member.name)
    ? member.initializer
    : undefined;
}
