import { isJsonObject, type Json } from "../base/json";
import type { WorldOp } from "./script";

export interface WorldCall {
  op: WorldOp;
  /** As the script passed them, unchecked. An omitted or `undefined` argument in the middle is `null`. */
  args: Json[];
  /** A subagent's glob or grep: it has wider caps, and its matches leave out secrets and shorten long lines. */
  forModel?: boolean;
  /** The name of the worktree whose method it is. */
  worktree?: string;
}

/** The script says that this command is safe to run again. */
export function isRepeatable({ args: [, , options] }: WorldCall): boolean {
  return isJsonObject(options) && options.repeatable === true;
}

/** What the script says that this command gives in a rehearsal. */
export function suppliedResult({ args: [, , options] }: WorldCall) {
  const given = isJsonObject(options) ? options.rehearsal : undefined;
  if (!isJsonObject(given)) return undefined;
  const { exitCode, stdout, stderr } = given;
  return {
    ...(typeof exitCode === "number" && { exitCode }),
    ...(typeof stdout === "string" && { stdout }),
    ...(typeof stderr === "string" && { stderr }),
  };
}

/** What a step saw, so that a later run can tell whether it would see the same. Hashes are SHA-256. */
export type Observation =
  | { kind: "file"; path: string; /** Of its bytes; null if it was missing. */ hash: string | null }
  | {
      kind: "query";
      call: WorldCall;
      /** Of the result's JSON; null if the call failed. */
      hash: string | null;
      /** For a git read: HEAD, the index and the ref that it names. */
      basis?: string;
      /** For a subagent's git read: what it showed of each file, so that the run's later edits can be left aside. */
      byFile?: [path: string, hash: string][];
    };

/** One write by a subagent's tool. Both contents are stored blobs; null means no file. */
export interface FileChange {
  /** Workspace-relative with forward slashes, or absolute if outside. */
  path: string;
  before: string | null;
  after: string | null;
  /** The folders that were made for it, in the form of `path`. */
  newFolders?: string[];
  /** For a file that is removed: it was executable. */
  wasExecutable?: true;
  /** For a file that is removed: its permission bits. */
  modeBefore?: number;
  /** For a merge, which may also change a file's mode or replace a link. */
  kindBefore?: "file" | "executable" | "link";
  /** It is in this worktree, and not in the workspace. An `ignored` file is only in that worktree's folder. */
  worktree?: string;
  executable?: true;
  ignored?: true;
}

/** Content-addressed files beside a run's journal. */
export interface BlobStore {
  /** Resolves to the SHA-256 of the bytes, once they are on disk. */
  put(bytes: Uint8Array): Promise<string>;
  get(hash: string): Promise<Uint8Array>;
}

/** The editor's unsaved text, which tools must neither miss nor overwrite. */
export interface OpenBuffers {
  /** The text of a document with unsaved changes, if there is one. */
  unsavedText(absolutePath: string): string | undefined;
  /** The absolute paths of all such documents. Without it, searches see only the disk. */
  unsavedPaths?(): string[];
  /** The encoding that the editor has the file in, or is set to open it in. */
  encodingOf?(absolutePath: string): string | undefined;
  /** Replaces that document's text, leaving it unsaved. */
  replaceUnsavedText(absolutePath: string, text: string): Promise<void>;
}
