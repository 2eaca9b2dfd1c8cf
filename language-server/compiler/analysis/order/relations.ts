import { has } from "../../graphs/masks";
import type { HeapObject } from "../values/solver";
import { repeatsAround, type Repeat, type Strand, type Timeline } from "./timeline";

export type Relation = "before" | "after" | "beside" | "exclusive";

/** Answers questions about a finished timeline. */
export class Relations {
  private readonly repeats: Repeat[][];
  private readonly strandOf: Map<HeapObject | undefined, Strand>;
  private awaitedByMain?: Set<HeapObject>;
  private awaitedByForgiven?: Set<HeapObject>;
  private readonly queues = new Map<Strand, boolean>();

  constructor(private readonly timeline: Timeline) {
    this.repeats = timeline.issues.map(({ scope }) => repeatsAround(scope));
    this.strandOf = new Map(timeline.strands.map((strand) => [strand.promise, strand]));
  }

  /** How `a` is issued with respect to `b`, within one round of any loop around both. */
  relation(a: number, b: number): Relation {
    const { before } = this.timeline.issues[Math.max(a, b)]!;
    const earlier = Math.min(a, b);
    if (a === b || !has(before.started, earlier)) return "exclusive";
    if (!has(before.issued, earlier)) return "beside";
    return a < b ? "before" : "after";
  }

  shareRounds(a: number, b: number): boolean {
    const outermost = this.repeats[a]!.at(-1);
    return outermost !== undefined && outermost === this.repeats[b]!.at(-1);
  }

  runsAgain(occurrence: number): boolean {
    return this.repeats[occurrence]!.some(({ roundEnd }) => !roundEnd || has(roundEnd.started, occurrence));
  }

  repeatsOf(occurrence: number): Repeat[] {
    return this.repeats[occurrence]!;
  }

  /** The loops in which several instances of an occurrence are in flight at once, innermost first. */
  overlapsOf(occurrence: number): Repeat[] {
    const overlaps = this.repeats[occurrence]!.filter((repeat) => has(repeat.overlapping, occurrence));
    if (overlaps.length === 0) return overlaps;
    let strand: Strand | undefined = this.timeline.issues[occurrence]!.scope.strand;
    const isInTurn = (one: Strand) => this.isQueue(one) || (one.queuesFrom ?? Infinity) <= occurrence;
    while (strand && !isInTurn(strand)) strand = strand.parent;
    if (!strand) return overlaps;
    const around = repeatsAround(strand);
    return overlaps.filter((repeat) => !around.includes(repeat));
  }

  /**
   * A run may complete without code on a strand that nothing waits for, in a race or in a generator, or
   * without the code after a step whose failure is caught where the strand is awaited.
   */
  runsToItsEnd(occurrence: number): boolean {
    const { main, strands, issues } = this.timeline;
    const awaited = (this.awaitedByMain ??= this.awaitedFrom([main]));
    const forgiven = (this.awaitedByForgiven ??= this.awaitedFrom(strands.filter((one) => one.forgiven)));
    const { scope, before } = issues[occurrence]!;
    for (let { strand } = scope; strand.parent; strand = strand.parent) {
      const promise = strand.promise!;
      if (strand.raced || promise.kind === "stream" || !awaited.has(promise)) return false;
      if ((strand.forgiven || forgiven.has(promise)) && before.settled !== strand.settledAtFork) return false;
    }
    return true;
  }

  /** Every promise that `strands` wait for, directly or through the strands they await. */
  awaitedFrom(strands: Strand[]): Set<HeapObject> {
    const awaited = new Set(strands.flatMap((strand) => [...strand.awaits]));
    for (const promise of awaited) this.strandOf.get(promise)?.awaits.forEach((next) => awaited.add(next));
    return awaited;
  }

  /** `tail = tail.then(task)` waits for its own earlier instances, and so takes one task at a time. */
  private isQueue(strand: Strand): boolean {
    if (!strand.chained) return false;
    if (!this.queues.has(strand)) this.queues.set(strand, this.awaitedFrom([strand]).has(strand.promise!));
    return this.queues.get(strand)!;
  }
}
