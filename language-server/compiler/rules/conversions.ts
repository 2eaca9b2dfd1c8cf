import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { isOneOf, NAMESPACES } from "../facade/members";
import { facadeName, libraryName, unionMembers } from "../symbols";
import { isAssignment, isInlineFunction, outermost, unwrap, walk } from "../syntax";
import type { RuleContext } from "./context";
import { FacadeTypes } from "./facadeTypes";

// These take `any` or `{}`, but hand back nothing through which a facade function could be called.
const INSPECTORS = [
  "Object.keys",
  "Object.getOwnPropertyNames",
  "Object.hasOwn",
  "Object.is",
  "Array.isArray",
  "JSON.stringify",
  "Boolean",
  "String",
];

/** Reports a subagent, or `files` and the like, given a type through which its calls would have no site. */
export function checkConversions(context: RuleContext): void {
  const { body, checker, file, findings } = context;
  if (!passesFacadeValues(context)) return;
  const types = new FacadeTypes(checker);

  function check(value: ts.Expression, targetOf: () => ts.Type | undefined): void {
    if (isPlainValue(unwrap(value))) return;
    const source = checker.getTypeAtLocation(value);
    const target = types.heldBy(source) ? targetOf() : undefined;
    if (target) compare(value, source, target);
    // A callback converts the other way: from what it will be given to what it declares.
    const [signature] = source.getCallSignatures();
    const declaration = signature?.getDeclaration();
    if (!signature || declaration?.getSourceFile() !== file) return;
    if (!declaration.parameters.some((parameter) => parameter.type)) return;
    const given = checker.getContextualType(value)?.getNonNullableType().getCallSignatures()[0];
    for (const index of signature.parameters.slice(0, given?.parameters.length ?? 0).keys()) {
      compare(value, given!.getTypeParameterAtPosition(index), signature.getTypeParameterAtPosition(index));
    }
  }

  function compare(value: ts.Expression, source: ts.Type, target: ts.Type): void {
    const lost = types.lostBetween(source, target);
    if (!lost) return;
    const advice =
      lost === "Agent"
        ? t("Give it the type Agent, or pass on its answer.")
        : lost === "Worktree"
          ? t("Give it the type Worktree.")
          : t("Call {0} directly.", lost);
    const message = t(
      "This turns a value that holds {0} into {1}, which hides its calls from the graph and the journal. {2}",
      lost,
      checker.typeToString(target),
      advice,
    );
    findings.add(Code.facadeEscapes, value, message);
  }

  function checkComputedKey(object: ts.Node, key: ts.Expression): void {
    const type = checker.getTypeAtLocation(object).getNonNullableType();
    const names = types.ownerOf(type) ? unionMembers(checker.getTypeAtLocation(key)) : [];
    if (!names.some((name) => !name.isStringLiteral() || facadeName(type.getProperty(name.value)))) return;
    const message = t(
      "A computed key hides which function is called. Write each call with a dot and its name.",
    );
    findings.add(Code.facadeEscapes, key, message);
  }

  /** TypeScript gives a copy the type of its original, but only the very object is a subagent. */
  function checkCopy(original: ts.Node, at = original): void {
    const members = unionMembers(checker.getTypeAtLocation(original));
    const owners = members.map((type) => types.ownerOf(checker.getApparentType(type)));
    if (!owners.includes("Agent") && !owners.includes("Worktree")) return;
    const message = owners.includes("Agent")
      ? t("A copy of an Agent is not a subagent. Keep the Agent itself in a field: { subagent, role }.")
      : t("A copy of a Worktree is not a worktree. Keep the Worktree itself in a field: { tree, name }.");
    findings.add(Code.facadeEscapes, at, message);
  }

  const inContext = (value: ts.Expression) => check(value, () => checker.getContextualType(value));

  walk(body, (node) => {
    if (ts.isSpreadAssignment(node)) checkCopy(node.expression);
    else if (ts.isObjectBindingPattern(node)) {
      if (node.elements.at(-1)?.dotDotDotToken) checkCopy(node, node.elements.at(-1));
    } else if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
      for (const original of copiedBy(checker, node)) checkCopy(original);
      for (const argument of node.arguments ?? []) {
        const value = ts.isSpreadElement(argument) ? argument.expression : argument;
        check(value, () => (keepsTypes(checker, node) ? undefined : checker.getContextualType(argument)));
      }
    } else if (ts.isElementAccessExpression(node)) checkComputedKey(node.expression, node.argumentExpression);
    else if (ts.isComputedPropertyName(node)) {
      if (ts.isBindingElement(node.parent)) checkComputedKey(node.parent.parent, node.expression);
    } else if (ts.isAssertionExpression(node)) {
      if (!ts.isConstTypeReference(node.type)) check(node.expression, () => checker.getTypeAtLocation(node));
    } else if (ts.isVariableDeclaration(node) || ts.isParameter(node) || ts.isPropertyDeclaration(node)) {
      if (node.type && node.initializer) inContext(node.initializer);
    } else if (ts.isReturnStatement(node) || ts.isYieldExpression(node)) {
      if (node.expression && declaresResult(node)) inContext(node.expression);
    } else if (ts.isArrowFunction(node)) {
      if (node.type && !ts.isBlock(node.body)) inContext(node.body);
    } else if (isAssignment(node) && !isInferredLater(checker, node.left)) {
      check(node.right, () => checker.getContextualType(node.right) ?? checker.getTypeAtLocation(node.left));
    }
  });
}

/** Most scripts only ever write `agent().ask()` or `name.ask()`, and can skip the costly search. */
function passesFacadeValues({ table, body }: RuleContext): boolean {
  if ([...table.values.values()].some((value) => isOneOf(NAMESPACES, value))) return true;
  const receivers = new Set<ts.Node | undefined>(table.calls.map(({ receiver }) => receiver));
  const names = new Set<string>();
  for (const { member, call } of table.calls) {
    if ((member !== "agent" && member !== "worktree") || receivers.has(outermost(call))) continue;
    const { parent } = call;
    if (!ts.isVariableDeclaration(parent) || parent.type || !ts.isIdentifier(parent.name)) return true;
    names.add(parent.name.text);
    receivers.add(parent.name);
  }
  let passes = false;
  if (names.size > 0) {
    walk(body, (node) => (passes ||= ts.isIdentifier(node) && names.has(node.text) && !receivers.has(node)));
  }
  return passes;
}

function isPlainValue(node: ts.Expression): boolean {
  return ts.isLiteralExpression(node) || ts.isTemplateExpression(node) || ts.isPrefixUnaryExpression(node);
}

/** A function whose result type is inferred converts nothing itself; where it is passed, it may. */
function declaresResult(node: ts.Node): boolean {
  return !!ts.findAncestor(node, ts.isFunctionLike)?.type;
}

/** `let x;` and `const xs = []` look like `any`, but take the type of what is put in them. */
function isInferredLater(checker: ts.TypeChecker, target: ts.Node): boolean {
  const inPart = (part: ts.Node) =>
    isInferredLater(checker, ts.isPropertyAssignment(part) ? part.initializer : part);
  if (ts.isArrayLiteralExpression(target)) return target.elements.some(inPart);
  if (ts.isObjectLiteralExpression(target)) return target.properties.some(inPart);
  const name = ts.isElementAccessExpression(target) ? target.expression : target;
  const variable = ts.isIdentifier(name)
    ? checker.getSymbolAtLocation(name)
    : checker.getShorthandAssignmentValueSymbol(name);
  const declaration = variable?.valueDeclaration;
  if (!declaration || !ts.isVariableDeclaration(declaration) || declaration.type) return false;
  const { initializer: value } = declaration;
  if (!value || value.kind === ts.SyntaxKind.NullKeyword) return true;
  return ts.isArrayLiteralExpression(value) ? value.elements.length === 0 : value.getText() === "undefined";
}

/** A subagent is frozen, so it cannot be the target of `Object.assign` either. */
function copiedBy(checker: ts.TypeChecker, call: ts.CallExpression | ts.NewExpression): readonly ts.Node[] {
  const callee = unwrap(call.expression);
  const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
  if (!ts.isIdentifier(name) || !["assign", "Proxy"].includes(name.text)) return [];
  return libraryName(checker.getSymbolAtLocation(name)) ? (call.arguments ?? []) : [];
}

function keepsTypes(checker: ts.TypeChecker, call: ts.CallExpression | ts.NewExpression): boolean {
  const callee = unwrap(call.expression);
  if (isInlineFunction(callee)) return false;
  const name = libraryName(checker.getSymbolAtLocation(callee));
  const isAppend = name === "Array.push" || name === "Array.unshift";
  if (isAppend && ts.isPropertyAccessExpression(callee)) return isInferredLater(checker, callee.expression);
  return isOneOf(INSPECTORS, name) || PREDICATES.test(name ?? "");
}

// Their callbacks return `unknown`, which is only tested for truth.
const PREDICATES = /^(Readonly)?Array\.(filter|some|every|find|findIndex)$/;
