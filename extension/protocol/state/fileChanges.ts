// The reducer's part for what a run did to files: edits, commands, undos and their taking back.
import { groupBy } from "../../base/groupBy";
import type { CommandChange, CommandRef } from "../checkpoints";
import type { EventOf, RunEvent } from "../events";
import { changeIdOf, leftOverChanges, type RunChange, type RunState } from "./runState";

type FileEvent = EventOf<
  "file-changed" | "command-started" | "command-ended" | "undo-started" | "files-undone" | "undo-taken-back"
>;

const keyOf = ({ nodeId, callId = "" }: CommandRef) => `${nodeId} ${callId}`;

export function applyFileEvent(state: RunState, event: FileEvent): void {
  switch (event.type) {
    case "file-changed":
      return event.worktree === undefined ? edit(state, event) : undefined;
    case "command-started": {
      const { nodeId, callId, command, before, seq, at } = event;
      if (before) state.openCommands[keyOf(event)] = { nodeId, callId, command, before, seq, startedAt: at };
      else state.uncheckpointed = true;
      return;
    }
    case "command-ended":
      return endCommand(state, event);
    case "undo-started":
      state.undos.push({ restorations: event.restorations, changes: [], commandChanges: [] });
      return;
    case "files-undone":
      return undo(state, event);
    case "undo-taken-back":
      return takeBack(state, new Set(event.paths));
  }
}

export function isAfterTheFact(event: RunEvent): boolean {
  if (event.type === "command-ended") return event.after === undefined;
  if (event.type === "file-changed") return event.withdrawn === true;
  if (event.type === "merge-withdrawn") return true;
  return event.type === "undo-started" || event.type === "files-undone" || event.type === "undo-taken-back";
}

function edit(state: RunState, { type, seq, at, withdrawn, ...change }: EventOf<"file-changed">): void {
  if (!withdrawn) return void state.changes.push({ ...change, changeId: changeIdOf(state.runId, seq) });
  const failed = state.changes.findLastIndex(
    (each) => each.nodeId === change.nodeId && each.path === change.path,
  );
  if (failed >= 0) state.changes.splice(failed, 1);
}

function endCommand(state: RunState, event: EventOf<"command-ended">): void {
  const started = state.openCommands[keyOf(event)];
  delete state.openCommands[keyOf(event)];
  if (!started || event.files.length === 0) return;
  const paths = new Set(event.files.map((file) => file.path));
  const edits = groupBy(
    state.changes.filter((change) => paths.has(change.path)),
    (change) => change.path,
  );
  const lost = new Set(event.lost);
  for (const file of event.files) {
    if (isExplainedBy(edits.get(file.path) ?? [], file)) continue;
    const { nodeId, command, seq: from } = started;
    state.commandChanges.push({ ...file, nodeId, command, from, to: event.seq, lost: lost.has(file.path) });
  }
}

/** Other subagents go on editing while a command runs. */
function isExplainedBy(edits: RunChange[], { beforeHash, afterHash }: CommandChange): boolean {
  let hash = beforeHash;
  return edits.some(({ before, after }) => before === hash && (hash = after) === afterHash);
}

function undo(state: RunState, { paths, commands, leftOver }: EventOf<"files-undone">): void {
  const undone = new Set(paths);
  const isUndone = ({ path }: { path: string }) => undone.has(path);
  const covered = new Set((leftOver ? leftOverChanges(state) : state.changes).filter(isUndone));
  // An undo in journal format 1 has no record of its start, and cannot be taken back.
  const record = state.undos.at(-1);
  if (record) {
    record.changes = record.changes.concat([...covered]);
    if (commands) record.commandChanges = record.commandChanges.concat(state.commandChanges.filter(isUndone));
  }
  state.changes = state.changes.filter((change) => !covered.has(change));
  if (commands) state.commandChanges = state.commandChanges.filter((change) => !isUndone(change));
}

/** An undo stays on record for the files that were not put back. */
function takeBack(state: RunState, paths: Set<string>): void {
  const record = state.undos.pop();
  if (!record) return;
  const isBack = ({ path }: { path: string }) => paths.has(path);
  const stays = (each: { path: string }) => !isBack(each);
  state.changes = state.changes.concat(record.changes.filter(isBack));
  state.commandChanges = record.commandChanges.filter(isBack).concat(state.commandChanges);
  const restorations = record.restorations.filter(stays);
  if (restorations.length > 0) {
    const [changes, commandChanges] = [record.changes.filter(stays), record.commandChanges.filter(stays)];
    state.undos.push({ restorations, changes, commandChanges });
  }
}
