import { Refusal } from "../protocol/errors";
import type { RunState } from "../protocol/state/runState";
import { describeCall } from "../wording/words";
import { isRepeatable, type WorldCall } from "../protocol/world";

/** The commands that were started and have no result, but for those that are safe to repeat. */
export function cutOffCommands({ steps }: RunState): WorldCall[] {
  return Object.values(steps).flatMap(({ input, outcome, timeline }) =>
    input.kind === "world" &&
    !outcome &&
    !isRepeatable(input.call) &&
    timeline.some(({ status }) => status === "running")
      ? [input.call]
      : [],
  );
}

export function refuseUnlessResumable({ runId, status, reason }: RunState): void {
  if (status === "completed" || status === "errored") {
    throw new Refusal(`Run ${runId} has ${status}, so it cannot be resumed. Amend it to reuse its work.`);
  }
  if (reason === "superseded")
    throw new Refusal(`Run ${runId} was superseded. Resume the run that amends it.`);
}

export function refuseToRepeat(cutOff: WorldCall[]): void {
  if (cutOff.length === 0) return;
  throw new Refusal(
    `Resuming would repeat a command that was cut off, and that may have had its effect:\n` +
      cutOff.map((call) => `  ${describeCall(call)}`).join("\n"),
  );
}
