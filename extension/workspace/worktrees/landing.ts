// Writes a merge into the workspace, whole or not at all.
import path from "node:path";
import type { Restoration } from "../../protocol/checkpoints";
import type { EventBody } from "../../protocol/events";
import type { FileChange } from "../../protocol/world";
import { isSameState, type WorktreeState } from "../../protocol/worktrees";
import { StorageFailure } from "../failures";
import { foldersOf, look, modeOf, restoreAll } from "../undo/restoring";
import type { World } from "../world";
import { type Contents, statsOf } from "./disk";
import { mergeStates } from "./mergePlan";

export interface WorktreeJournal {
  contents: Contents;
  /** Updates the worktree's state before it returns. */
  record(event: EventBody): void;
  sync(): Promise<void>;
}

/** False if someone changed one of the files meanwhile. Then, as after a failure, the workspace is as it was. */
export async function land(
  world: World,
  journal: WorktreeJournal,
  tree: WorktreeState,
  merge: { nodeId: string; restorations: Restoration[] },
): Promise<boolean> {
  const { nodeId } = merge;
  const restorations = merge.restorations.map((each) =>
    each.to ? each : { ...each, mode: modeOf(statsOf(path.join(world.root, each.path))) },
  );
  const worktree = tree.name;
  journal.record({ type: "merge-started", worktree, nodeId, restorations });
  for (const each of restorations) journal.record({ type: "file-changed", nodeId, ...asChange(world, each) });
  await journal.sync();
  const outcome = await restoreAll(world, restorations, journal.contents, emptiedBy(restorations));
  if (outcome.done.length === restorations.length) {
    journal.record({ type: "worktree-ended", worktree, nodeId, how: "merged" });
    await journal.sync();
    return true;
  }
  await withdraw(world, journal, tree, outcome.done);
  if (outcome.failures.length === 0) return false;
  throw new StorageFailure(
    `The worktree "${worktree}" could not be merged, and the workspace is as it was`,
    outcome.failures.join("; "),
  );
}

/** Takes back what a merge that failed or was killed has written, keeping what a person has done since. */
export async function withdraw(
  world: World,
  journal: WorktreeJournal,
  tree: WorktreeState,
  written = tree.merging!.restorations,
): Promise<void> {
  const { nodeId, restorations } = tree.merging!;
  const { contents } = journal;
  for (const { path, from, to } of written)
    world.tidyAfter({ path, before: from?.hash ?? null, after: to?.hash ?? null });
  for (let left = written; left.length > 0;) {
    const reversed: Restoration[] = [];
    for (const { path, from, to, mode } of left) {
      const now = await look(world, path);
      if (now?.bytes) contents.write(now.bytes);
      const back = now && (await mergeStates(now.state, to, from, contents, true));
      if (back?.isClean && !isSameState(now!.state, back.state))
        reversed.push({ path, from: now!.state, to: back.state, mode });
    }
    const { overtaken, failures } = await restoreAll(world, reversed, contents, emptiedBy(reversed));
    if (failures.length > 0)
      throw new StorageFailure(
        `Part of the merge of "${tree.name}" is in the workspace, and could not be taken back`,
        failures.join("; "),
      );
    left = left.filter((each) => overtaken.includes(each.path));
  }
  for (const { path, from, to } of restorations.toReversed())
    journal.record({
      type: "file-changed",
      nodeId,
      path,
      before: to?.hash ?? null,
      after: from?.hash ?? null,
      withdrawn: true,
    });
  journal.record({ type: "merge-withdrawn", worktree: tree.name, nodeId });
  await journal.sync();
}

const emptiedBy = (restorations: Restoration[]) =>
  restorations.flatMap(({ path, to }) => (to ? [] : foldersOf(path)));

function asChange({ root }: World, { path: file, from, to, mode }: Restoration): FileChange {
  const newFolders = from
    ? []
    : foldersOf(file).filter((folder) => !statsOf(path.join(root, folder))?.isDirectory());
  return {
    ...{ path: file, before: from?.hash ?? null, after: to?.hash ?? null },
    ...(newFolders.length > 0 && { newFolders }),
    ...(from && { kindBefore: from.kind, modeBefore: mode }),
  };
}
