/** Names the files, HEAD, index and refs at one moment. Two ids are equal only if all of those are. */
export type CheckpointId = string;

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

export interface CommandRef {
  nodeId: string;
  /** The tool call, if a subagent ran it. */
  callId?: string;
}

/** Around each command and each call of an outside tool. A checkpoint is absent where none can be taken. */
export type CommandEvent =
  | ({ type: "command-started"; command: string; before?: CheckpointId } & CommandRef)
  /** A command that was stopped or killed has none. */
  | ({
      type: "command-ended";
      after?: CheckpointId;
      /** What changed while it ran, whoever changed it. */
      files: Difference[];
      /** Of those, the files whose uncommitted content is now neither on disk nor in git. */
      lost: string[];
    } & CommandRef);
