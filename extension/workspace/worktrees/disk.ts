// Plain reads and writes in folders of our own, where no person works and the journal has all that matters.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { FileState } from "../../protocol/checkpoints";
import type { BlobStore } from "../../protocol/world";

export type Kind = NonNullable<FileState>["kind"];

/** A run's blobs. Writing many and syncing once is much quicker than a `put` for each. */
export interface Contents extends BlobStore {
  write(content: Uint8Array): string;
  sync(hashes: string[]): Promise<void>;
}

export function remove(file: string): void {
  fs.rmSync(file, { recursive: true, force: true, maxRetries: 5 });
}

export function place(file: string, kind: Kind, bytes: Uint8Array): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  remove(file);
  if (kind === "link") fs.symlinkSync(Buffer.from(bytes), file);
  else fs.writeFileSync(file, bytes, { mode: kind === "executable" ? 0o777 : 0o666 });
}

export function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined for a file behind a link, which may be anywhere. */
export function ownStatsOf(top: string, file: string): fs.Stats | undefined {
  const isLink = (folder: string) => statsOf(path.join(top, folder))?.isSymbolicLink();
  return foldersAbove(file).some(isLink) ? undefined : statsOf(path.join(top, file));
}

export function kindOfStats(stats: fs.Stats | undefined): Kind | undefined {
  if (stats?.isSymbolicLink()) return "link";
  return stats?.isFile() ? (stats.mode & 0o100 ? "executable" : "file") : undefined;
}

export function readJson<Value>(file: string): Value | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8")) as Value;
  } catch {
    return undefined;
  }
}

export async function withTemporaryFolder<Result>(
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-worktree-")));
  try {
    return await work(folder);
  } finally {
    remove(folder);
  }
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersAbove(file: string): string[] {
  const parts = file.split("/");
  return parts.slice(1).map((_, at) => parts.slice(0, at + 1).join("/"));
}
