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

  /**
   * Connects `site` to `task`. If the site lies in one call of a helper, and has a task of its own, while
   * `task` was made in or handed to another call, `connect` is given the site's call of the helper.
   */
  route(task: HeapObject, maker: Frame, site: CallSite, connect: (helperCall?: Frame) => void): void {
    const helperCall = maker.interpreter.coarse ? undefined : this.otherCall(task, maker, site);
    if (helperCall) this.undecided.push(() => connect(site.op.targets.length > 0 ? helperCall : undefined));
    else connect();
  }

  private otherCall(task: HeapObject, maker: Frame, site: CallSite): Frame | undefined {
    const borrowers = this.borrowers.get(task);
    if (!borrowers && !maker.origin) return undefined;
    const homes = borrowers ? [borrowers.values().next().value!] : [];
    for (let frame: Frame | undefined = maker; frame?.origin; frame = frame.outer) homes.push(frame);

    const chain: Frame[] = [];
    for (let frame = site.caller; frame.origin; frame = frame.origin.site.caller) chain.push(frame);
    const calls = (home: Frame) => chain.filter((frame) => frame.node === home.node);
    const isOwn = (frame: Frame) => homes.includes(frame) || borrowers?.has(frame);
    return homes.map(calls).findLast((frames) => frames.length > 0 && !frames.some(isOwn))?.[0];
  }

  /** False if nothing was waiting. */
  decide(): boolean {
    const waiting = this.undecided;
    this.undecided = [];
    for (const decide of waiting) decide();
    return waiting.length > 0;
  }
}
