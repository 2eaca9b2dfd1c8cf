import type { BlobStore, FileChange } from "../protocol/world";
import type { World } from "./world";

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
  const histories = new Map<string, FileChange[]>();
  for (const change of changes) {
    const history = histories.get(change.path) ?? [];
    history.push(change);
    histories.set(change.path, history);
  }

  const restored = [];
  const kept = [];
  for (const path of [...histories.keys()].sort()) {
    const history = histories.get(path) ?? [];
    const file = world.locate(path);
    const current = await world.hashOf(path);
    // A change that never landed, or is already undone, matches nothing and is passed over.
    let target = history.reduceRight((hash, { before, after }) => (after === hash ? before : hash), current);
    if (target !== current) {
      const replacedByLink = file.path !== path;
      const bytes = target === null ? null : await blobs.get(target);
      if (!replacedByLink && (await world.restoreFile(file, current, bytes))) restored.push(path);
      else target = current;
    }
    if (target !== history[0]?.before) kept.push(path);
  }
  return { restored, kept };
}
