import type ts from "typescript";
import type { SiteCall } from "../sites";
import type { Frame } from "./values/frame";
import type { Cell, HeapObject, Value } from "./values/solver";

/** What is left of a script once only its timing matters, in evaluation order, with calls inlined. */
export type Op =
  | Issue
  | Call
  | Choice
  | Loop
  | Attempt
  | Spawn
  | { kind: "actor"; site: SiteCall; actor: HeapObject; worktree: Value; frame: Frame }
  | { kind: "join"; site: SiteCall; input: Value; output: Cell }
  | { kind: "phase"; call: ts.CallExpression; name: string; holeId?: string }
  /** `of` is "stream" for the end of a `for await`, which comes when its channel or generator does. */
  | { kind: "await"; value: Cell; of: "promise" | "stream" }
  /** Lets another strand go on: one that waits for the end of `opens`, or for an item of `feeds`. */
  | { kind: "signal"; opens?: Cell; feeds?: Cell }
  /** Ends the phases begun inside it. A jump to `target` lands after it. A called `workflow` is drawn as a frame. */
  | { kind: "block"; target?: ts.Node; body: Op[]; workflow?: { name: string; node: ts.Node } }
  | { kind: "jump"; target: ts.Node; via: "break" | "continue" | "return" }
  | { kind: "write"; cell: Cell }
  /** A library call that throws on bad data. No edge shows it. */
  | { kind: "hazard" }
  | { kind: "throw" };

export interface Issue {
  kind: "issue";
  site: SiteCall;
  input: Value;
  /** The subagent of an ask, or the worktree whose method it is. */
  receiver: Value;
  output: Cell;
  promise: HeapObject;
  frame: Frame;
}

/** One copy of a function's body. */
export interface Routine {
  body: Op[];
  /** Its function, and the calls inside it that come back to it. */
  recursion?: { node: ts.Node; calls: Call[] };
}

export interface Call {
  kind: "call";
  node: ts.Node;
  callee: Cell;
  /** Filled in as the fixpoint finds what the callee may be. */
  targets: Routine[];
  /**
   * Set if the call runs a task from a shared queue, as a limiter does. It may then run no target, and none
   * twice. The value is the routine that queued the tasks.
   */
  dequeues?: Routine;
}

export interface Arm {
  /** Its condition, after `prefix`, names the arm. */
  condition?: ts.Node;
  prefix?: string;
  node: ts.Node;
  body: Op[];
  fallsThrough?: boolean;
}

/** Exactly one arm is entered. */
export interface Choice {
  kind: "choice";
  test: Value;
  arms: Arm[];
}

export interface Loop {
  kind: "loop";
  style: "condition" | "for-of" | "callback";
  node: ts.Node;
  /** The condition or collection. Absent when only a jump ends the loop. */
  subject?: ts.Node;
  /** The condition's value, or the collection's elements. */
  test: Value;
  collection?: Value;
  /** The first round surely runs. */
  entered?: boolean;
  /** Runs before each test. */
  head: Op[];
  body: Op[];
}

export interface Attempt {
  kind: "try";
  body: Op[];
  handler?: { node: ts.Node; error: Cell; body: Op[] };
  finalizer: Op[];
}

/** Starts a strand: code that goes on beside its caller until `promise` is awaited. */
export interface Spawn {
  kind: "spawn";
  promise: HeapObject;
  /** A `then` callback, of which nothing runs at once. */
  chained?: boolean;
  body: Op[];
}

function children(op: Op): Op[][] {
  switch (op.kind) {
    case "choice":
      return op.arms.map((arm) => arm.body);
    case "loop":
      return [op.head, op.body];
    case "try":
      return [op.body, op.handler?.body ?? [], op.finalizer];
    case "spawn":
    case "block":
      return [op.body];
    default:
      return [];
  }
}

/** The routines that hold an op of one of these kinds, or call one that does. */
export function routinesWith(routines: Routine[], kinds: Op["kind"][]): Set<Routine> {
  const found = new Set<Routine>();
  const callers = new Map<Routine, Routine[]>();
  const scan = (ops: Op[], routine: Routine): void => {
    for (const op of ops) {
      if (op.kind === "call") {
        for (const target of op.targets) {
          if (!callers.get(target)?.push(routine)) callers.set(target, [routine]);
        }
      } else if (kinds.includes(op.kind)) found.add(routine);
      else for (const body of children(op)) scan(body, routine);
    }
  };
  for (const routine of routines) scan(routine.body, routine);
  for (const routine of found) for (const caller of callers.get(routine) ?? []) found.add(caller);
  return found;
}
