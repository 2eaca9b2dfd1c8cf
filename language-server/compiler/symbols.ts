import ts from "typescript";
import { FACADE_FILE, LIB_FILE } from "./program";
import { literalText, unwrap } from "./syntax";

function qualifiedName(declaration: ts.Declaration, name: string): string {
  const owner = ts.isTypeLiteralNode(declaration.parent) ? declaration.parent.parent : declaration.parent;
  const isContainer = ts.isInterfaceDeclaration(owner) || ts.isVariableDeclaration(owner);
  if (!isContainer || !ts.isIdentifier(owner.name)) return name;
  return `${owner.name.text.replace(/Constructor$/, "")}.${name}`;
}

function nameIn(fileName: string, symbol: ts.Symbol | undefined): string | undefined {
  const declaration = symbol?.declarations?.find((node) => node.getSourceFile().fileName === fileName);
  return symbol && declaration && qualifiedName(declaration, symbol.name);
}

/** Such as `log`, `git.log` or `Agent.ask`; undefined for a script's own symbol, however it is spelt. */
export function facadeName(symbol: ts.Symbol | undefined): string | undefined {
  return nameIn(FACADE_FILE, symbol);
}

/** Such as `Date`, `Promise.all` or `Array.map`, for a symbol of the standard library. */
export function libraryName(symbol: ts.Symbol | undefined): string | undefined {
  return nameIn(LIB_FILE, symbol);
}

/** The symbol that a name reads, also where it is shorthand: `{ args }` or `const { read } = files`. */
export function symbolRead(checker: ts.TypeChecker, name: ts.Node & { text: string }): ts.Symbol | undefined {
  const { parent } = name;
  if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === name) {
    if (!ts.isObjectBindingPattern(parent.parent) || parent.dotDotDotToken) return undefined;
    return checker.getTypeAtLocation(parent.parent).getNonNullableType().getProperty(name.text);
  }
  const isKey =
    (ts.isShorthandPropertyAssignment(parent) || ts.isPropertyAssignment(parent)) && parent.name === name;
  if (isKey && ts.isIdentifier(name) && isAssignmentPattern(parent.parent)) {
    return checker.getPropertySymbolOfDestructuringAssignment(name);
  }
  if (isKey && ts.isShorthandPropertyAssignment(parent)) {
    return checker.getShorthandAssignmentValueSymbol(parent);
  }
  if (ts.isStringLiteralLike(name)) {
    if (!ts.isElementAccessExpression(parent) || parent.argumentExpression !== name) return undefined;
    return checker.getTypeAtLocation(parent.expression).getNonNullableType().getProperty(name.text);
  }
  return isKey ? undefined : checker.getSymbolAtLocation(name);
}

function isAssignmentPattern(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) {
    return parent.left === node && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
  }
  if (ts.isForOfStatement(parent)) return parent.initializer === node;
  if (ts.isPropertyAssignment(parent)) return isAssignmentPattern(parent.parent);
  return ts.isArrayLiteralExpression(parent) && isAssignmentPattern(parent);
}

/** What a `const` was set to, if the expression names one. */
export function constInitializer(
  checker: ts.TypeChecker,
  expression: ts.Expression,
): ts.Expression | undefined {
  const name = unwrap(expression);
  const declaration = ts.isIdentifier(name) ? symbolRead(checker, name)?.valueDeclaration : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration)) return undefined;
  return declaration.parent.flags & ts.NodeFlags.Const ? declaration.initializer : undefined;
}

/** The value of a string literal, or of a `const` set to one. */
export function constantText(checker: ts.TypeChecker, expression: ts.Expression): string | undefined {
  return literalText(unwrap(expression)) ?? literalText(constInitializer(checker, expression));
}

export function unionMembers(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}
