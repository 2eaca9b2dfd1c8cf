import ts from "typescript";
import type { Frame } from "./frame";
import { SLOT, type Key } from "./heap";
import { Cell, type HeapObject, type Value } from "./solver";

/** The expression inside any parentheses and type assertions. */
export function bare(node: ts.Expression): ts.Expression {
  const isWrapper =
    ts.isParenthesizedExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isExpressionWithTypeArguments(node);
  return isWrapper ? bare(node.expression) : node;
}

export interface Property {
  key: Key;
  /** A computed key's value. */
  computed?: Value;
}

export function literalKey(node: ts.Node | undefined): Key {
  return node && (ts.isStringLiteralLike(node) || ts.isNumericLiteral(node)) ? node.text : undefined;
}

export function propertyOf(frame: Frame, name: ts.PropertyName | ts.AccessExpression): Property {
  if (ts.isPropertyAccessExpression(name)) return { key: name.name.text };
  if ("text" in name) return { key: name.text };
  const expression = ts.isComputedPropertyName(name) ? name.expression : name.argumentExpression;
  return { key: literalKey(expression), computed: frame.evaluate(expression) };
}

export function readProperty({ heap }: Frame, object: Value, { key, computed }: Property): Value {
  if (key !== "length" && key !== "size")
    return heap.chosenBy(heap.load(object, key), key === undefined ? [computed] : []);
  // A size tells of what is in a text or a collection, but is none of it. Only a record has such a field.
  const size = heap.verdict([heap.derive([object])]);
  heap.watch(object, (each) => {
    if (each.kind !== "plain") return;
    heap.flow(heap.field(each, key), size!);
    heap.flow(heap.field(each, SLOT.any), size!, "maybe");
  });
  return size;
}

export function writeProperty(
  frame: Frame,
  object: Value,
  { key, computed }: Property,
  value: Value,
  overwrites = true,
): void {
  const { heap } = frame;
  heap.store(object, key, frame.guarded(value));
  if (overwrites && key !== undefined)
    heap.watch(object, (each) => (heap.field(each, key).doubt = { isRaised: true }));
  if (computed) frame.heap.store(object, SLOT.keys, computed);
}

export const isAccess = (node: ts.Node): node is ts.AccessExpression =>
  ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

/** Gives `value` to a name, property or destructuring pattern, declared or assigned. */
export function bind(frame: Frame, target: ts.Node, value: Value, constant = false): void {
  if (ts.isIdentifier(target)) {
    if (constant) frame.define(target, value);
    else frame.assign(target, written(frame, frame.guarded(value)));
  } else if (isAccess(target)) {
    writeProperty(frame, frame.evaluate(target.expression), propertyOf(frame, target), value);
  } else if (ts.isArrayBindingPattern(target) || ts.isArrayLiteralExpression(target)) {
    target.elements.forEach((element, index) => {
      if (ts.isOmittedExpression(element)) return;
      const part = partOf(element);
      const item = part.isRest ? frame.heap.list(frame.heap.elements(value)) : itemAt(frame, value, index);
      bind(frame, part.target, withDefault(frame, item, part.fallback), constant);
    });
  } else if (ts.isObjectBindingPattern(target) || ts.isObjectLiteralExpression(target)) {
    const taken = new Set<Key>();
    for (const element of ts.isObjectBindingPattern(target) ? target.elements : target.properties) {
      const part = partOf(element);
      if (part.isRest) {
        const rest: HeapObject = { kind: "plain" };
        frame.heap.copyFields(value, rest, (field, name) => (taken.has(name) ? undefined : field));
        bind(frame, part.target, frame.heap.holding(rest), constant);
      } else {
        const property = propertyOf(frame, part.name!);
        taken.add(property.key);
        const field = readProperty(frame, value, property);
        bind(frame, part.target, withDefault(frame, field, part.fallback), constant);
      }
    }
  } else if (ts.isExpression(target) && bare(target) !== target) bind(frame, bare(target), value);
}

/** A cell does not record when it was written, so this adds a `write` op that tells the walk. */
function written(frame: Frame, value: Value): Value {
  if (!value) return undefined;
  const cell = new Cell();
  frame.heap.flow(value, cell);
  frame.emit({ kind: "write", cell });
  return cell;
}

export function withDefault(frame: Frame, value: Value, fallback: ts.Expression | undefined): Value {
  if (!fallback) return value;
  const otherwise = frame.when(undefined, fallback.parent, fallback, () => frame.evaluate(fallback));
  return frame.heap.union(value, otherwise);
}

function itemAt({ heap }: Frame, collection: Value, index: number): Value {
  return heap.gather(collection, (object, result) => {
    if (object.kind === "map") return heap.flow(heap.field(object, SLOT.entry), result);
    heap.flow(heap.field(object, String(index)), result);
    heap.flow(heap.field(object, SLOT.any), result);
  });
}

interface Part {
  target: ts.Node;
  name?: ts.PropertyName;
  fallback?: ts.Expression;
  isRest?: boolean;
}

/** Declarations and assignments spell the same patterns with different nodes. */
function partOf(node: ts.Node): Part {
  if (ts.isBindingElement(node)) {
    const name = node.propertyName ?? (node.name as ts.Identifier);
    return { target: node.name, name, fallback: node.initializer, isRest: !!node.dotDotDotToken };
  }
  if (ts.isSpreadElement(node) || ts.isSpreadAssignment(node))
    return { target: node.expression, isRest: true };
  if (ts.isShorthandPropertyAssignment(node)) {
    return { target: node.name, name: node.name, fallback: node.objectAssignmentInitializer };
  }
  if (ts.isPropertyAssignment(node)) return { ...partOf(node.initializer), name: node.name };
  return ts.isBinaryExpression(node) ? { target: node.left, fallback: node.right } : { target: node };
}
