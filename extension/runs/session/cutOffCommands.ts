import type { EventBody } from "../../protocol/events";
import { endCutOff } from "../../workspace/checkpoints/watchCommand";
import type { World } from "../../workspace/world";
import type { Recorder } from "./recorder";

/** Records what changed during the commands that a stop or a kill cut off. */
export function endCutOffCommands(world: World, recorder: Recorder): Promise<void> {
  const { runId, openCommands } = recorder.state;
  const journal = { runId, record: (event: EventBody) => recorder.record(event) };
  return endCutOff(world, journal, Object.values(openCommands));
}
