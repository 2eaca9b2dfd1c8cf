import { messageOf } from "../base/errors";
import { Refusal } from "../protocol/errors";
import { seqOf } from "../protocol/state/commandChanges";
import { takeBack, undo, withoutFailures } from "../workspace/undo/undo";
import type { World } from "../workspace/world";
import type { UndoOptions, UndoResult } from "./api";
import { endCutOffCommands } from "./session/cutOffCommands";
import { Recorder } from "./session/recorder";
import { whileOwning } from "./store/ownership";
import type { Store } from "./store/store";
import { leftOverChanges } from "../protocol/state/runState";

export function undoRun(
  store: Store,
  world: World,
  runId: string,
  options: UndoOptions,
): Promise<UndoResult> {
  const { paths, commands, force, leftOver } = options;
  const named = paths && new Set(paths);
  const isCovered = ({ path }: { path: string }) => named?.has(path) ?? true;
  return whileRecording(store, runId, async (recorder) => {
    const { state, writer } = recorder;
    const edits = (leftOver ? leftOverChanges(state) : state.changes).map((edit, index, { length }) => ({
      ...edit,
      at: seqOf(edit, runId) || index - length,
    }));
    const undone = await undo(world, writer.blobs, {
      edits: edits.filter(isCovered),
      duringCommands: commands ? state.commandChanges.filter(isCovered) : [],
      force,
      onPlanned(restorations) {
        recorder.record({ type: "undo-started", restorations });
        return recorder.sync();
      },
    });
    if (undone.restored.length > 0)
      recorder.record({
        type: "files-undone",
        paths: undone.restored,
        commands: commands || undefined,
        leftOver: leftOver || undefined,
      });
    return withoutFailures(undone);
  });
}

export function takeBackUndo(store: Store, world: World, runId: string): Promise<UndoResult> {
  return whileRecording(store, runId, async (recorder) => {
    const result = await takeBack(
      world,
      recorder.writer.blobs,
      recorder.state.undos.at(-1)?.restorations ?? [],
    );
    if (result.restored.length > 0) recorder.record({ type: "undo-taken-back", paths: result.restored });
    return withoutFailures(result);
  });
}

/** A killed owner recorded nothing of what its last commands did. */
export function recordCutOffCommands(store: Store, world: World, runId: string): Promise<void> {
  return whileRecording(store, runId, (recorder) => endCutOffCommands(world, recorder));
}

export function whileRecording<Result>(
  store: Store,
  runId: string,
  work: (recorder: Recorder) => Promise<Result>,
) {
  return whileOwning(store, runId, async (ownership) => {
    const recorder = new Recorder(ownership, (await store.read(runId)).state);
    return work(recorder).finally(() => recorder.close());
  }).catch((error: unknown) => {
    // Such as a full disk: the user needs the cause, and no stack.
    throw error instanceof Refusal ? error : new Refusal(messageOf(error));
  });
}
