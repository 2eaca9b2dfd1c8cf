import ts from "typescript";
import type { TypedScript } from "../program";
import { unwrap } from "../syntax";

export function declarationOf({ checker }: TypedScript, node: ts.Node): ts.Declaration | undefined {
  if (!ts.isIdentifier(node)) return undefined;
  return checker.resolveName(node.text, node, ts.SymbolFlags.Value, false)?.valueDeclaration;
}

export function isConstant(declaration: ts.Node | undefined): declaration is ts.VariableDeclaration {
  return (
    !!declaration &&
    ts.isVariableDeclaration(declaration) &&
    !!(declaration.parent.flags & ts.NodeFlags.Const)
  );
}

/** A number written out, or a `const` that was set to one. */
export function constantNumber(script: TypedScript, written: ts.Expression): number | undefined {
  const declaration = declarationOf(script, unwrap(written));
  const node = unwrap((isConstant(declaration) && declaration.initializer) || written);
  return ts.isNumericLiteral(node) ? Number(node.text) : undefined;
}

/** Whether a loop such as `for (let round = 1; round <= MAX; …)` surely runs once. */
export function firstTestPasses(script: TypedScript, { initializer, condition }: ts.ForStatement): boolean {
  if (!initializer || !ts.isVariableDeclarationList(initializer)) return false;
  if (!condition || !ts.isBinaryExpression(condition) || !ts.isIdentifier(condition.left)) return false;
  const counter = condition.left.text;
  const start = initializer.declarations.find(({ name }) => ts.isIdentifier(name) && name.text === counter);
  const first = start?.initializer && constantNumber(script, start.initializer);
  const bound = constantNumber(script, condition.right);
  if (first === undefined || bound === undefined) return false;
  const operator = condition.operatorToken.getText();
  return first === bound ? ["<=", ">="].includes(operator) : operator.startsWith(first < bound ? "<" : ">");
}
