import fs from "node:fs";
import path from "node:path";
import { messageOf } from "../../base/errors";
import { PERMISSION_BITS } from "../../base/files";
import { sha256 } from "../../base/hash";
import type { FileState, Restoration } from "../../protocol/checkpoints";
import type { BlobStore } from "../../protocol/world";
import type { Location } from "../files/locate";
import type { World } from "../world";
import { isSameState } from "../../protocol/worktrees";

const EXECUTABLE_BITS = 0o111;
const READ_BITS = 0o444;

export interface Outcome {
  done: Restoration[];
  /** Someone else changed these meanwhile. */
  overtaken: string[];
  /** Each names a file and a cause. */
  failures: string[];
}

/** The entry itself, even if it is a link. Undefined if a link has taken the place of one of its folders. */
function entryAt(world: World, name: string): Location | undefined {
  const folder = world.locate(path.dirname(name));
  if (folder.path !== folder.namedPath) return undefined;
  const realPath = path.join(folder.realPath, path.basename(name));
  return { realPath, path: name, namedPath: name, inside: folder.inside };
}

/** What is at a path now, with a way to its bytes. Undefined if it is nothing that we could put back. */
export async function look(
  world: World,
  name: string,
): Promise<{ state: FileState; bytes?: Uint8Array; mode?: number } | undefined> {
  const file = entryAt(world, name);
  const stats = file && statsOf(file.realPath);
  if (!file || (stats && !stats.isFile() && !stats.isSymbolicLink() && !stats.isDirectory()))
    return undefined;
  // If a file is to go there, the folder goes first or the write fails.
  if (stats?.isDirectory()) return { state: null };
  const bytes = stats?.isSymbolicLink()
    ? fs.readlinkSync(file.realPath, "buffer")
    : await world.contentOf(file).catch(() => undefined);
  if (bytes === undefined) return undefined;
  if (bytes === null) return { state: null };
  const kind = stats?.isSymbolicLink() ? "link" : (stats?.mode ?? 0) & 0o100 ? "executable" : "file";
  return { state: { hash: sha256(bytes), kind }, bytes, mode: modeOf(stats) };
}

/** Removals come first, since a folder that they empty may stand where a file belongs. */
export async function restoreAll(
  world: World,
  restorations: Restoration[],
  blobs: BlobStore,
  foldersToRemove: string[],
): Promise<Outcome> {
  const outcome: Outcome = { done: [], overtaken: [], failures: [] };
  async function attempt(restoration: Restoration): Promise<void> {
    try {
      if (await restore(world, restoration, blobs)) outcome.done.push(restoration);
      else outcome.overtaken.push(restoration.path);
    } catch (error) {
      outcome.failures.push(`${restoration.path}: ${messageOf(error)}`);
    }
  }
  for (const removal of restorations.filter(({ to }) => !to)) await attempt(removal);
  removeEmptyFolders(world, foldersToRemove);
  for (const write of restorations.filter(({ to }) => to)) await attempt(write);
  return outcome;
}

async function restore(
  world: World,
  { path: name, from, to, mode }: Restoration,
  blobs: BlobStore,
): Promise<boolean> {
  const file = entryAt(world, name);
  const bytes = to && (await blobs.get(to.hash));
  if (!file) return false;
  let expected = from?.hash ?? null;
  if (from?.kind === "link") {
    const now = await look(world, name);
    if (!now || !isSameState(now.state, from)) return false;
    fs.unlinkSync(file.realPath);
    expected = null;
  }
  if (to?.kind !== "link") return world.restoreFile(file, expected, bytes, modeFor(from, to, mode));
  if (!(await world.restoreFile(file, expected, null))) return false;
  fs.mkdirSync(path.dirname(file.realPath), { recursive: true });
  fs.symlinkSync(Buffer.from(bytes!), file.realPath);
  return true;
}

function modeFor(from: FileState, to: FileState, known?: number): ((old: number) => number) | undefined {
  if (from?.kind === to?.kind) return undefined;
  return (old) => {
    const mode = (from ? undefined : known) ?? old;
    if (to?.kind !== "executable") return mode & ~EXECUTABLE_BITS;
    return mode & EXECUTABLE_BITS ? mode : mode | ((mode & READ_BITS) >> 2);
  };
}

export const modeOf = (stats: fs.Stats | undefined) =>
  stats?.isFile() ? stats.mode & PERMISSION_BITS : undefined;

/** The folders that a file is in, short of the workspace's root and what is above it. */
export function foldersOf(name: string): string[] {
  const folder = path.posix.dirname(name);
  return path.isAbsolute(name) || /^\.$|(^|\/)\.\.$/.test(folder) ? [] : [folder, ...foldersOf(folder)];
}

function removeEmptyFolders(world: World, folders: string[]): void {
  for (const folder of [...new Set(folders)].sort((a, b) => b.length - a.length)) {
    try {
      const { path, namedPath, realPath } = world.locate(folder);
      if (path === namedPath) fs.rmdirSync(realPath);
    } catch {
      // It is gone, or holds something that must stay.
    }
  }
}

function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}
