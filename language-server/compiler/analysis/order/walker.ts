import type ts from "typescript";
import { UNPHASED } from "../../graphs/core";
import { both, EVERYTHING, type Mask } from "../../graphs/masks";
import type { TypedScript } from "../../program";
import { OverBudget, type Budget } from "../budget";
import type { Op, Routine } from "../trace";
import type { HeapObject } from "../values/solver";
import { changed, merge, retag, type Exit, type Path } from "./path";
import { Timeline, type Repeat, type Scope, type Strand } from "./timeline";

const MAX_DEPTH = 600;
const MAX_EXITS = 32;

/** A jump's target, or a throw: `may-throw` for a step that could fail. */
export type Destination = ts.Node | "throw" | "may-throw";

export interface Landing {
  /** A `finally` takes whatever passes it; a `catch` and a strand take throws. */
  takes: ts.Node | "catch" | "strand" | "finally";
  arrivals: { path: Path; destination: Destination }[];
  /** The milestones passed before anything that may throw to it. */
  passedAtThrow: Mask;
}

/** What awaiting a promise, or draining a stream, waits for. */
export interface Outcome {
  done?: Path;
  failures: Landing["arrivals"];
  /** It is not certain: other code has to resolve the promise, and may never do so. */
  doubtful?: boolean;
  strand?: { strand: Strand; fork: Path; endsAt: number; milestone: number; passedAtThrow: Mask };
}

/** The state of the temporal walk, and the moves that its constructs share. */
export class Walker {
  readonly timeline = new Timeline();
  path: Path | undefined;
  scope: Scope = { phase: UNPHASED.id, place: {}, guards: [], strand: this.timeline.main };
  readonly outcomes = new Map<HeapObject, Outcome>();
  /** The recursive routines being walked, each as the loop that its calls to itself go round. */
  readonly running = new Map<
    Routine,
    { top: number; repeat: Repeat; firstIssue: number; fansOut: boolean }
  >();
  /** Each routine entered so far, with the scope of its call. */
  readonly walked = new Map<Routine, Scope>();
  /** For the top of each loop, from -1 down: the nodes that it leads to, the ways back, and its first node past the end. */
  readonly loops: { heads: { exit: Exit; to: number }[]; back: Exit[]; end: number }[] = [];
  /** In a loop that races a changing pool of promises: the path at the end of each of those promises. */
  raced: Path[] = [];
  /** Told where a strand first yields to its caller. */
  onSuspend?: (path: Path) => void;
  readonly aborts: Exit[] = [];

  private readonly landings: Landing[] = [];
  /** The outermost landing that a jump has gone to since the current construct began. */
  private escape = Infinity;
  private depth = 0;

  constructor(
    readonly script: TypedScript,
    readonly budget: Budget,
    readonly timed: Set<Routine>,
    readonly throwing: Set<Routine>,
    readonly phaseIds: Map<string, string>,
    private readonly visit: (walker: Walker, op: Op, path: Path) => void,
  ) {}

  run(ops: Op[]): void {
    if (++this.depth > MAX_DEPTH) throw new OverBudget();
    for (const op of ops) {
      if (!this.path) break;
      this.budget.spend(1 + this.path.cursor.length + (this.path.open.length >> 5));
      this.visit(this, op, this.path);
    }
    this.depth--;
  }

  /** Walks `ops` from `path` in a changed scope, and gives the path at their end. */
  from(path: Path | undefined, ops: Op[], changes?: Partial<Scope>): Path | undefined {
    const outer = this.scope;
    this.path = path;
    if (changes) this.scope = { ...outer, ...changes };
    this.run(ops);
    this.scope = outer;
    return this.path;
  }

  /** A construct that draws nothing leaves the cursor as it was, unless a jump inside it leads further out. */
  construct(entry: Path, walk: () => Path | undefined, dropsGates = false): void {
    const outerEscape = this.escape;
    const nodeCount = this.timeline.nodes.length;
    this.escape = Infinity;
    const end = walk();
    const escapes = this.escape < this.landings.length;
    this.escape = Math.min(outerEscape, escapes ? this.escape : Infinity);
    if (!end || escapes) return void (this.path = end);
    const drewNothing = this.timeline.nodes.length === nodeCount && end.open === entry.open;
    this.path = changed(end, {
      gates: dropsGates ? end.gates.filter((gate) => entry.gates.includes(gate)) : end.gates,
      cursor: drewNothing ? entry.cursor : this.narrowed(end.cursor),
    });
  }

  /** After `n` steps that may each be skipped, any of them may lead to any later one: `n²` edges. */
  private narrowed(cursor: Exit[]): Exit[] {
    if (cursor.length <= MAX_EXITS) return cursor;
    const { timeline } = this;
    const [phase, ...others] = new Set(cursor.map(({ from }) => timeline.nodes[from]?.phase));
    const id = `merge#${timeline.count("merge")}`;
    return this.node(cursor, { id, kind: "merge", label: "merge", ...(others.length === 0 && { phase }) });
  }

  /** Gives the end of `walk`, and the paths that left it for this landing. */
  landing(takes: Landing["takes"], walk: () => Path | undefined) {
    const landing: Landing = { takes, arrivals: [], passedAtThrow: EVERYTHING };
    this.landings.push(landing);
    const end = walk();
    this.landings.pop();
    return { end, arrivals: landing.arrivals, passedAtThrow: landing.passedAtThrow };
  }

  block(target: ts.Node, path: Path | undefined, ops: Op[], changes?: Partial<Scope>): Path | undefined {
    const { end, arrivals } = this.landing(target, () => this.from(path, ops, changes));
    return merge([end, ...arrivals.map((arrival) => arrival.path)]);
  }

  /** Notes that code which has passed only these milestones may throw, whether or not an edge shows it. */
  mayThrow(passed: Mask): void {
    const landing = this.landings.findLast(({ takes }) => typeof takes === "string");
    if (landing) landing.passedAtThrow = both(landing.passedAtThrow, passed);
  }

  /** Sends `path` to its landing. */
  depart(path: Path, destination: Destination): void {
    const isThrow = typeof destination === "string";
    if (isThrow) this.mayThrow(path.passed);
    const ends = ({ takes }: Landing) => (isThrow ? takes === "catch" : takes === destination);
    const first = this.landings.findLast(
      (landing) => ends(landing) || landing.takes === "finally" || (isThrow && landing.takes === "strand"),
    );
    if (first) first.arrivals.push({ path, destination });
    else if (destination === "throw") this.aborts.push(...path.cursor);
    const last = this.landings.findLastIndex(ends);
    if (last >= 0) this.escape = Math.min(this.escape, last);
  }

  /** Gives a function that lists the jumps and throws that have left the current construct since now. */
  departuresFromHere(): () => Landing["arrivals"] {
    const counts = this.landings.map(({ arrivals }) => arrivals.length);
    return () => counts.flatMap((count, at) => this.landings[at]!.arrivals.slice(count));
  }

  /** Keeps the jumps inside a strand from counting against its caller. */
  apart<T>(walk: () => T): T {
    const { escape } = this;
    const result = walk();
    this.escape = escape;
    return result;
  }

  /** Adds a control-flow node at the end of `cursor`, and gives the cursor after it. */
  node(cursor: Exit[], node: Timeline["nodes"][number]): Exit[] {
    node.place = this.scope.place;
    const to = this.timeline.nodes.push(node) - 1;
    this.budget.spend(10 * cursor.length);
    for (const exit of cursor) {
      if (exit.from < 0) this.loops[~exit.from]!.heads.push({ exit, to });
      else this.timeline.edges.push({ exit, to });
    }
    return [{ from: to, kind: "next" }];
  }

  /** A stand-in node for the top of a loop. */
  loopTop(): number {
    return ~(this.loops.push({ heads: [], back: [], end: Infinity }) - 1);
  }

  loopEnd(top: number): void {
    this.loops[~top]!.end = this.timeline.nodes.length;
  }

  loopBack(top: number, cursor: Exit[], via?: string): void {
    this.loops[~top]!.back.push(
      ...retag(
        cursor.filter((exit) => exit.from >= 0),
        "loop",
        via,
      ),
    );
  }
}
