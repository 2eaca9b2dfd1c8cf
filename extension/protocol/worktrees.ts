import { isJsonObject } from "../base/json";
import type { CheckpointId, FileState, Restoration } from "./checkpoints";
import type { Outcome } from "./events";

/** Both contents are stored blobs. `before` is what the change was made on, and so the base of its merge. */
export interface WorktreeChange {
  path: string;
  before: FileState;
  after: FileState;
}

export interface Conflict {
  path: string;
  /** For a file that cannot hold markers: where the worktree's version was put. The conflict stands while that exists. */
  aside?: string;
}

/** What a worktree holds beyond the workspace that it started from. */
export interface WorktreeWork {
  changes: WorktreeChange[];
  conflicts: Conflict[];
}

export interface WorktreeState extends WorktreeWork {
  name: string;
  /** Absent before its first use, after a merge or a discard, and while an amend has only carried its work over. */
  base?: CheckpointId;
  /** Changed files that are too large to store. Only its folder has them. */
  unstored: string[];
  /** The folder that it keeps, because its ignored files or its git state have changed. */
  folder?: string;
  /** How it was last emptied, and what it then held. Absent once it is used again. */
  ended?: { how: "merged" | "discarded"; changes: WorktreeChange[] };
  /** The branches that the user's repository got from it. */
  branches?: string[];
  /** Those hold all of its work. */
  isCommitted?: boolean;
  /** A merge that has begun to write. */
  merging?: { nodeId: string; restorations: Restoration[] };
  /** Its last merge began to write, and that was taken back. */
  wasTakenBack?: true;
}

export type CarriedWork = WorktreeWork & Pick<WorktreeState, "ended">;

export type MergeResult = { merged: boolean; conflicts: string[] };

export type WorktreeEvent =
  | { type: "worktree-created"; worktree: string }
  /** It starts from the workspace, or moves onto it. */
  | ({ type: "worktree-based"; worktree: string; nodeId: string; base: CheckpointId } & WorktreeWork)
  /** What a command changed. A subagent's edit is a `file-changed` that names the worktree. */
  | {
      type: "worktree-changed";
      worktree: string;
      nodeId: string;
      changes: WorktreeChange[];
      unstored: string[];
    }
  /** It keeps this folder from now on. With none, the one that it kept is lost, or no longer needed. */
  | { type: "worktree-folder"; worktree: string; nodeId: string; folder?: string }
  | { type: "branches-published"; worktree: string; nodeId: string; branches: string[]; isCommitted: boolean }
  /** Ignored folders that are too large to copy into worktrees. */
  | { type: "folders-left-out"; paths: string[] }
  /** Intent. A `file-changed` for each file follows, and all are synced before the first write. */
  | { type: "merge-started"; worktree: string; nodeId: string; restorations: Restoration[] }
  /** What the merge wrote has been taken back. */
  | { type: "merge-withdrawn"; worktree: string; nodeId: string }
  | { type: "worktree-ended"; worktree: string; nodeId: string; how: "merged" | "discarded" };

/** What a worktree's pool holds on disk. */
export interface PoolUsage {
  path: string;
  folders: number;
  /** Those that a command is running in, or that a run which can go on still needs. */
  inUse: number;
  bytes: number;
}

export const isSameState = (a: FileState, b: FileState) => a?.hash === b?.hash && a?.kind === b?.kind;

/** The files that kept a merge from landing. Undefined for any other result. */
export function conflictsOf(outcome: Outcome | undefined): string[] | undefined {
  const value = outcome?.ok && isJsonObject(outcome.value) ? outcome.value : {};
  return value.merged === false ? (value.conflicts as string[]) : undefined;
}
