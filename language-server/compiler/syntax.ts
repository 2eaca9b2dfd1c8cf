import ts from "typescript";
import { lastAtOrBefore } from "./text";

/** The value of a quoted string, or of a template with no substitutions. */
export function literalText(node: ts.Node | undefined): string | undefined {
  return node && ts.isStringLiteralLike(node) ? node.text : undefined;
}

function isTransparent(node: ts.Node): node is ts.ParenthesizedExpression | ts.NonNullExpression {
  return ts.isParenthesizedExpression(node) || ts.isNonNullExpression(node);
}

/** The expression inside any parentheses and `!`. */
export function unwrap(node: ts.Expression): ts.Expression {
  return isTransparent(node) ? unwrap(node.expression) : node;
}

/** The expression with the parentheses and `!` around it. */
export function outermost(node: ts.Node): ts.Node {
  return isTransparent(node.parent) ? outermost(node.parent) : node;
}

export function isInlineFunction(node: ts.Node): node is ts.ArrowFunction | ts.FunctionExpression {
  return ts.isArrowFunction(node) || ts.isFunctionExpression(node);
}

export function isAssignment(node: ts.Node): node is ts.AssignmentExpression<ts.AssignmentOperatorToken> {
  const operator = ts.isBinaryExpression(node) ? node.operatorToken.kind : ts.SyntaxKind.Unknown;
  return operator >= ts.SyntaxKind.FirstAssignment && operator <= ts.SyntaxKind.LastAssignment;
}

/** Visits every node under `root`, parents first. */
export function walk(root: ts.Node, visit: (node: ts.Node) => void): void {
  const step = (node: ts.Node): void => {
    visit(node);
    ts.forEachChild(node, step);
  };
  ts.forEachChild(root, step);
}

/** The value written for `name` in an inline object literal. */
export function propertyValue(object: ts.Expression | undefined, name: string): ts.Expression | undefined {
  const literal = object && unwrap(object);
  if (!literal || !ts.isObjectLiteralExpression(literal)) return undefined;
  const property = literal.properties.findLast(
    (member) => member.name && "text" in member.name && member.name.text === name,
  );
  if (property && ts.isPropertyAssignment(property)) return property.initializer;
  return property && ts.isShorthandPropertyAssignment(property) ? property.name : undefined;
}

/** The innermost node that covers an offset. */
export function nodeAt(root: ts.Node, offset: number): ts.Node {
  const covering = (node?: ts.Node) => (node && node.pos <= offset && offset < node.end ? node : undefined);
  const child = root.forEachChild(covering, (list) =>
    covering(list[lastAtOrBefore(list.length, (index) => list[index]!.pos, offset)]),
  );
  return child ? nodeAt(child, offset) : root;
}
