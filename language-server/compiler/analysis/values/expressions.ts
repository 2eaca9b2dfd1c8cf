import ts from "typescript";
import { termsOf } from "../../syntax";
import { call, construct } from "./calls";
import { overwrites, type Frame } from "./frame";
import { closure } from "./functions";
import { SLOT } from "./heap";
import { intrinsicValue } from "./intrinsics";
import { arrayLiteral, classValue, objectLiteral } from "./objects";
import { bare, bind, isAccess, propertyOf, readProperty, writeProperty } from "./patterns";
import { Cell, type Value } from "./solver";

const Kind = ts.SyntaxKind;
const COMPARISONS = /^([<>]=?|[!=]==?|in|instanceof)$/;

export function evaluate(frame: Frame, wrapped: ts.Expression): Value {
  const { heap } = frame;
  const node = bare(wrapped);
  frame.interpreter.copying.spend();
  if (ts.isIdentifier(node)) return identifier(frame, node);
  if (isAccess(node)) return readProperty(frame, frame.evaluate(node.expression), propertyOf(frame, node));
  if (ts.isCallExpression(node)) return call(frame, node);
  if (ts.isBinaryExpression(node)) return binary(frame, node);
  if (ts.isTemplateExpression(node)) return heap.derive(substitutions(frame, node));
  if (ts.isAwaitExpression(node)) return frame.await(frame.evaluate(node.expression));
  if (ts.isObjectLiteralExpression(node)) return objectLiteral(frame, node);
  if (ts.isArrayLiteralExpression(node)) return arrayLiteral(frame, node);
  if (ts.isArrowFunction(node)) return closure(frame, node);
  if (ts.isNewExpression(node)) return construct(frame, node);
  if (ts.isConditionalExpression(node)) return conditional(frame, node);
  if (ts.isFunctionExpression(node) || ts.isClassExpression(node)) {
    const value = ts.isClassExpression(node) ? classValue(frame, node) : closure(frame, node);
    if (node.name) frame.define(node.name, value);
    return value;
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    const counts = node.operator === Kind.PlusPlusToken || node.operator === Kind.MinusMinusToken;
    if (counts) return update(frame, node.operand, (old, write) => write(old));
    const operand = [frame.evaluate(node.operand)];
    return node.operator === Kind.ExclamationToken ? heap.verdict(operand) : heap.derive(operand, false);
  }
  if (ts.isTypeOfExpression(node) || ts.isVoidExpression(node) || ts.isDeleteExpression(node)) {
    const operand = frame.evaluate(node.expression);
    return ts.isTypeOfExpression(node) ? heap.verdict([operand]) : undefined;
  }
  if (ts.isTaggedTemplateExpression(node)) {
    const tag = frame.evaluate(node.tag);
    return frame.invoke(node, tag, { values: [undefined, ...substitutions(frame, node.template)] });
  }
  if (ts.isYieldExpression(node)) {
    const value = frame.evaluate(node.expression);
    const yielded = node.asteriskToken ? heap.elements(value) : value;
    heap.flow(yielded, heap.field(frame.stream!, SLOT.any));
    frame.emit({ kind: "signal", feeds: heap.holding(frame.stream!) });
    return heap.union(heap.field(frame.stream!, SLOT.sent), node.asteriskToken && yielded);
  }
  return node.kind === Kind.ThisKeyword || node.kind === Kind.SuperKeyword ? frame.home.self : undefined;
}

function identifier(frame: Frame, node: ts.Identifier): Value {
  const { table, source } = frame.interpreter;
  if (node.text === "undefined") return undefined;
  if (node.text === "arguments") return frame.heap.list((frame.home.allArguments ??= new Cell()));
  const intrinsic = table.intrinsics.get(node);
  if (intrinsic) return intrinsicValue(frame, node, intrinsic);
  return table.values.has(node) ? source : frame.read(node);
}

function substitutions(frame: Frame, node: ts.TemplateLiteral): Value[] {
  return ts.isTemplateExpression(node)
    ? node.templateSpans.map((span) => frame.evaluate(span.expression))
    : [];
}

function conditional(frame: Frame, { condition, whenTrue, whenFalse }: ts.ConditionalExpression): Value {
  const test = frame.evaluate(condition);
  const results: Value[] = [];
  frame.choose(test, [
    { condition, node: whenTrue, build: () => results.push(frame.evaluate(whenTrue)) },
    { condition, node: whenFalse, prefix: "not ", build: () => results.push(frame.evaluate(whenFalse)) },
  ]);
  return frame.heap.chosenBy(frame.heap.union(...results), [test]);
}

function binary(frame: Frame, node: ts.BinaryExpression): Value {
  const { heap } = frame;
  const { left, right } = node;
  const operator = node.operatorToken.kind;
  const unless = (test: Value, build: () => Value) => {
    const isAnd =
      operator === Kind.AmpersandAmpersandToken || operator === Kind.AmpersandAmpersandEqualsToken;
    // `&&` gives its left side only when that is empty.
    const other = frame.when(test, left, right, build, !isAnd);
    return isAnd ? heap.union(heap.verdict([test]), other) : heap.union(test, other);
  };
  switch (operator) {
    case Kind.EqualsToken: {
      if (isAccess(bare(left))) return update(frame, left, (_, write) => write(frame.evaluate(right)));
      const value = frame.evaluate(right);
      bind(frame, left, value);
      return value;
    }
    case Kind.AmpersandAmpersandToken:
    case Kind.BarBarToken:
    case Kind.QuestionQuestionToken:
      return unless(frame.evaluate(left), () => frame.evaluate(right));
    case Kind.AmpersandAmpersandEqualsToken:
    case Kind.BarBarEqualsToken:
    case Kind.QuestionQuestionEqualsToken:
      return update(frame, left, (old, write) => unless(old, () => write(frame.evaluate(right))));
    case Kind.CommaToken:
      frame.evaluate(left);
      return frame.evaluate(right);
    case Kind.PlusToken:
      return heap.derive(termsOf(node)!.map((term) => frame.evaluate(term)));
    default: {
      if (operator >= Kind.FirstCompoundAssignment && operator <= Kind.LastCompoundAssignment) {
        return update(frame, left, (old, write) => write(heap.derive([old, frame.evaluate(right)])));
      }
      const result = heap.derive([frame.evaluate(left), frame.evaluate(right)], operator === Kind.InKeyword);
      return COMPARISONS.test(ts.tokenToString(operator)!) ? heap.verdict([result]) : result;
    }
  }
}

/** Reads and writes one place, evaluating what names it only once. */
function update(
  frame: Frame,
  wrapped: ts.Expression,
  change: (old: Value, write: (value: Value) => Value) => Value,
): Value {
  const target = bare(wrapped);
  if (!isAccess(target))
    return change(frame.evaluate(target), (value) => (bind(frame, target, value), value));
  const object = frame.evaluate(target.expression);
  const property = propertyOf(frame, target);
  const old = readProperty(frame, object, property);
  return change(old, (value) => (writeProperty(frame, object, property, value, overwrites(wrapped)), value));
}
