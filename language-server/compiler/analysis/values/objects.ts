import ts from "typescript";
import type { Frame } from "./frame";
import { bindParameters, callable, closure } from "./functions";
import { SLOT } from "./heap";
import { propertyOf, type Property } from "./patterns";
import { resolvers } from "./promises";
import { Cell, type HeapObject, type Value } from "./solver";

export function arrayLiteral(frame: Frame, node: ts.ArrayLiteralExpression): Cell {
  const { heap } = frame;
  const list: HeapObject = { kind: "list", length: node.elements.length };
  node.elements.forEach((element, index) => {
    const isSpread = ts.isSpreadElement(element);
    if (isSpread) list.length = undefined;
    const value = isSpread ? heap.elements(frame.evaluate(element.expression)) : frame.evaluate(element);
    if (value) heap.flow(value, heap.field(list, list.length === undefined ? SLOT.any : String(index)));
  });
  return heap.holding(list);
}

export function objectLiteral(frame: Frame, node: ts.ObjectLiteralExpression): Cell {
  const { heap } = frame;
  const object: HeapObject = { kind: "plain" };
  const self = heap.holding(object);
  const writtenAt = new Map<string, number>();
  node.properties.forEach((member, index) => {
    if (ts.isSpreadAssignment(member)) {
      const isReplaced = (name: string) => (writtenAt.get(name) ?? -1) > index;
      heap.copyFields(frame.evaluate(member.expression), object, (field, name) =>
        isReplaced(name) ? undefined : field,
      );
      return;
    }
    const property = propertyOf(frame, member.name);
    if (property.key !== undefined) writtenAt.set(property.key, index);
    const value = ts.isPropertyAssignment(member)
      ? frame.evaluate(member.initializer)
      : ts.isShorthandPropertyAssignment(member)
        ? frame.evaluate(member.name)
        : closure(frame, member);
    if (property.computed) heap.flow(property.computed, heap.field(object, SLOT.keys));
    const stored = installed(frame, self, member, property, value);
    if (stored) heap.flow(stored, heap.field(object, property.key ?? SLOT.any));
  });
  return self;
}

/** A class is a function that fills in the object it is called on. */
export function classValue(outer: Frame, node: ts.ClassLikeDeclaration): Cell {
  const { heap } = outer;
  const heritage = node.heritageClauses?.find((clause) => clause.token === ts.SyntaxKind.ExtendsKeyword);
  const base = outer.evaluate(heritage?.types[0]?.expression);
  const constructor = node.members.filter(ts.isConstructorDeclaration).find((member) => member.body);

  const value = callable(outer, node, constructor?.parameters ?? [], (frame) => {
    frame.base = base;
    if (base === outer.interpreter.library && heritage!.types[0]!.expression.getText() === "Map") {
      // Iterating goes by an object's kind, so the instance gets a map beside it.
      const entries: HeapObject = { kind: "map" };
      for (const cell of [frame.self, frame.returned]) heap.add(cell, entries);
    }
    if (constructor) bindParameters(frame, constructor.parameters);
    else frame.invoke(node, base, { values: [], rest: (frame.allArguments = new Cell()) }, frame.self);
    for (const parameter of constructor?.parameters ?? []) {
      if (ts.isParameterPropertyDeclaration(parameter, constructor!)) {
        heap.store(frame.self, parameter.name.text, frame.read(parameter.name));
      }
    }
    installMembers(frame, node, false);
    frame.block(constructor, () => frame.execute(constructor?.body));
  });
  const statics = callable(outer, node, [], (frame) => installMembers(frame, node, true));
  outer.invoke(node, statics, { values: [] }, value);
  if (base) heap.copyFields(base, value.objects[0]!);
  return value;
}

function installMembers(frame: Frame, node: ts.ClassLikeDeclaration, statics: boolean): void {
  for (const member of node.members) {
    if (ts.isClassStaticBlockDeclaration(member) && statics) frame.execute(member.body);
    const isStatic = (ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static) !== 0;
    if (!member.name || isStatic !== statics) continue;
    const property = propertyOf(frame, member.name);
    const value = ts.isPropertyDeclaration(member)
      ? frame.evaluate(member.initializer)
      : closure(frame, member as ts.MethodDeclaration);
    frame.heap.store(frame.self, property.key, installed(frame, frame.self, member, property, value));
  }
}

/**
 * What a member's field holds. Members that the language calls unasked (accessors, conversions, iterators
 * and `then`) are taken to be called here, where the object is made.
 */
function installed(frame: Frame, self: Cell, member: ts.NamedDeclaration, property: Property, value: Value) {
  const { heap } = frame;
  const call = (...values: Value[]) =>
    frame.when(undefined, member.name!, member, () => frame.invoke(member, value, { values }, self));
  if (ts.isGetAccessor(member)) return call();
  if (ts.isSetAccessor(member)) return void call(heap.load(self, property.key));

  const symbol = property.key === undefined ? member.name!.getText() : "";
  if (/^\[Symbol\.(asyncI|i)terator\]$/.test(symbol)) {
    const iterator = call();
    const step = frame.invoke(member, heap.load(iterator, "next"), { values: [] }, iterator);
    return heap.union(heap.elements(iterator), heap.load(heap.awaited(step, frame.thrown), "value"));
  }
  if (symbol === "[Symbol.toPrimitive]" || ["toString", "toJSON", "valueOf"].includes(property.key!)) {
    heap.store(self, SLOT.deep, heap.derive([call()]));
  }
  const written = ts.isPropertyAssignment(member) ? member.initializer : member;
  if (property.key === "then" && ts.isFunctionLike(written)) {
    const promise: HeapObject = { kind: "promise" };
    call(...resolvers(frame, promise));
    heap.add(self, promise);
  }
  return value;
}
