import { isInlineFunction, propertyValue } from "../../syntax";
import { constantNumber } from "../constants";
import { SLOT } from "./heap";
import { models, type LibraryCall } from "./model";
import { isAccess, literalKey } from "./patterns";
import { Cell, type HeapObject, type Value } from "./solver";

/** Calls the callback once per element, and gives its results. `leading` goes before the element. */
function each(call: LibraryCall, leading: Value[] = [], callbackAt = 0): Value {
  const { frame, heap, node, args } = call;
  const [collection, subject] =
    callbackAt > 0
      ? [args[0], node.arguments![0]]
      : [call.self, isAccess(node.expression) ? node.expression.expression : node];
  const element = heap.elements(collection, callbackAt > 0 ? SLOT.entry : SLOT.all);
  const written = node.arguments?.[callbackAt];
  const wantsKey = !written || !isInlineFunction(written) || written.parameters.length > leading.length + 1;
  const values = [...leading, element, wantsKey ? heap.load(collection, SLOT.keys) : undefined, collection];
  let result: Value;
  const body = frame.capture(() => {
    result = frame.invoke(node, args[callbackAt], { values }, args[callbackAt + 1]);
  });
  frame.emit({ kind: "loop", style: "callback", node, subject, test: element, collection, head: [], body });
  return result;
}

/** After this an element may be at any index. */
function shuffle({ heap, self }: LibraryCall): Value {
  const element = heap.elements(self);
  heap.store(self, undefined, element);
  return heap.mayDrop(element);
}

function insert({ frame, heap, self }: LibraryCall, items: Value[]): void {
  heap.store(self, undefined, frame.guarded(heap.union(...items)));
}

/** The values, with any that is a list opened `depth` times. */
function flattened(call: LibraryCall, values: Value, depth: number): Value {
  const { heap } = call;
  if (depth === 0) return values;
  const opened = new Cell();
  const result = heap.gather(values, (object, kept) => {
    if (object.kind !== "list") heap.add(kept, object);
    if (object.kind === "list" || object.kind === "opaque") heap.flow(heap.field(object, SLOT.all), opened);
  });
  if (depth === 1) return heap.union(result, opened);
  if (values) heap.flow(opened, values);
  return result;
}

function keyed({ heap, args }: LibraryCall, kind: "map" | "plain"): Cell {
  const object: HeapObject = { kind };
  const entry = heap.elements(args[0]);
  heap.flow(heap.load(entry, "0"), heap.field(object, SLOT.keys));
  heap.flow(heap.load(entry, "1"), heap.field(object, SLOT.any));
  return heap.holding(object);
}

function entries({ heap }: LibraryCall, of: Value): Cell {
  return heap.list(heap.record({ 0: heap.load(of, SLOT.keys), 1: heap.elements(of, SLOT.all) }), of);
}

export const COLLECTION_MODELS = models({
  map: (call) => call.heap.chosenBy(call.heap.list(each(call), call.self), [call.self]),
  flatMap: (call) => call.heap.chosenBy(call.heap.list(flattened(call, each(call), 1)), [call.self]),
  forEach: (call) => void each(call),
  filter: (call) =>
    call.heap.chosenBy(call.heap.list(call.heap.mayDrop(call.heap.elements(call.self))), [each(call)]),
  find: (call) => call.heap.chosenBy(call.heap.elements(call.self), [each(call)]),
  "some every findIndex": (call) => call.heap.verdict([each(call), call.self]),
  "reduce reduceRight"(call) {
    const total = new Cell();
    call.heap.flow(call.args.length > 1 ? call.args[1] : call.heap.elements(call.self), total);
    call.heap.flow(each(call, [total]), total);
    return total;
  },
  sort(call) {
    const element = shuffle(call);
    return call.heap.chosenBy(call.self, [each(call, [element])]);
  },
  "reverse copyWithin": (call) => (shuffle(call), call.self),
  "pop shift": shuffle,
  at: ({ heap, self, args }) => heap.chosenBy(heap.elements(self), args),
  slice: ({ heap, self, args }) => heap.chosenBy(heap.list(heap.mayDrop(heap.elements(self))), args),
  concat: (call) => call.heap.list(flattened(call, call.heap.union(call.self, ...call.args), 1)),
  flat: (call) =>
    call.heap.list(flattened(call, call.heap.elements(call.self), call.args.length > 0 ? Infinity : 1)),
  push: (call) => void insert(call, call.args),
  unshift: (call) => void insert(call, [shuffle(call), ...call.args]),
  fill: (call) => (insert(call, [call.args[0]]), call.self),
  splice: (call) => (insert(call, call.args.slice(2)), call.heap.list(shuffle(call))),
  add(call) {
    insert(call, call.args);
    call.heap.store(call.self, SLOT.keys, call.args[0]);
    return call.self;
  },
  set({ frame, heap, node, self, args }) {
    heap.store(self, literalKey(node.arguments?.[0]), frame.guarded(args[1]));
    heap.store(self, SLOT.keys, args[0]);
    return self;
  },
  get: ({ heap, node, self, args }) => heap.chosenBy(heap.load(self, literalKey(node.arguments?.[0])), args),
  "delete clear": (call) => (
    insert(call, []),
    call.heap.verdict([call.heap.derive([call.self, ...call.args])])
  ),
  keys: ({ heap, self }) => heap.list(heap.load(self, SLOT.keys), self),
  values: ({ heap, self }) => heap.list(heap.elements(self, SLOT.all), self),
  entries: (call) => entries(call, call.self),
  next({ heap, self, args }) {
    heap.store(self, SLOT.sent, args[0]);
    return heap.record({ value: heap.elements(self), done: heap.verdict([heap.derive([self])]) });
  },

  "Map.new WeakMap.new": (call) => keyed(call, "map"),
  "Set.new WeakSet.new"({ heap, args }) {
    const element = heap.elements(args[0]);
    const set = heap.list(element);
    heap.flow(element, heap.field(set.objects[0]!, SLOT.keys));
    return set;
  },
  "Array.new Array.plainCall Array.of": ({ heap, args }) => heap.list(heap.union(...args)),
  "Array.from"(call) {
    const { frame, heap, node, args } = call;
    const source = node.arguments?.[0];
    const length = propertyValue(source, "length");
    const collection = length
      ? heap.list(heap.derive([args[0]]), constantNumber(frame.interpreter.script, length))
      : args[0];
    const mapped =
      args.length > 1 ? each({ ...call, args: [collection, ...args.slice(1)] }, [], 1) : undefined;
    return heap.list(args.length > 1 ? mapped : heap.elements(collection), collection);
  },
  "Object.keys Object.getOwnPropertyNames": ({ heap, args }) => heap.list(heap.load(args[0], SLOT.keys)),
  "Object.values": ({ heap, args }) => heap.list(heap.elements(args[0])),
  "Object.entries": (call) => entries(call, call.args[0]),
  "Object.fromEntries": (call) => keyed(call, "plain"),
  "Object.freeze Object.seal Object.preventExtensions": ({ args }) => args[0],
  "Object.assign Object.setPrototypeOf"({ heap, args: [target, ...sources] }) {
    heap.watch(target, (object) => sources.forEach((source) => heap.copyFields(source, object)));
    return target;
  },
});
