import type { RunEvent } from "../../extension/protocol/events";
import { applyEvent } from "../../extension/protocol/reducer";
import { emptyRunState, type RunState } from "../../extension/protocol/runState";

export function stateOf(runId: string, events: Iterable<RunEvent>): RunState {
  const state = emptyRunState(runId);
  for (const event of events) applyEvent(state, event);
  return state;
}
