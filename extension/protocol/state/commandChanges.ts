// What changed while a run's commands ran, as the views show it.
import { groupBy } from "../../base/groupBy";
import type { EventOf } from "../events";
import type { RunChange, RunCommandChange, RunState } from "./runState";

export interface NetCommandChange {
  path: string;
  /** Versions in checkpoints. */
  before: string | null;
  after: string | null;
  afterHash: string | null;
  how: "added" | "removed" | "modified";
  /** The command during which it first changed, or lost its uncommitted content. */
  command: string;
  /** The user's uncommitted work in it is now neither on disk nor in git. */
  vanished: boolean;
  /** The number of the event that recorded that change. */
  seenAt: number;
}

/** For each file, from before the first command that it changed under to after the last. */
export function netCommandChanges({ runId, commandChanges, changes }: RunState): NetCommandChange[] {
  if (commandChanges.length === 0) return [];
  const firstEdits = new Map(changes.toReversed().map((edit) => [edit.path, edit]));
  return [...groupBy(commandChanges, (change) => change.path)]
    .flatMap(([path, history]): NetCommandChange | [] => {
      const first = history.reduce((a, b) => (b.from < a.from ? b : a));
      const { after, afterHash } = history.reduce((a, b) => (b.to > a.to ? b : a));
      const edit = firstEdits.get(path);
      const original = edit && seqOf(edit, runId) < first.to ? edit.before : first.beforeHash;
      // What the run itself had made or edited, it may throw away.
      const isUsers = (change: RunCommandChange) => original !== null && original !== change.afterHash;
      const loss = history.find(
        (change) => change.lost && change.beforeHash !== afterHash && isUsers(change),
      );
      const { before, command, to: seenAt } = loss ?? first;
      if (before === after) return [];
      const how = before === null ? "added" : after === null ? "removed" : "modified";
      return { path, before, after, afterHash, how, command, seenAt, vanished: loss !== undefined };
    })
    .sort((a, b) => Number(b.vanished) - Number(a.vanished) || (a.path < b.path ? -1 : 1));
}

export function vanishedWork(state: RunState): NetCommandChange[] {
  return state.commandChanges.some(({ lost }) => lost)
    ? netCommandChanges(state).filter(({ vanished }) => vanished)
    : [];
}

/** Commands that overlap all see the same loss, and the first to end reports it. */
export function vanishedDuring({ lost, seq }: EventOf<"command-ended">, state: RunState): NetCommandChange[] {
  return lost.length > 0 ? vanishedWork(state).filter(({ seenAt }) => seenAt === seq) : [];
}

/** The number of an edit's event. 0 for one that the run inherited, which came before all of its own. */
export function seqOf({ changeId }: RunChange, runId: string): number {
  return changeId.startsWith(`${runId}/`) ? Number(changeId.slice(runId.length + 1)) : 0;
}
