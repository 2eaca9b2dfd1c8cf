import os from "node:os";
import pLimit from "p-limit";

const KiB = 1024;
const MiB = 1024 * KiB;

export const CAPS = {
  fileBytes: 32 * MiB,
  globFiles: 2000,
  grepMatches: 2000,
  grepBytes: 256 * KiB,
  diffBytes: 512 * KiB,
  /** Of `git.changes`. A file past `fileBytes` is only named. */
  changes: { files: 10_000, bytes: 64 * MiB, fileBytes: 4 * MiB },
  logCommits: 100,
  streamBytes: 16 * MiB,
};

/** A model is shown the first results and their number, which serves it better than a refusal. */
export const MODEL_CAPS = { ...CAPS, globFiles: 200_000, grepMatches: 50_000, grepBytes: 32 * MiB };

/** The most that one checkpoint adds to the store. Past it, none is taken. */
export const CHECKPOINT_CAPS = { files: 500_000, bytes: 4096 * MiB };

export const WORKTREE_CAPS = {
  /** An ignored folder past this is left out of worktrees, unless the file system can share its blocks. */
  copied: { bytes: 4096 * MiB, files: 500_000 },
  /** The idle folders that a workspace's pool keeps after a run, and the ignored files in them. */
  pool: { folders: 16, bytes: 16_384 * MiB },
};

export const DEFAULT_LOG_COMMITS = 20;
export const DEFAULT_TIMEOUT_MS = 300_000;

// Shared by every run in the process. Separate, so that slow commands never hold up a search or a read.
export const commandSlots = pLimit(Math.max(16, 2 * os.availableParallelism()));
export const querySlots = pLimit(Math.max(4, os.availableParallelism()));
export const fileSlots = pLimit(16);
