import fs from "node:fs/promises";
import { messageOf } from "../../base/errors";
import { groupBy } from "../../base/groupBy";
import type { BlobStore, FileChange } from "../../protocol/world";
import { driverError } from "../failures";
import type { World } from "../world";

/**
 * Takes back recorded changes, given oldest first, as far as each file still holds what they wrote.
 * `restored` are the files put back. `kept` are those that are not as the run found them, because someone
 * else edited them; a file edited between two of the changes loses only the later one, and is in both.
 */
export async function undoChanges(
  world: World,
  changes: FileChange[],
  blobs: BlobStore,
): Promise<{ restored: string[]; kept: string[] }> {
  const histories = groupBy(changes, (change) => change.path);
  const restored = [];
  const kept = [];
  const failures = [];
  for (const path of [...histories.keys()].sort()) {
    const history = histories.get(path) ?? [];
    try {
      const { from, to } = await undoFile(world, path, history, blobs);
      if (to !== from) restored.push(path);
      if (to !== history[0]?.before) kept.push(path);
    } catch (error) {
      failures.push(`${path}: ${messageOf(error)}`);
    }
  }
  await removeEmptyFolders(world, changes);
  if (failures.length === 0) return { restored, kept };
  throw driverError(
    `Restored ${restored.length} of ${histories.size} files. Undo again once these are mended:\n${failures.join("\n")}`,
  );
}

async function undoFile(world: World, path: string, history: FileChange[], blobs: BlobStore) {
  const file = world.locate(path);
  const from = await world.hashOf(path);
  // A change that never landed, or is already undone, matches nothing and is passed over.
  const to = history.reduceRight((hash, { before, after }) => (after === hash ? before : hash), from);
  const replacedByLink = file.path !== path;
  if (to === from || replacedByLink) return { from, to: from };
  const done = await world.restoreFile(file, from, to === null ? null : await blobs.get(to));
  return { from, to: done ? to : from };
}

async function removeEmptyFolders(world: World, changes: FileChange[]): Promise<void> {
  const made = new Set(changes.flatMap((change) => change.newFolders ?? []));
  for (const folder of [...made].sort((a, b) => b.length - a.length)) {
    try {
      const { path, realPath } = world.locate(folder);
      if (path === folder) await fs.rmdir(realPath);
    } catch {
      // It is gone, or holds something that must stay.
    }
  }
}
