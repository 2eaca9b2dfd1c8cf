import ts from "typescript";
import type { JoinMember } from "../../facade/members";
import type { SiteCall } from "../../sites";
import type { Frame } from "./frame";
import { spawn } from "./functions";
import { SLOT } from "./heap";
import { models, type LibraryCall } from "./model";
import { Cell, type HeapObject, type Value } from "./solver";

/** The `resolve` and `reject` of a promise. Calling either is what lets its waiters go on. */
export function resolvers(frame: Frame, promise: HeapObject): Cell[] {
  const { heap, interpreter } = frame;
  const inputs = new Cell();
  promise.follows = { inputs, mode: "all" };
  promise.handMade = true;
  heap.fulfil(promise, inputs);
  return [inputs, heap.field(promise, SLOT.error)].map((slot) => {
    const resolver: HeapObject = {
      kind: "function",
      call(site, _self, { values, rest }) {
        heap.flow(values.length > 0 ? values[0] : rest, slot);
        if (site.met.has(resolver)) return;
        site.met.set(resolver, undefined);
        // A semaphore wakes the waiters of other calls too, but that sets no order between them.
        interpreter.queued.route(resolver, frame, site, (helperCall) => {
          if (helperCall) return;
          const routine = { body: [{ kind: "signal" as const, opens: heap.holding(promise) }] };
          interpreter.routines.push(routine);
          site.op.targets.push(routine);
        });
      },
    };
    return heap.holding(resolver);
  });
}

export function join(frame: Frame, site: SiteCall, collection: Value): Cell {
  const { heap } = frame;
  const member = site.member as JoinMember;
  const isFirst = member === "Promise.race" || member === "Promise.any";
  const inputs = heap.elements(collection) ?? new Cell();
  const promise: HeapObject = {
    kind: "promise",
    follows: {
      inputs,
      mode: isFirst ? "first" : member === "Promise.all" ? "all" : "allSettled",
      pooled: !site.call.arguments.some(ts.isArrayLiteralExpression),
    },
  };
  const value = heap.field(promise, SLOT.value);
  const error = member === "Promise.allSettled" ? new Cell() : heap.field(promise, SLOT.error);
  const each = heap.awaited(inputs, error);
  if (isFirst) heap.flow(each, value);
  else {
    const results: HeapObject = { kind: "list", length: collection };
    heap.copyFields(collection, results, (item) => {
      if (member === "Promise.all") return heap.awaited(item, error);
      const reason = new Cell();
      return heap.record({ value: heap.awaited(item, reason), reason, status: heap.verdict([reason]) });
    });
    heap.add(value, results);
  }
  frame.emit({ kind: "join", site, input: heap.derive([each]), output: value });
  return heap.holding(promise);
}

function then({ frame, heap, node, self }: LibraryCall, onValue: Value, onError: Value): Cell {
  const fulfilled = () => {
    const value = frame.await(self);
    return onValue ? frame.invoke(node, onValue, { values: [value] }) : value;
  };
  const settled = () => {
    if (!onError) return fulfilled();
    const error = new Cell();
    const result = new Cell();
    const body = frame.capture(() => heap.flow(frame.await(fulfilled()), result), error);
    // What `onValue` throws goes past `onError`.
    if (onValue) heap.flow(error, frame.thrown);
    const recover = () => heap.flow(frame.await(frame.invoke(node, onError, { values: [error] })), result);
    const handler = { node: node.arguments!.at(-1)!, error, body: frame.capture(recover) };
    frame.emit({ kind: "try", body, handler, finalizer: [] });
    return result;
  };
  return spawn(frame, settled, true);
}

export const PROMISE_MODELS = models({
  then: (call) => then(call, call.args[0], call.args[1]),
  catch: (call) => then(call, undefined, call.args[0]),
  finally({ frame, node, self, args }) {
    const settled = () => {
      let value: Value;
      const body = frame.capture(() => (value = frame.await(self)));
      const finalizer = frame.capture(() => frame.await(frame.invoke(node, args[0], { values: [] })));
      frame.emit({ kind: "try", body, finalizer });
      return value;
    };
    return spawn(frame, settled, true);
  },
  "Promise.resolve"({ heap, args: [inputs] }) {
    const promise: HeapObject = { kind: "promise", follows: inputs && { inputs, mode: "all" } };
    heap.fulfil(promise, inputs);
    return heap.holding(promise);
  },
  "Promise.reject"({ heap, args }) {
    const promise: HeapObject = { kind: "promise" };
    heap.flow(args[0], heap.field(promise, SLOT.error));
    return heap.holding(promise);
  },
  "Promise.new"({ frame, heap, node, args }) {
    const promise: HeapObject = { kind: "promise" };
    const execute = () => frame.invoke(node, args[0], { values: resolvers(frame, promise) });
    frame.emit({ kind: "block", body: frame.capture(execute, heap.field(promise, SLOT.error)) });
    return heap.holding(promise);
  },
  "Channel.send"({ frame, heap, self, args }) {
    heap.store(self, undefined, args[0], "maybe");
    frame.emit({ kind: "signal", feeds: self });
    return undefined;
  },
  "Channel.close"({ frame, self }) {
    frame.emit({ kind: "signal", opens: self });
    return undefined;
  },
});
