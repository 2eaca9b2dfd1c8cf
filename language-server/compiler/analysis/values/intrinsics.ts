// How the names in `../../intrinsics.ts` move values, and in what order they do their work.
import ts from "typescript";
import { asCall, type Intrinsic } from "../../intrinsics";
import type { SiteCall } from "../../sites";
import { constInitializer } from "../../symbols";
import { unwrap } from "../../syntax";
import { excerpt } from "../labels";
import { nameOf } from "../texts/names";
import { optionOf, type Written } from "../options";
import { issue } from "./facadeCalls";
import { Frame } from "./frame";
import { callable, spawn } from "./functions";
import { SLOT } from "./heap";
import { join } from "./promises";
import { type Arguments, Cell, type HeapObject, type Value } from "./solver";

type Named<Name> = Extract<Intrinsic, { name: Name }>;

interface Use {
  frame: Frame;
  /** The call, or the name where it is passed on as a value. */
  node: ts.Node;
  args: Arguments;
}

const argument = ({ values, rest }: Arguments, index: number) =>
  index < values.length ? values[index] : rest;

export function intrinsicValue(frame: Frame, node: ts.Identifier, intrinsic: Intrinsic): Value {
  const { source, library } = frame.interpreter;
  if (intrinsic.name === "args") return source;
  if (["log", "console", "budget"].includes(intrinsic.name)) return library;
  return callable(frame, node, [], (inner) => {
    const args = { values: [], rest: (inner.allArguments = new Cell()) };
    frame.heap.flow(intrinsicCall({ frame: inner, node, args }, intrinsic), inner.returned);
  });
}

export function intrinsicCall(use: Use, intrinsic: Intrinsic): Value {
  const [first] = use.args.written ?? [];
  switch (intrinsic.name) {
    case "agent":
      return askOnce(use, intrinsic);
    case "parallel":
      return parallel(use, intrinsic.join);
    case "pipeline":
      return pipeline(use, intrinsic.join);
    case "workflow":
      return runWorkflow(use, intrinsic);
    case "phase":
      return void (first && enterPhase(use, { node: first, frame: use.frame }));
    default:
      return undefined;
  }
}

/** A title that is computed is shown by its fixed start, or else as it is written. */
function enterPhase({ frame, node }: Use, title: Written): void {
  const { script } = frame.interpreter;
  const { text, whole } = nameOf(script, title.node, title.frame);
  const name = whole ? text.trim() : text.trim() ? `${text.trimStart()}…` : excerpt(script, title.node);
  if (name) frame.emit({ kind: "phase", call: asCall(node, []), name });
}

function askOnce(use: Use, { actor, ask }: Named<"agent">): Value {
  const { frame, node, args } = use;
  const { heap, interpreter } = frame;
  const option = (key: string) => optionOf(interpreter.script, args.written?.[1], key, frame);
  const [label, phase] = [option("label") ?? option("agentType"), option("phase")];
  const subagent: HeapObject = { kind: "actor" };
  let answer: Value;
  frame.block(undefined, () => {
    if (phase) enterPhase(use, phase);
    const site = { ...actor, call: asCall(node, [label?.node]) };
    frame.emit({ kind: "actor", site, actor: subagent, worktree: undefined, frame: label?.frame ?? frame });
    answer = issue(frame, ask, heap.derive([argument(args, 0), argument(args, 1)]), heap.holding(subagent));
  });
  return answer;
}

/** A strand whose failure only makes its value null. */
function attempt({ frame, node }: Use, work: () => Value): Cell {
  return spawn(frame, () => {
    const error = new Cell();
    let result: Value;
    const body = frame.capture(() => (result = frame.await(work())), error);
    frame.emit({ kind: "try", body, handler: { node, error, body: [] }, finalizer: [] });
    return result;
  });
}

/** Starts an attempt for each element of the first argument, and gives the list of their promises. */
function attemptEach(use: Use, work: (element: Value) => Value): Cell {
  const { frame, node, args } = use;
  const collection = argument(args, 0);
  const test = frame.heap.elements(collection);
  let promise: Value;
  const body = frame.capture(() => (promise = attempt(use, () => work(test))));
  const subject = mappedList(args.written?.[0] ?? node);
  frame.emit({ kind: "loop", style: "callback", node, subject, test, collection, head: [], body });
  return frame.heap.list(promise, collection);
}

/** In `parallel(files.map(…))` the fan-out is over `files`. */
function mappedList(node: ts.Node): ts.Node {
  const callee = ts.isCallExpression(node) ? node.expression : node;
  return callee !== node && ts.isPropertyAccessExpression(callee) && callee.name.text === "map"
    ? callee.expression
    : node;
}

function parallel(use: Use, site: SiteCall): Value {
  const { frame, node, args } = use;
  const { heap } = frame;
  const start = (task: Value) => frame.invoke(node, task, { values: [] });
  const list = args.written?.[0] && unwrap(args.written[0]);
  if (!list || !ts.isArrayLiteralExpression(list) || list.elements.some(ts.isSpreadElement))
    return join(frame, site, attemptEach(use, start));
  // Tasks that are written out each run once, and keep their places in the result.
  const promises: HeapObject = { kind: "list", length: list.elements.length };
  for (const index of Object.keys([...list.elements])) {
    const promise = attempt(use, () => start(heap.load(argument(args, 0), index)));
    heap.flow(promise, heap.field(promises, index));
  }
  return join(frame, site, heap.holding(promises));
}

function pipeline(use: Use, site: SiteCall): Value {
  const { frame, node, args } = use;
  const { heap } = frame;
  const index = heap.load(argument(args, 0), SLOT.keys);

  function stages(item: Value): Value {
    // A call of its own for each stage, or a helper that serves two would seem to call itself.
    const run = (at: ts.Node, stage: Value, previous: Value) =>
      frame.await(frame.invoke(at, stage, { values: [previous, item, index] }));
    function from(position: number, previous: Value): Value {
      if (position >= args.values.length) return args.rest ? anyNumberOfStages(previous) : previous;
      const at = args.written![position]!;
      // A null skips the rest, just as a throw does.
      if (position > 1 || !hasNoNulls(use)) frame.emit({ kind: "hazard" });
      return from(position + 1, run(at, args.values[position], previous));
    }
    function anyNumberOfStages(first: Value): Value {
      const value = new Cell();
      heap.flow(first, value);
      const body = frame.capture(() => heap.flow(run(node, args.rest, value), value));
      frame.emit({ kind: "loop", style: "condition", node, subject: node, test: undefined, head: [], body });
      return value;
    }
    return from(1, item);
  }
  return join(frame, site, attemptEach(use, stages));
}

function hasNoNulls({ frame, args }: Use): boolean {
  const written = args.written?.[0];
  const list = written && (constInitializer(frame.interpreter.script.checker, written) ?? unwrap(written));
  const isNeverNull = (item: ts.Node) => ts.isLiteralExpression(item) || ts.isObjectLiteralExpression(item);
  return !!list && ts.isArrayLiteralExpression(list) && list.elements.every(isNeverNull);
}

/** The called script is read as an async function, by its own checker and with its own sites. */
function runWorkflow({ frame, node, args }: Use, { callee }: Named<"workflow">): Value {
  const { heap, interpreter } = frame;
  if (!callee) return heap.opaque();
  const source = heap.opaque();
  heap.flow(argument(args, 1), source);
  const wrapper = callee.body.parent;
  const outside = new Frame({ ...interpreter, script: callee, table: callee.table, source }, callee.file);
  const script = callable(outside, wrapper, [], (inner) => {
    inner.result = spawn(inner, () => {
      const body = inner.capture(() => inner.block(wrapper, () => inner.execute(callee.body)));
      // Args that do not fit its header reject the call.
      if (!callee.text.isClaude) inner.emit({ kind: "hazard" });
      inner.emit({ kind: "block", body, workflow: { name: callee.name, node } });
      return inner.returned;
    });
  });
  return frame.invoke(node, script, { values: [] });
}
