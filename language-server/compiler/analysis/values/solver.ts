import type { SiteCall } from "../../sites";
import type ts from "typescript";
import { either, type Mask } from "../../graphs/masks";
import type { Budget } from "../budget";
import type { Call } from "../trace";
import type { Frame } from "./frame";

/** All that an expression, variable or field may ever hold. Facts are only added, so order is of no account. */
export class Cell {
  objects: HeapObject[] = [];
  /** The labels that may have a say in it; those whose result may be part of it; and those with no guess. */
  may: Mask = 0n;
  held: Mask = 0n;
  exact: Mask = 0n;
  /** Raised if a write may replace what it holds, at a time that is not known. Nothing in it is then exact. */
  doubt?: { isRaised: boolean };
  /** The labels that may arrive while steps are still in flight. None passes a barrier. */
  early: Mask = 0n;
  /** It is written only when no step is in flight. */
  barrier = false;

  index?: Set<HeapObject>;
  /** Each gets every object once: a cell takes it in, and a function is called with it. */
  watchers?: { seen: number; target: Cell | ((object: HeapObject) => void) }[];
  exactlyTo?: Cell[];
  looselyTo?: Cell[];
  decides?: Cell[];
  queued = false;
  visit?: "open" | "closed";
}

/** How a value reaches another: as part of it, surely or by a guess, or only by deciding what it is. */
export type Reach = "exactly" | "maybe" | "deciding";

/** Undefined for a constant, which holds nothing. */
export type Value = Cell | undefined;

export interface Arguments {
  values: Value[];
  /** Everything from the first spread on, whose positions are unknown. */
  rest?: Value;
  /** The arguments, when the script passes them itself. */
  written?: readonly ts.Expression[];
}

export interface CallSite {
  op: Call;
  caller: Frame;
  written: Arguments["written"];
  result: Cell;
  thrown: Cell;
  /** The functions met here so far, each with its frame if the script wrote it. */
  met: Map<HeapObject, Frame | undefined>;
}

/** Everything made at one place in one copy of a function. */
export interface HeapObject {
  /** An opaque object has no known shape, so reading any field of it gives the object itself. */
  kind: "plain" | "list" | "map" | "opaque" | "promise" | "stream" | "function" | "actor" | "worktree";
  /** For a worktree: the call that makes it. */
  made?: { site: SiteCall; frame: Frame };
  fields?: Map<string, Cell>;
  fieldWatchers?: ((name: string, field: Cell) => void)[];
  /** A list's length as made: a number, or that of the list it was mapped from. */
  length?: number | Cell;
  /** A promise that settles with others. */
  follows?: { inputs: Cell; mode: "all" | "allSettled" | "first"; pooled?: boolean };
  /** A promise that the script's own code settles. */
  handMade?: boolean;
  /** A condition may drop it on its way, so a wait for it may not happen. */
  optional?: boolean;
  /** An object that it was merged with, because a cell held too many to tell apart. */
  mingledWith?: HeapObject;
  call?: (site: CallSite, self: Value, args: Arguments) => void;
}

const INDEXED_FROM = 8;
/** From this many objects on, a cell stops telling data apart: `n` reads of `n` values would be `n²` work. */
const CROWDED_FROM = 48;
const DATA: HeapObject["kind"][] = ["plain", "list", "map", "opaque"];

function groupOf(object: HeapObject): HeapObject {
  let group = object;
  while (group.mingledWith) group = group.mingledWith;
  if (group !== object) object.mingledWith = group;
  return group;
}

/** Most lists stay at one item, and a push to an empty array would reserve room for seventeen. */
function appended<T>(list: T[] | undefined, item: T): T[] {
  list?.push(item);
  return list ?? [item];
}

/** Finds the least solution of subset constraints, touching each fact once per edge. */
export abstract class Solver {
  private queue: Cell[] = [];

  constructor(readonly budget: Budget) {}

  /** Makes each of two objects hold all that the other does. */
  protected abstract mingle(a: HeapObject, b: HeapObject): void;

  add(cell: Cell, object: HeapObject): void {
    if (cell.index ? cell.index.has(object) : cell.objects.includes(object)) return;
    if ((object.mingledWith || cell.objects.length >= CROWDED_FROM) && this.hasStandIn(cell, object)) return;
    if (cell.objects.length === 0) cell.objects = [object];
    else if (cell.objects.push(object) === INDEXED_FROM) cell.index = new Set(cell.objects);
    cell.index?.add(object);
    if (cell.watchers) this.enqueue(cell);
  }

  private hasStandIn(cell: Cell, object: HeapObject): boolean {
    if (object.call || !DATA.includes(object.kind)) return false;
    const group = groupOf(object);
    if (cell.objects.some((other) => groupOf(other) === group)) return true;
    if (cell.objects.length < CROWDED_FROM) return false;
    const [standIn, ...alike] = cell.objects.filter(({ kind, call }) => kind === object.kind && !call);
    if (!standIn) return false;
    for (const other of [...alike, object]) {
      const [from, to] = [groupOf(other), groupOf(standIn)];
      if (from === to) continue;
      from.mingledWith = to;
      this.mingle(from, to);
    }
    return true;
  }

  /** Calls back once for each object that reaches `value`: never at once, so watchers do not nest. */
  watch(value: Value, target: Cell | ((object: HeapObject) => void)): void {
    if (!value) return;
    this.budget.spend();
    value.watchers = appended(value.watchers, { seen: 0, target });
    if (value.objects.length > 0) this.enqueue(value);
  }

  /** Passes on labels but no objects. */
  taint(from: Value, to: Cell, reach: Reach = "exactly"): void {
    if (!from) return;
    if (reach === "exactly") from.exactlyTo = appended(from.exactlyTo, to);
    else if (reach === "maybe") from.looselyTo = appended(from.looselyTo, to);
    else from.decides = appended(from.decides, to);
  }

  flow(from: Value, to: Cell, reach?: Reach): void {
    if (from === to) return;
    this.taint(from, to, reach);
    this.watch(from, to);
  }

  solveObjects(): void {
    while (this.queue.length > 0) {
      const wave = this.queue;
      this.queue = [];
      for (const cell of wave) this.notify(cell);
    }
  }

  private notify(cell: Cell): void {
    cell.queued = false;
    this.budget.spend(cell.watchers!.length);
    for (const watcher of cell.watchers!) {
      while (watcher.seen < cell.objects.length) {
        this.budget.spend();
        const object = cell.objects[watcher.seen++]!;
        if (typeof watcher.target === "function") watcher.target(object);
        else this.add(watcher.target, object);
      }
    }
  }

  /** Labels never add an edge, so they can all spread in one pass once the objects have settled. */
  solveLabels(sources: (readonly [Cell, Mask])[]): void {
    let isStable = false;
    const raise = (cell: Cell, may: Mask, held: Mask, exact: Mask, early: Mask) => {
      this.budget.spend();
      may = either(may, cell.may);
      held = either(held, cell.held);
      exact = cell.doubt?.isRaised ? 0n : either(exact, cell.exact);
      early = cell.barrier ? 0n : either(early, cell.early);
      if (may === cell.may && held === cell.held && exact === cell.exact && early === cell.early) return;
      cell.early = early;
      cell.may = may;
      cell.held = held;
      cell.exact = exact;
      cell.queued = true;
      isStable = false;
    };
    for (const [cell, label] of sources) raise(cell, label, label, label, label);
    const order = upstreamFirst(sources.map(([cell]) => cell));
    while (!isStable) {
      isStable = true;
      for (const cell of order) {
        if (!cell.queued) continue;
        cell.queued = false;
        const { may, held, exact, early } = cell;
        if (cell.exactlyTo) for (const to of cell.exactlyTo) raise(to, may, held, exact, early);
        if (cell.looselyTo) for (const to of cell.looselyTo) raise(to, may, held, 0n, early);
        if (cell.decides) for (const to of cell.decides) raise(to, may, 0n, 0n, early);
      }
    }
  }

  private enqueue(cell: Cell): void {
    if (!cell.queued) this.queue.push(cell);
    cell.queued = true;
  }
}

/** The cells that labels can reach, each before those it feeds, but for cycles. So a chain takes one pass. */
function upstreamFirst(sources: Cell[]): Cell[] {
  const order: Cell[] = [];
  const stack = [...sources];
  while (stack.length > 0) {
    const cell = stack.at(-1)!;
    if (cell.visit) {
      if (cell.visit === "open") order.push(cell);
      stack.pop()!.visit = "closed";
      continue;
    }
    cell.visit = "open";
    if (cell.exactlyTo) for (const to of cell.exactlyTo) if (!to.visit) stack.push(to);
    if (cell.looselyTo) for (const to of cell.looselyTo) if (!to.visit) stack.push(to);
    if (cell.decides) for (const to of cell.decides) if (!to.visit) stack.push(to);
  }
  return order.reverse();
}
