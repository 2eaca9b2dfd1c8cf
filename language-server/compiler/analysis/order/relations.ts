import { bit, has, transposed, type Mask } from "../../graphs/masks";
import type { HeapObject } from "../values/solver";
import { repeatsAround, type Repeat, type Strand, type Timeline } from "./timeline";

/** Answers questions about a finished timeline. */
export class Relations {
  private readonly repeats: Repeat[][];
  private readonly strandOf: Map<HeapObject | undefined, Strand>;
  private readonly inLoop = new Map<Repeat | undefined, Mask>();
  /** For each occurrence: those that the walk met later, on a strand beside its own. */
  private readonly laterBeside: Mask[];
  private readonly queues = new Map<Strand, boolean>();

  constructor(private readonly timeline: Timeline) {
    this.repeats = timeline.issues.map(({ scope }) => repeatsAround(scope));
    this.strandOf = new Map(timeline.strands.map((strand) => [strand.promise, strand]));
    this.repeats.forEach((repeats, index) => {
      if (repeats.length > 0) this.inLoop.set(repeats.at(-1), this.sharingRounds(index) | bit(index));
    });
    this.laterBeside = transposed(timeline.issues.map(({ before }) => before.started & ~before.issued));
  }

  /** Those that may be issued before an occurrence, or beside it, within one round of any loop around both. */
  notAfter(occurrence: number): Mask {
    return this.timeline.issues[occurrence]!.before.started | this.laterBeside[occurrence]!;
  }

  /** Those in the outermost loop around an occurrence. */
  sharingRounds(occurrence: number): Mask {
    return this.inLoop.get(this.repeats[occurrence]!.at(-1)) ?? 0n;
  }

  /** The innermost loop in which `to` may follow `from` in a later round. */
  loopBetween(from: number, to: number): Repeat | undefined {
    return this.repeats[from]!.find(
      (repeat) =>
        this.repeats[to]!.includes(repeat) && (!repeat.roundEnd || has(repeat.roundEnd.started, from)),
    );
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
