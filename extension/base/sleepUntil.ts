import { setTimeout } from "node:timers/promises";

/** A timer overflows after 25 days and stands still while the machine sleeps, so the clock is read again this often. */
const LONGEST_TIMER_MS = 30_000;

/** `time` is in epoch milliseconds. Rejects if the signal aborts first. */
export async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  for (let left; (left = time - Date.now()) > 0;)
    await setTimeout(Math.min(left, LONGEST_TIMER_MS), undefined, { signal });
}
