/** Names the files, HEAD, index and refs at one moment. Two ids are equal only if all of those are. */
export type CheckpointId = string;

/** Why none can be taken. Commands then run all the same. */
export type CheckpointObstacle = "noGit" | "tooManyFiles";

/** A version is opaque, and equal to another only if content and mode are. Null means absent. */
export interface Difference {
  path: string;
  before: string | null;
  after: string | null;
}

export interface CheckpointDiff {
  /** Relative to the workspace, so a file elsewhere in its repository starts with `../`. */
  files: Difference[];
  index: Difference[];
  /** By full name, such as `refs/heads/main`. `HEAD` differs if its commit or its branch does. */
  refs: Difference[];
}

/** A file that changed while a command ran, whoever changed it. The hashes are SHA-256, as an edit's are. */
export interface CommandChange extends Difference {
  beforeHash: string | null;
  afterHash: string | null;
  /** For a file that is gone: its permission bits, if they kept others from reading it. */
  modeBefore?: number;
}

export interface CommandRef {
  nodeId: string;
  /** The tool call, if a subagent ran it. */
  callId?: string;
}

/** Around each command and each call of an outside tool. A checkpoint is absent where none can be taken. */
export type CommandEvent =
  | ({ type: "command-started"; command: string; before?: CheckpointId } & CommandRef)
  /** The checkpoint before a script's command could not be stored, so the command did not run. */
  | { type: "command-withheld"; nodeId: string }
  | ({
      type: "command-ended";
      /** Absent if the command was cut off, and this was recorded later. */
      after?: CheckpointId;
      files: CommandChange[];
      /** Of those, the files whose uncommitted content is now neither on disk nor in git. */
      lost: string[];
    } & CommandRef);

/** What is at a path: a content's SHA-256, or for a link that of its target. Null means nothing. */
export type FileState = { hash: string; kind: "file" | "executable" | "link" } | null;

/** One write of an undo. What it replaces is a stored blob, so that it can be taken back. */
export interface Restoration {
  path: string;
  from: FileState;
  to: FileState;
  /** The permission bits of a file that it removes or brings back, where they are known. */
  mode?: number;
}

export type UndoEvent =
  /** Intent, synced before the first write. */
  | { type: "undo-started"; restorations: Restoration[] }
  /** `commands`: what changed in these files during commands was undone too. */
  | { type: "files-undone"; paths: string[]; commands?: true; leftOver?: true }
  /** Of the latest undo. */
  | { type: "undo-taken-back"; paths: string[] };
