import ts from "typescript";
import { declarationOf } from "../constants";
import { bare } from "../values/patterns";
import { hasWords, itemsOf, partsOf, textOf, valueOf, wholeText } from "./known";
import type { Known, Lazy } from "./known";
import type { Reader, Setting } from "./reader";
import { functionNamed } from "./unchanged";

/** The value of a call of a helper, or of one of the few library functions that scripts build text with. */
export function readCall(
  reader: Reader,
  call: ts.CallExpression,
  setting: Setting,
  isAwaited = false,
): Known | undefined {
  if (reader.hasEnough) return undefined;
  const callee = bare(call.expression);
  const argument = () => call.arguments[0] && reader.read(call.arguments[0], setting);
  const isGlobal = (node: ts.Node, name: string) =>
    ts.isIdentifier(node) &&
    node.text === name &&
    declarationOf(reader.source.script, node)?.getSourceFile().isDeclarationFile;
  if (isGlobal(callee, "String")) {
    const value = argument();
    if (value?.kind === "unknown") return value;
    return value?.kind === "text" || value?.kind === "plain" ? textOf(...partsOf(value, call)) : undefined;
  }
  if (!ts.isPropertyAccessExpression(callee)) return helperResult(reader, call, setting, isAwaited);
  const method = callee.name.text;
  if (isGlobal(callee.expression, "Object")) return objectFunction(method, argument());
  if (!["join", "filter", "concat", "trim", "split"].includes(method)) return undefined;

  const self = reader.read(callee.expression, setting);
  if (self.kind === "text")
    return call.arguments.length > 1 ? undefined : textMethod(method, self, argument());
  if (self.kind !== "list") return undefined;
  if (method === "concat") {
    const added = call.arguments.map((each) => [reader.read(each, setting), each] as const);
    const items = added.flatMap(([value, code]) =>
      value.kind === "text" ? () => value : itemsOf(value, code),
    );
    return { kind: "list", items: [...self.items, ...items] };
  }
  if (method === "filter") {
    if (!call.arguments[0] || !isGlobal(call.arguments[0], "Boolean")) return undefined;
    const kept = self.items.map(valueOf).filter((value) => wholeText(value) !== "");
    const present = kept.filter((value) => value.kind !== "plain" || value.value);
    return { kind: "list", items: present.map((value) => (value.kind === "unknown" ? value : () => value)) };
  }
  const separator = method === "join" ? wholeText(argument() ?? textOf(",")) : undefined;
  if (separator === undefined) return undefined;
  const parts = self.items.map(valueOf).flatMap((value, at) => {
    const isAbsent = value.kind === "plain" && value.value === undefined;
    return [at > 0 ? separator : "", ...(isAbsent ? [] : partsOf(value, call))];
  });
  return unlessAllGaps({ kind: "text", parts });
}

function textMethod(method: string, self: Known & { kind: "text" }, argument?: Known): Known | undefined {
  const whole = wholeText(self);
  if (method === "trim") return whole === undefined ? self : textOf(whole.trim());
  const separator = method === "split" && argument ? wholeText(argument) : undefined;
  if (whole === undefined || separator === undefined) return undefined;
  return { kind: "list", items: whole.split(separator).map((part) => () => textOf(part)) };
}

function objectFunction(method: string, object: Known | undefined): Known | undefined {
  if (method === "freeze") return object;
  if (object?.kind !== "record" || !object.closed) return undefined;
  const items = Object.entries(Object.fromEntries(object.fields)).map(([name, value]): Lazy | undefined => {
    const key = () => textOf(name);
    return { keys: key, values: value, entries: (): Known => ({ kind: "list", items: [key, value] }) }[
      method
    ];
  });
  return items.every((item) => item !== undefined) ? { kind: "list", items } : undefined;
}

function helperResult(
  reader: Reader,
  call: ts.CallExpression,
  { frame, entered }: Setting,
  isAwaited: boolean,
): Known | undefined {
  const helper = functionNamed(reader.source, call.expression);
  const isPlain =
    helper &&
    !helper.asteriskToken &&
    (isAwaited || !(ts.getCombinedModifierFlags(helper) & ts.ModifierFlags.Async));
  if (!isPlain || entered?.has(helper) || helper.parameters[0]?.name.getText() === "this") return undefined;
  const nothing = mayReturnNothing(reader.source.script.checker, helper) ? (["nothing"] as const) : [];
  const result = reader.choose({}, [...resultsOf(helper.body!), ...nothing]);
  if (!result) return undefined;
  if (result === "nothing") return { kind: "plain", value: undefined };
  const given = reader.items(call.arguments, { frame, entered });
  const value = reader.read(result, { frame, entered: new Map(entered).set(helper, given) });
  return unlessAllGaps(value);
}

/** The call as it is written says more than a text with no word in it. */
function unlessAllGaps(value: Known): Known | undefined {
  const saysNothing = value.kind === "text" && !hasWords(value) && wholeText(value) === undefined;
  return value.kind === "unknown" || saysNothing ? undefined : value;
}

/** By a bare `return`, or by reaching its end. TypeScript lets it do so only if its type allows `undefined`. */
function mayReturnNothing(checker: ts.TypeChecker, helper: ts.FunctionLikeDeclaration): boolean {
  if (!ts.isBlock(helper.body!)) return false;
  const returned = checker.getSignatureFromDeclaration(helper)!.getReturnType();
  return checker.isTypeAssignableTo(checker.getUndefinedType(), checker.getAwaitedType(returned) ?? returned);
}

function resultsOf(body: ts.ConciseBody): ts.Expression[] {
  if (!ts.isBlock(body)) return [body];
  const results: ts.Expression[] = [];
  const visit = (node: ts.Node): void => {
    if (ts.isReturnStatement(node) && node.expression) results.push(node.expression);
    else if (!ts.isFunctionLike(node) && !ts.isExpression(node)) node.forEachChild(visit);
  };
  visit(body);
  return results;
}
