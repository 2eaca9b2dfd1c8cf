import type { StepId } from "../../protocol/events";
import type { RunChange } from "../../protocol/state/runState";
import type { World } from "../../workspace/world";
import type { Recorder } from "../session/recorder";

/** Takes back left-over edits before a command starts. Resolves to the files that it could not put back. */
export async function undoLeftOvers(
  world: World,
  recorder: Recorder,
  nodeId: StepId,
  changes: RunChange[],
): Promise<string[]> {
  const { undoChanges } = await import("../../workspace/undo/undo");
  const { kept } = await undoChanges(world, changes, recorder.writer.blobs);
  const undone = changes.filter(({ path }) => !kept.includes(path));
  const restored = undone
    .toReversed()
    .map(({ path, before, after }) => ({ path, before: after, after: before }));
  if (undone.length > 0)
    recorder.record({
      type: "left-overs-undone",
      nodeId,
      changeIds: undone.map((change) => change.changeId),
      restored,
    });
  return kept;
}
