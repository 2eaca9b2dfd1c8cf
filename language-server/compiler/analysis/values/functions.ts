import ts from "typescript";
import { OverBudget } from "../budget";
import { Frame } from "./frame";
import { SLOT } from "./heap";
import { bind, withDefault } from "./patterns";
import { Cell, type Arguments, type CallSite, type HeapObject, type Value } from "./solver";

const MAX_INLINED_DEPTH = 48;

export function closure(outer: Frame, node: ts.FunctionLikeDeclaration): Cell {
  return callable(outer, node, node.parameters, (frame) => buildFunction(frame, node));
}

/** A function value whose body is copied, by `build`, for each chain of calls that reaches it. */
export function callable(
  outer: Frame,
  node: ts.Node,
  parameters: readonly ts.ParameterDeclaration[],
  build: (frame: Frame) => void,
): Cell {
  const { heap, interpreter } = outer;
  const { queued } = interpreter;
  const sight = outer.variables.sight(ts.isFunctionDeclaration(node));
  let first: Frame | undefined;

  function frameFor(site: CallSite): Frame {
    const running = interpreter.coarse ? first : reentered(site, object, node);
    if (running) {
      if (!interpreter.coarse) (running.recursion ??= { node, calls: [] }).calls.push(site.op);
      running.isShared = true;
      return running;
    }
    const frame = new Frame(interpreter, node, outer, { site, closure: object, sight });
    first ??= frame;
    if (!interpreter.coarse && frame.depth > MAX_INLINED_DEPTH) throw new OverBudget();
    interpreter.copying.spend(10);
    build(frame);
    return frame;
  }

  function connect(site: CallSite, self: Value, args: Arguments, helperCall?: Frame): void {
    let frame = site.met.get(object);
    if (!frame) {
      const elsewhere = helperCall && first;
      site.met.set(object, (frame = elsewhere ?? frameFor(site)));
      if (elsewhere) [site.op.dequeues, frame.isShared] = [helperCall, true];
      else site.op.targets.push(frame);
      heap.flow(frame.result, site.result);
      heap.flow(frame.thrown, site.thrown);
    }
    if (!ts.isArrowFunction(node)) heap.flow(self, frame.self);
    pass(frame, parameters, args);
  }

  const object: HeapObject = {
    kind: "function",
    call: (site, self, args) =>
      queued.route(object, outer, site, (helperCall) => connect(site, self, args, helperCall)),
  };
  return heap.holding(object);
}

/**
 * The copy that a recursive call goes back to. A helper that is merely nested in itself, as in
 * `retry(() => retry(work))`, is not recursive: its second call comes from another place.
 */
function reentered(site: CallSite, callee: HeapObject, node: ts.Node): Frame | undefined {
  const call = site.op.node;
  const callsItself = call.pos >= node.pos && call.end <= node.end;
  for (let frame = site.caller; frame.origin; frame = frame.origin.site.caller) {
    if (frame.origin.closure === callee && (callsItself || frame.origin.site.op.node === call)) return frame;
  }
  return undefined;
}

function pass(frame: Frame, parameters: readonly ts.ParameterDeclaration[], { values, rest }: Arguments) {
  const { heap } = frame;
  parameters.filter(isRuntime).forEach((parameter, index) => {
    const given = parameter.dotDotDotToken
      ? heap.list(heap.union(...values.slice(index), rest))
      : index < values.length
        ? values[index]
        : rest;
    heap.flow(given, frame.parameters[index]!);
  });
  if (frame.allArguments) heap.flow(heap.union(...values, rest), frame.allArguments);
}

const isRuntime = ({ name }: ts.ParameterDeclaration) => !ts.isIdentifier(name) || name.text !== "this";

export function bindParameters(frame: Frame, parameters: readonly ts.ParameterDeclaration[]): void {
  for (const parameter of parameters.filter(isRuntime)) {
    const cell = new Cell();
    frame.parameters.push(cell);
    frame.heap.watch(
      cell,
      (given) => given.kind === "function" && frame.interpreter.queued.lend(given, frame),
    );
    const value = withDefault(frame, cell, parameter.initializer);
    if (ts.isIdentifier(parameter.name)) frame.assign(parameter.name, value);
    else bind(frame, parameter.name, value);
  }
}

export function giveBack(frame: Frame, value: Value): void {
  frame.heap.flow(frame.guarded(value), frame.returned);
}

function buildFunction(frame: Frame, node: ts.FunctionLikeDeclaration): void {
  const { heap } = frame;
  const run = () =>
    frame.block(node, () => {
      bindParameters(frame, node.parameters);
      if (node.body && ts.isBlock(node.body)) frame.execute(node.body);
      else giveBack(frame, frame.evaluate(node.body));
    });
  if (node.asteriskToken) {
    // A generator runs in turns with its consumer, so neither is ordered after the other.
    const stream = (frame.stream = { kind: "stream" });
    frame.emit({ kind: "spawn", promise: stream, chained: true, body: frame.capture(run) });
    heap.flow(frame.returned, heap.field(stream, SLOT.any));
    frame.result = heap.holding(stream);
  } else if (node.modifiers?.some((modifier) => modifier.kind === ts.SyntaxKind.AsyncKeyword)) {
    frame.result = spawn(frame, () => (run(), frame.returned));
  } else run();
}

/** Emits `build` as a strand, and gives the promise of its value. */
export function spawn(frame: Frame, build: () => Value, chained = false): Cell {
  const { heap } = frame;
  const promise: HeapObject = { kind: "promise" };
  const body = frame.capture(
    () => heap.flow(frame.await(build()), heap.field(promise, SLOT.value)),
    heap.field(promise, SLOT.error),
  );
  frame.emit({ kind: "spawn", promise, chained, body });
  return heap.holding(promise);
}
