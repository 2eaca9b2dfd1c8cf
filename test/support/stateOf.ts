import type { RunEvent } from "../../extension/protocol/events";
import { applyEvent } from "../../extension/protocol/state/reducer";
import { emptyRunState, type RunState } from "../../extension/protocol/state/runState";

export function stateOf(runId: string, events: Iterable<RunEvent>): RunState {
  const state = emptyRunState(runId);
  for (const event of events) applyEvent(state, event);
  return state;
}
