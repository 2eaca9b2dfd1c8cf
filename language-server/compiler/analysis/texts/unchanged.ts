import ts from "typescript";
import { unionMembers } from "../../symbols";
import { isAssignment, isInlineFunction, walk } from "../../syntax";
import { declarationOf, isConstant } from "../constants";
import type { Interpreter } from "../values/frame";
import { bare, isAccess } from "../values/patterns";

/** Methods of a list that leave it as it is, and give back none of its items. */
const SUMMARISING = new Set(["join", "includes", "indexOf", "map", "flatMap", "forEach", "some", "every"]);
/** These leave it as it is too, but what they give back holds its items. */
const SELECTING = new Set(["filter", "slice", "concat", "find", "at", "entries", "values"]);
const COPYING = /^Object\.(keys|values|entries|freeze)$/;

/** A script, with what the value pass has found out about it if that has run. */
export type Source = Pick<Interpreter, "script"> & Partial<Pick<Interpreter, "table" | "reassigned">>;

const verdicts = new WeakMap<ts.Node, boolean>();

/**
 * Whether nothing can change the list or object that a name holds, at any depth. Approval shows such a value as
 * it will run, so any use that is not known to be harmless counts as a change.
 */
export function isUnchanged(source: Source, declaration: ts.NamedDeclaration): boolean {
  const { script } = source;
  const { name } = declaration;
  if (!name) return false;
  if (ts.isObjectBindingPattern(name) || ts.isArrayBindingPattern(name))
    return name.elements.every((part) => ts.isOmittedExpression(part) || isUnchanged(source, part));
  if (!ts.isIdentifier(name)) return false;
  if (verdicts.has(declaration)) return verdicts.get(declaration)!;
  verdicts.set(declaration, false);
  const uses: ts.Identifier[] = [];
  walk(ts.findAncestor(declaration, ts.isFunctionLike)!, (node) => {
    if (ts.isIdentifier(node) && node.text === name.text && isUse(node)) uses.push(node);
  });
  const verdict = uses.every((use) => declarationOf(script, use) !== declaration || isHarmless(source, use));
  verdicts.set(declaration, verdict);
  return verdict;
}

function isUse(node: ts.Identifier): boolean {
  const { parent } = node;
  if (ts.isTypeQueryNode(parent)) return false;
  return ts.isShorthandPropertyAssignment(parent) || (parent as ts.NamedDeclaration).name !== node;
}

const PRIMITIVE =
  ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike | ts.TypeFlags.BooleanLike | ts.TypeFlags.Undefined;
const isPrimitive = (type: ts.Type | undefined) =>
  !!type && unionMembers(type).every(({ flags }) => flags & PRIMITIVE);

function isWritten(node: ts.Node): boolean {
  const { parent } = node;
  if (isAssignment(parent)) return parent.left === node;
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  if (ts.isPrefixUnaryExpression(parent)) return parent.operator !== ts.SyntaxKind.ExclamationToken;
  if (ts.isPostfixUnaryExpression(parent) || ts.isDeleteExpression(parent)) return true;
  return passesOn(parent, node) && isWritten(parent);
}

/** Whether `parent` is its child again, or a literal around it. */
function passesOn(parent: ts.Node, child: ts.Node): boolean {
  if (ts.isConditionalExpression(parent)) return parent.condition !== child;
  return (
    (ts.isExpression(parent) && bare(parent) !== parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isPropertyAssignment(parent) ||
    ts.isShorthandPropertyAssignment(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isSpreadAssignment(parent)
  );
}

/** Follows the value of `node` to where it goes. */
function isHarmless(source: Source, node: ts.Node): boolean {
  const { checker } = source.script;
  const { parent } = node;
  const type =
    ts.isExpression(node) && !ts.isSpreadElement(node) ? checker.getTypeAtLocation(node) : undefined;
  if (isPrimitive(type)) return true;
  const isFlat = isPrimitive(type?.getNumberIndexType());
  const allUnchanged = (declarations: readonly ts.NamedDeclaration[]) =>
    declarations.every((declaration) => isUnchanged(source, declaration));
  const leavesArguments = (helper: ts.FunctionLikeDeclaration) =>
    allUnchanged(helper.parameters) && !usesArgumentsObject(helper);

  if (ts.isTemplateSpan(parent) || (isFlat && ts.isSpreadElement(parent))) return true;
  if (passesOn(parent, node)) return isHarmless(source, parent);
  if (ts.isVariableDeclaration(parent) || ts.isParameter(parent)) return allUnchanged([parent]);
  if (ts.isForOfStatement(parent) && ts.isVariableDeclarationList(parent.initializer))
    return isFlat || allUnchanged(parent.initializer.declarations);
  if (ts.isCallExpression(parent) && parent.expression !== node) {
    const callee = parent.expression.getText();
    if (source.table?.byCall.get(parent)?.kind === "world-read" || callee === "JSON.stringify") return true;
    if (COPYING.test(callee)) return isHarmless(source, parent);
    const helper = functionNamed(source, parent.expression);
    return !!helper && leavesArguments(helper);
  }
  if (!isAccess(parent) || parent.expression !== node || isWritten(parent)) return false;

  const call = parent.parent;
  if (!ts.isCallExpression(call) || call.expression !== parent) return isHarmless(source, parent);
  const method = ts.isPropertyAccessExpression(parent) && type?.getNumberIndexType() ? parent.name.text : "";
  if (!SUMMARISING.has(method) && !SELECTING.has(method)) return false;
  const callbacks = call.arguments.flatMap((argument) => functionNamed(source, argument) ?? []);
  if (!callbacks.every(leavesArguments)) return false;
  const isUnknownCallback = (argument: ts.Expression) =>
    !functionNamed(source, argument) && checker.getTypeAtLocation(argument).getCallSignatures().length > 0;
  if (isFlat) return true;
  return !call.arguments.some(isUnknownCallback) && (SUMMARISING.has(method) || isHarmless(source, call));
}

function usesArgumentsObject(helper: ts.Node): boolean {
  let uses = false;
  walk(helper, (node) => void (uses ||= ts.isIdentifier(node) && node.text === "arguments" && isUse(node)));
  return uses;
}

/** The function that an expression surely is: one written in place, declared, or held by a constant. */
export function functionNamed(
  { script, reassigned }: Source,
  written: ts.Expression,
): ts.FunctionLikeDeclaration | undefined {
  const node = bare(written);
  if (isInlineFunction(node)) return node;
  const declaration = declarationOf(script, node);
  if (!declaration || reassigned?.has(declaration)) return undefined;
  if (ts.isFunctionDeclaration(declaration)) return declaration.body && declaration;
  const value = isConstant(declaration) && declaration.initializer && bare(declaration.initializer);
  return value && isInlineFunction(value) ? value : undefined;
}
