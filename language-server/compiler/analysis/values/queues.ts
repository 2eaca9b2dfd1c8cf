import type { Frame } from "./frame";
import type { CallSite, HeapObject } from "./solver";

/**
 * A limiter keeps every caller's task in one queue, so by values alone each call of it may run all the
 * tasks, in every phase. This keeps a task with the call that queued it. The other calls still exchange
 * values with that one copy, so no flow is lost.
 */
export class QueuedTasks {
  /** For each function value: the frames that were handed it. */
  private readonly borrowers = new Map<HeapObject, Set<Frame>>();
  private undecided: (() => void)[] = [];

  lend(task: HeapObject, frame: Frame): void {
    if (!this.borrowers.get(task)?.add(frame)) this.borrowers.set(task, new Set([frame]));
  }

  /** Whether `site` lies in one call of a helper while `task` was made in, or handed to, another. */
  isStray(task: HeapObject, maker: Frame, site: CallSite): boolean {
    const borrowers = this.borrowers.get(task);
    if (!borrowers && !maker.origin) return false;
    const keepers = new Set(borrowers);
    for (let frame: Frame | undefined = maker; frame?.origin; frame = frame.outer) keepers.add(frame);

    const first = borrowers?.values().next().value;
    const helpers = new Set(
      [...keepers].filter((frame) => frame === first || !borrowers?.has(frame)).map((frame) => frame.node),
    );
    const inside = new Set<Frame["node"]>();
    for (let frame = site.caller; frame.origin; frame = frame.origin.site.caller) {
      if (keepers.has(frame)) helpers.delete(frame.node);
      else inside.add(frame.node);
    }
    return [...helpers].some((helper) => inside.has(helper));
  }

  /** Puts a decision off until everything else is known. */
  defer(decide: () => void): void {
    this.undecided.push(decide);
  }

  /** False if nothing was waiting. */
  decide(): boolean {
    const waiting = this.undecided;
    this.undecided = [];
    for (const decide of waiting) decide();
    return waiting.length > 0;
  }
}
