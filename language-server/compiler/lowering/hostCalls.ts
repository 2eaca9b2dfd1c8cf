import ts from "typescript";
import {
  HOST,
  isOneOf,
  isOnWorktree,
  JOINS,
  NAMESPACES,
  worldOpOf,
  type FacadeValue,
} from "../facade/members";
import { type Intrinsic, siteIdsOf } from "../intrinsics";
import type { FacadeCall, SiteTable } from "../sites";
import { termsOf, unwrap } from "../syntax";

const { factory } = ts;
const TERMS_AT_ONCE = 50;
const HOST_METHODS: Record<string, string> = {
  agent: "createActor",
  phase: "enterPhase",
  askModel: "askUser",
  stopRun: "askUser",
};

const host = (name: string) => factory.createPropertyAccessExpression(factory.createIdentifier(HOST), name);
const call = (callee: ts.Expression, args: ts.Expression[]) =>
  factory.createCallExpression(callee, undefined, args);
const text = (value: string) => factory.createStringLiteral(value);

function hostCall(
  { member, id, name }: FacadeCall,
  args: ts.Expression[],
  receiver?: ts.Expression,
): ts.Expression {
  const site = id ? [text(id)] : [];
  const op = worldOpOf(member);
  if (isOnWorktree(member))
    return call(host("inWorktree"), [...site, receiver!, factory.createArrayLiteralExpression(args)]);
  if (op)
    return call(host("worldRead"), [
      ...site,
      text(op),
      factory.createArrayLiteralExpression(args),
      ...(receiver ? [receiver] : []),
    ]);
  if (member.startsWith("artifact.")) {
    return call(host("artifact"), [...site, text(name.text), factory.createArrayLiteralExpression(args)]);
  }
  if (member === "Agent.ask") return call(host("ask"), [...site, receiver!, ...args]);
  return call(host(HOST_METHODS[member] ?? member), [...site, ...args]);
}

/**
 * Stands in for `receiver.method` as a function, or as undefined if there is no receiver. Called with `?.`,
 * it skips the arguments and the rest of the chain just as the author's `?.` would.
 */
function boundMethod(found: FacadeCall, receiver: ts.Expression): ts.Expression {
  const arrow = (name: string, body: ts.Expression, rest?: ts.DotDotDotToken) =>
    factory.createArrowFunction(
      undefined,
      undefined,
      [factory.createParameterDeclaration(undefined, rest, name)],
      undefined,
      undefined,
      body,
    );
  const self = factory.createIdentifier("self");
  const forward = hostCall(found, [factory.createSpreadElement(factory.createIdentifier("rest"))], self);
  const method = arrow("rest", forward, factory.createToken(ts.SyntaxKind.DotDotDotToken));
  const isAbsent = factory.createBinaryExpression(
    self,
    ts.SyntaxKind.EqualsEqualsToken,
    factory.createNull(),
  );
  const choice = factory.createConditionalExpression(
    isAbsent,
    undefined,
    factory.createVoidZero(),
    undefined,
    method,
  );
  return call(arrow("self", choice), [receiver]);
}

function hostValue(value: FacadeValue | Intrinsic): ts.Expression {
  if (typeof value !== "string") {
    const ids = siteIdsOf(value).map(text);
    return ids.length > 0 ? call(host(value.name), ids) : host(value.name);
  }
  // Calls on a namespace are rewritten wherever it has been passed, so the object itself can be empty.
  return isOneOf(NAMESPACES, value)
    ? factory.createParenthesizedExpression(factory.createObjectLiteralExpression())
    : host(value);
}

/** Rewrites the very nodes that the site table holds, so that no name is resolved a second time. */
export function hostCalls(
  { byCall, values, intrinsics, sites }: SiteTable,
  isNamespace: (node: ts.Node) => boolean,
) {
  const hasAsks = sites.some(({ kind }) => kind === "ask");
  return (context: ts.TransformationContext) => {
    const lowered = (node: ts.Expression) => visit(node) as ts.Expression;

    function lowerCall(found: FacadeCall): ts.Expression {
      const args = found.call.arguments.map(lowered);
      if (!found.receiver || isNamespace(unwrap(found.receiver))) return hostCall(found, args);
      const receiver = lowered(found.receiver);
      const isOptional = ts.isOptionalChain(found.name.parent);
      if ((found.member === "Agent.ask" || isOnWorktree(found.member)) && !isOptional)
        return hostCall(found, args, receiver);
      const questionDot = isOptional ? factory.createToken(ts.SyntaxKind.QuestionDotToken) : undefined;
      return factory.createCallChain(boundMethod(found, receiver), questionDot, undefined, args);
    }

    /** The emitter recurses for each `+`, so a long chain is summed in parts: `(sum = a + b, sum = sum + c)`. */
    function lowerLongSum([first, ...rest]: ts.Expression[]): ts.Expression {
      const sum = factory.createTempVariable((name) => context.hoistVariableDeclaration(name), true);
      const parts = [factory.createAssignment(sum, lowered(first!))];
      for (let at = 0; at < rest.length; at += TERMS_AT_ONCE) {
        const terms = rest.slice(at, at + TERMS_AT_ONCE).map(lowered);
        parts.push(
          factory.createAssignment(
            sum,
            terms.reduce((left, right) => factory.createAdd(left, right), sum),
          ),
        );
      }
      return factory.createParenthesizedExpression(factory.createCommaListExpression(parts));
    }

    /** The host sees each value and the whole text, and changes neither. An ask attaches the files that they name. */
    function lowerTemplate(node: ts.TemplateExpression): ts.Expression {
      const spans = node.templateSpans.map((span) =>
        factory.updateTemplateSpan(
          span,
          call(host("templateValue"), [lowered(span.expression)]),
          span.literal,
        ),
      );
      return call(host("template"), [factory.updateTemplateExpression(node, node.head, spans)]);
    }

    function visit(node: ts.Node): ts.Node {
      if (hasAsks && ts.isTemplateExpression(node) && !ts.isTaggedTemplateExpression(node.parent))
        return ts.setSourceMapRange(lowerTemplate(node), node);
      const terms = termsOf(node);
      if (terms && terms.length > TERMS_AT_ONCE) return lowerLongSum(terms);
      const found = byCall.get(node);
      if (found && !isOneOf(JOINS, found.member)) return ts.setSourceMapRange(lowerCall(found), node);
      const name = ts.isShorthandPropertyAssignment(node) ? node.name : node;
      const value = values.get(name) ?? intrinsics.get(name);
      if (!value) return ts.visitEachChild(node, visit, context);
      const read = ts.setSourceMapRange(hostValue(value), node);
      return ts.isShorthandPropertyAssignment(node)
        ? factory.createPropertyAssignment(node.name.text, read)
        : read;
    }

    return (file: ts.SourceFile) => ts.visitEachChild(file, visit, context);
  };
}
