import type { RunState } from "../../extension/protocol/state/runState";

export interface ChangedFile {
  path: string;
  change: "added" | "removed" | "modified";
}

/** What Review all and Undo all act on: each file that this run's own edits left different. */
export function changedFiles({ changes }: RunState): ChangedFile[] {
  const ends = new Map<string, { before: string | null; after: string | null }>();
  for (const change of changes) {
    if (change.leftOver) continue;
    ends.set(change.path, { before: (ends.get(change.path) ?? change).before, after: change.after });
  }
  return [...ends]
    .filter(([, { before, after }]) => before !== after)
    .map(([path, { before, after }]) => ({
      path,
      change: after === null ? "removed" : before === null ? "added" : "modified",
    }));
}
