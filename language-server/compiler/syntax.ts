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

const isSum = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken;

/** The operands of `a + b + c`, or undefined for any other node. */
export function termsOf(node: ts.Node): ts.Expression[] | undefined {
  if (!isSum(node)) return undefined;
  const terms: ts.Expression[] = [];
  let rest: ts.Expression = node;
  for (; isSum(rest); rest = rest.left) terms.push(rest.right);
  return [rest, ...terms.reverse()];
}

/** As `ts.forEachChild`, but a chain of `+` is one node: a long prompt would overflow the stack link by link. */
export function forEachPart<T>(node: ts.Node, visit: (part: ts.Node) => T | undefined): T | undefined {
  const terms = termsOf(node);
  if (!terms) return ts.forEachChild(node, visit);
  for (const term of terms) {
    const found = visit(term);
    if (found) return found;
  }
  return undefined;
}

/** Visits every node under `root`, parents first. */
export function walk(root: ts.Node, visit: (node: ts.Node) => void): void {
  const step = (node: ts.Node): void => {
    visit(node);
    forEachPart(node, step);
  };
  forEachPart(root, step);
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
  const coveringItem = (list: readonly ts.Node[]) =>
    covering(list[lastAtOrBefore(list.length, (index) => list[index]!.pos, offset)]);
  let node = root;
  for (let child; (child = node.forEachChild(covering, coveringItem));) node = child;
  return node;
}

/** The same whichever line ends the file was saved with. */
export function writtenText(node: ts.Node): string {
  return node.getText().replaceAll("\r\n", "\n");
}

/** Whether `await` may be written here. The script's own body is an async function. */
export function isInAsyncCode(node: ts.Node): boolean {
  const around = ts.findAncestor(node.parent, ts.isFunctionLike);
  return !!around && (ts.getCombinedModifierFlags(around) & ts.ModifierFlags.Async) !== 0;
}
