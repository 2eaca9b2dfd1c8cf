import { abortable } from "../../base/signals";
import type { RunState } from "../../protocol/state/runState";
import type { Runs } from "../../runs/api";

/**
 * The run's state once it ends or needs an answer, or undefined if the time is up first.
 * A permission request does not end the wait: the model could do nothing about it but ask again.
 */
export function waitForRun(
  runs: Runs,
  runId: string,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<RunState | undefined> {
  let stopWatching = () => {};
  let timer: NodeJS.Timeout | undefined;
  const woken = new Promise<RunState | undefined>((resolve, reject) => {
    timer = setTimeout(resolve, timeoutMs, undefined);
    const look = (_events: unknown, state: RunState) => {
      if (state.status !== "running" || state.questions.length + state.holes.length > 0) resolve(state);
    };
    stopWatching = runs.watch(runId, look, reject);
  });
  return abortable(signal, () => woken).finally(() => {
    clearTimeout(timer);
    stopWatching();
  });
}
