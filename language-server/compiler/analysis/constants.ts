import ts from "typescript";
import type { TypedScript } from "../program";
import { unwrap } from "../syntax";

/** What a `const` was set to, or else the expression itself. */
export function constantOf({ checker }: TypedScript, written: ts.Expression): ts.Expression {
  const node = unwrap(written);
  if (!ts.isIdentifier(node)) return node;
  const declaration = checker.resolveName(node.text, node, ts.SymbolFlags.Value, false)?.valueDeclaration;
  const isConst =
    declaration && ts.isVariableDeclaration(declaration) && declaration.parent.flags & ts.NodeFlags.Const;
  return isConst && declaration.initializer ? unwrap(declaration.initializer) : node;
}

export function constantNumber(script: TypedScript, written: ts.Expression): number | undefined {
  const node = constantOf(script, written);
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
