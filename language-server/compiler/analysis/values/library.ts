import ts from "typescript";
import { COLLECTION_MODELS } from "./collections";
import { SLOT, type Heap } from "./heap";
import { models, type LibraryCall, type Model } from "./model";
import { PROMISE_MODELS } from "./promises";
import type { Cell, HeapObject, Value } from "./solver";

/** A value that may be, or hold, any of `parts` or anything directly in them. */
function anyOf(heap: Heap, parts: Value[]): Cell {
  const result = heap.opaque();
  const given = heap.union(...parts);
  const contents = heap.union(given, heap.elements(given));
  heap.flow(contents, heap.field(result.objects[0]!, SLOT.any), "maybe");
  heap.flow(contents, result, "maybe");
  return result;
}

/** For a function with no model of its own: it may give back, or call, whatever it was handed. */
export function unknownCall({ frame, heap, node, self, args }: LibraryCall): Value {
  const handed = anyOf(heap, [self, ...args]);
  const callback = () => frame.invoke(node, heap.union(...args), { values: [], rest: handed });
  return heap.union(handed, frame.when(undefined, node.expression, node, callback));
}

const BUILT_INS = [String, Number, Array, Map, Set, Promise, RegExp, Function];

export const isBuiltInMethod = (name: string) =>
  MODELS.has(name) || BUILT_INS.some(({ prototype }) => name in prototype);

/** A method of the script's own, where a built-in one of the same name may be called in its place. */
export function orBuiltIn(heap: Heap, method: Value): Value {
  const builtIn: HeapObject = { kind: "opaque", call: (site) => void site.op.targets.push({ body: [] }) };
  return method && heap.union(method, heap.holding(builtIn));
}

/** Library functions that travel as values, as in `lines.map(String)`, and library base classes. */
export function libraryObject(heap: Heap): HeapObject {
  return {
    kind: "opaque",
    call(site, self, { values, rest }) {
      // An empty target, so that the walk knows that the call may run no step.
      site.op.targets.push({ body: [] });
      const handed = anyOf(heap, [...values, rest]);
      heap.flow(handed, site.result);
      heap.watch(self, (object) => {
        if (object.kind === "plain") heap.flow(handed, heap.field(object, SLOT.any));
      });
    },
  };
}

function withCallback({ frame, heap, node, self, args }: LibraryCall): Value {
  const text = heap.opaque([self, ...args]);
  const body = frame.capture(() => {
    heap.taint(heap.derive([frame.invoke(node, args[1], { values: [], rest: text })]), text);
  });
  frame.emit({ kind: "loop", style: "callback", node, subject: node, test: self, head: [], body });
  return text;
}

const fresh: Model = ({ heap, self, args }) => heap.opaque([self, ...args]);

/** By `Owner.name`, or by the bare name of a method. */
const MODELS = new Map([
  ...COLLECTION_MODELS,
  ...PROMISE_MODELS,
  ...models({
    "split match matchAll exec Date.new RegExp.new RegExp.plainCall": fresh,
    "Error.new Error.plainCall TypeError.new RangeError.new SyntaxError.new": (call) =>
      call.args.length > 1 ? anyOf(call.heap, call.args) : fresh(call),
    "JSON.parse": (call) => (call.args[1] ? withCallback(call) : fresh(call)),
    "replace replaceAll JSON.stringify": (call) =>
      call.args[1] ? withCallback(call) : call.heap.derive([call.self, ...call.args]),
    "Reflect.set Reflect.defineProperty Object.defineProperty Object.defineProperties"(call) {
      call.heap.store(call.args[0], undefined, unknownCall({ ...call, args: call.args.slice(1) }));
      return call.args[0];
    },
    call: ({ frame, node, self, args }) => frame.invoke(node, self, { values: args.slice(1) }, args[0]),
    apply: ({ frame, heap, node, self, args }) =>
      frame.invoke(node, self, { values: [], rest: heap.elements(args[1]) }, args[0]),
    bind({ heap, self, args: [receiver, ...bound] }) {
      const forwarder: HeapObject = {
        kind: "function",
        call(site, _self, { values, rest }) {
          if (site.met.has(forwarder)) return;
          site.met.set(forwarder, undefined);
          heap.watch(self, (target) =>
            target.call?.(site, receiver, { values: [...bound, ...values], rest }),
          );
        },
      };
      return heap.holding(forwarder);
    },
  }),
]);

/** The interface or namespace of the library or facade that declares a signature. */
interface Owner {
  name: string;
  /** Its functions work on their arguments, so `Reflect.get` must not be modelled like the `get` of a map. */
  isStatic: boolean;
}

export function modelOf(owner: Owner | undefined, name: string): Model | undefined {
  // A string's `slice`, `concat` and `at` are not a list's.
  const isText = owner?.name === "String" && ["slice", "concat", "at"].includes(name);
  return MODELS.get(`${owner?.name}.${name}`) ?? (isText || owner?.isStatic ? undefined : MODELS.get(name));
}

export function ownerOf(declaration: ts.Node | undefined): Owner | undefined {
  if (!declaration?.getSourceFile().isDeclarationFile) return undefined;
  const { parent } = declaration;
  if (ts.isInterfaceDeclaration(parent)) {
    const name = parent.name.text.replace(/Constructor$/, "");
    return { name, isStatic: name !== parent.name.text };
  }
  if (ts.isModuleBlock(parent)) return { name: parent.parent.name.text, isStatic: true };
  return ts.isSourceFile(parent) ? { name: "globalThis", isStatic: true } : undefined;
}
