import type { ControlGraph, Region } from "../../../../extension/protocol/graphs";
import { ROOT_REGION, type Name } from "../../graphs/core";
import type { Mask } from "../../graphs/masks";
import type { WrittenName } from "../texts/names";
import type { Issue, Loop, Op } from "../trace";
import type { Cell, HeapObject, Value } from "../values/solver";
import type { Exit, Path } from "./path";

/** Code that runs beside its caller: an async function's body, a `then` callback, a future. */
export interface Strand {
  parent?: Strand;
  promise?: HeapObject;
  chained?: boolean;
  /** The loop in which it was begun. */
  repeat?: Repeat;
  awaits: Set<HeapObject>;
  /** It feeds a channel, a generator or a hand-made promise, so others wait for it without its promise. */
  signals?: boolean;
  /** The first occurrence after it awaits its own earlier instance, as an async `reduce` callback does. */
  queuesFrom?: number;
  /** It was awaited as soon as it was called, so nothing ever ran beside it. */
  inlined?: boolean;
}

/** A loop, a per-element callback or a recursion. */
export interface Repeat {
  id: number;
  parent?: Repeat;
  op?: Loop;
  /** Some path leads to another round. */
  goesRound: boolean;
  size?: number;
  /** The occurrences still in flight when the next round begins. */
  overlapping: Mask;
  /** A loop's path at the end of a round. What is not on it leaves the loop, and so runs once. */
  roundEnd?: Path;
}

/** A region, which gets its id only if a step turns up inside it. */
export interface Place {
  parent?: Place;
  describe?: () => Omit<Region, "id">;
  id?: string;
}

/** What surrounds a point in the script, through every call on the way to it. */
export interface Scope {
  phase: string;
  place: Place;
  guards: Value[];
  repeat?: Repeat;
  /** A loop over a table of functions, which likely gives each of them one round. */
  table?: Repeat;
  strand: Strand;
}

/** An op as the walk met it. */
export interface Visit<T> {
  op: T;
  scope: Scope;
  before: Path;
}

type OpOf<K extends Op["kind"]> = Extract<Op, { kind: K }>;

/** The making of a subagent. */
export type Birth = Visit<OpOf<"actor">> & { index: number; name: WrittenName; names: Name[] };

/** What the walk writes down. An occurrence is an index into `issues`. */
export class Timeline {
  readonly main: Strand = { awaits: new Set() };
  readonly strands: Strand[] = [this.main];
  readonly issues: (Visit<Issue> & { region: string; milestone: number })[] = [];
  /** The milestones that every run that completes has passed. */
  passed: Mask = 0n;
  readonly actors = new Map<HeapObject, Birth>();
  readonly joins: OpOf<"join">[] = [];
  readonly marks: Visit<OpOf<"phase">>[] = [];
  /** The assignments made while no step was in flight. */
  readonly quietWrites: { cell: Cell; strand: Strand }[] = [];
  /** For each channel and generator: what its senders had waited for. */
  readonly fedAfter = new Map<HeapObject, Mask>();
  /** The last step of a round, and the first of the next. */
  readonly carries: { from: number; to: number; loop: number }[] = [];
  /** For a step in a race: the first node after that. */
  readonly racedAt = new Map<number, number>();
  /** Names by id, in the order in which they are reached. */
  readonly phases = new Map<string, string>();
  readonly regions: Region[] = [ROOT_REGION];
  readonly nodes: (Omit<ControlGraph["nodes"][number], "label"> & {
    label?: string;
    occurrence?: number;
    place?: Place;
    before?: Path;
  })[] = [];
  readonly edges: { exit: Exit; to: number }[] = [];

  private readonly counts = new Map<string, number>();

  count(name: string): number {
    const count = (this.counts.get(name) ?? 0) + 1;
    this.counts.set(name, count);
    return count;
  }

  regionOf(place: Place): string {
    if (!place.parent) return ROOT_REGION.id;
    if (place.id) return place.id;
    const parent = this.regionOf(place.parent);
    const region = place.describe!();
    place.id = `${region.kind}#${this.count(region.kind)}`;
    this.regions.push({ id: place.id, ...region, parent });
    return place.id;
  }

  /** The subagents that may get an ask. */
  actorsOf({ receiver }: Issue): Birth[] {
    return receiver?.objects.flatMap((object) => this.actors.get(object) ?? []) ?? [];
  }
}

/** Whether a strand is the script itself, or helpers that it awaits at once. */
export function isMainLine({ parent, inlined }: Strand): boolean {
  return !parent || (inlined === true && isMainLine(parent));
}

/** The loops around a point that do go round, innermost first. */
export function repeatsAround({ repeat }: Pick<Scope, "repeat">): Repeat[] {
  const around: Repeat[] = [];
  for (; repeat; repeat = repeat.parent) if (repeat.goesRound) around.push(repeat);
  return around;
}
