import { availableParallelism } from "node:os";

const AWAKE_MS = 0.15;
/** On one core, staying awake would only keep the child waiting. */
const worthIt = availableParallelism() > 1;

let awakeUntil: number | undefined;

/**
 * Keeps the event loop polling for a moment. A script's next call often follows its last result within
 * microseconds, and waking a sleeping process takes as long as the rest of a quick step.
 */
export function stayAwake(): void {
  if (!worthIt) return;
  if (awakeUntil === undefined) setImmediate(poll);
  awakeUntil = performance.now() + AWAKE_MS;
}

function poll(): void {
  if (performance.now() < awakeUntil!) setImmediate(poll);
  else awakeUntil = undefined;
}
