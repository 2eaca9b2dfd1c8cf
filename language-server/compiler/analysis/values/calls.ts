import ts from "typescript";
import { isOnWorktree } from "../../facade/members";
import { facadeCall } from "./facadeCalls";
import type { Frame } from "./frame";
import { intrinsicCall } from "./intrinsics";
import { isBuiltInMethod, modelOf, orBuiltIn, ownerOf, unknownCall } from "./library";
import { bare, isAccess, propertyOf, readProperty } from "./patterns";
import type { Arguments, Value } from "./solver";

const PRIMITIVE =
  ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike | ts.TypeFlags.BigIntLike | ts.TypeFlags.ESSymbolLike;

/** These throw on bad data, and scripts put them in a `try` for that. */
const THROWING = ["JSON.parse", "RegExp.new", "RegExp.plainCall", "BigInt.plainCall"];

/** A library function reads no further than this into a spread by position. */
const SPREAD_POSITIONS = 3;

export function call(frame: Frame, node: ts.CallExpression): Value {
  const callee = bare(node.expression);
  if (callee.kind === ts.SyntaxKind.SuperKeyword) {
    return frame.invoke(node, frame.home.base, argumentsOf(frame, node), frame.home.self);
  }
  const intrinsic = frame.interpreter.table.intrinsics.get(callee);
  if (intrinsic) return intrinsicCall({ frame, node, args: argumentsOf(frame, node) }, intrinsic);
  const found = frame.interpreter.table.byCall.get(node);
  const access = isAccess(callee) ? callee : undefined;
  const subject =
    found && found.kind !== "ask" && !isOnWorktree(found.member)
      ? undefined
      : frame.evaluate(access?.expression ?? callee);
  const proceed = () => {
    if (found) return facadeCall(frame, found, subject, positions(argumentsOf(frame, node)));
    if (!access) return dispatch(frame, node, "plainCall", undefined, () => subject);
    const property = propertyOf(frame, access);
    return dispatch(frame, node, property.key, subject, () => readProperty(frame, subject, property));
  };
  return ts.isOptionalChain(node)
    ? frame.when(subject, access?.expression ?? callee, node, proceed)
    : proceed();
}

export function construct(frame: Frame, node: ts.NewExpression): Value {
  const callee = frame.evaluate(node.expression);
  if (callee === frame.interpreter.library) return dispatch(frame, node, "new", undefined, () => callee);
  const instance = frame.heap.holding({ kind: "plain" });
  return frame.heap.union(instance, frame.invoke(node, callee, argumentsOf(frame, node), instance));
}

function dispatch(
  frame: Frame,
  node: ts.CallExpression | ts.NewExpression,
  name: string | undefined,
  self: Value,
  calleeOf: () => Value,
): Value {
  const { heap, interpreter } = frame;
  const args = argumentsOf(frame, node);
  const invoke = () => frame.invoke(node, calleeOf(), args, self);
  const isMethod = isAccess(bare(node.expression));
  if (name === undefined || (!isMethod && calleeOf() !== interpreter.library)) return invoke();

  // The type check has resolved every call already, so this only reads its cache.
  const signature = interpreter.script.checker.getResolvedSignature(node);
  const declaration = signature?.declaration;
  if (declaration && "body" in declaration && declaration.body) return invoke();

  const owner = ownerOf(declaration);
  const model = modelOf(owner, name);
  if (THROWING.includes(`${owner?.name}.${name}`)) frame.emit({ kind: "hazard" });
  const libraryCall = { frame, heap, node, self, args: positions(args) };
  if (!owner) {
    // An interface of the script's own, or `any`, may stand for a built-in object as well.
    const fallback = model ?? (declaration ? undefined : unknownCall);
    const callee = fallback && isBuiltInMethod(name) ? orBuiltIn(heap, calleeOf()) : calleeOf();
    return heap.union(frame.invoke(node, callee, args, self), fallback?.(libraryCall));
  }
  if (model) {
    return name === "next" ? heap.union(invoke(), model(libraryCall)) : model(libraryCall);
  }
  const { flags } = signature!.getReturnType();
  if (flags & ts.TypeFlags.BooleanLike) return heap.verdict([heap.derive([self, ...libraryCall.args])]);
  const isPrimitive = owner.name === "String" || flags & PRIMITIVE;
  return isPrimitive ? heap.derive([self, ...libraryCall.args]) : unknownCall(libraryCall);
}

function argumentsOf(frame: Frame, node: ts.CallExpression | ts.NewExpression): Arguments {
  const values: Value[] = [];
  const rest: Value[] = [];
  for (const argument of node.arguments ?? []) {
    if (ts.isSpreadElement(argument)) rest.push(frame.heap.elements(frame.evaluate(argument.expression)));
    else (rest.length > 0 ? rest : values).push(frame.evaluate(argument));
  }
  return { values, rest: frame.heap.union(...rest), written: node.arguments ?? [] };
}

function positions({ values, rest }: Arguments): Value[] {
  return rest ? [...values, ...Array<Value>(SPREAD_POSITIONS).fill(rest)] : values;
}
