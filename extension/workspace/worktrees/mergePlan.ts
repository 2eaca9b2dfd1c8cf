import fs from "node:fs";
import path from "node:path";
import type { FileState, Restoration } from "../../protocol/checkpoints";
import { type Conflict, isSameState, type WorktreeChange, type WorktreeWork } from "../../protocol/worktrees";
import { fileSlots } from "../limits";
import { foldersOf, look } from "../undo/restoring";
import type { World } from "../world";
import { type Contents, statsOf } from "./disk";
import { addsMarkers, mergeTexts } from "./threeWay";

const NOTHING = new Uint8Array();
const ASIDE = ".conflict";

/** The files in which markers remain, or whose set-aside version does. */
export async function unresolved(
  { changes, conflicts }: WorktreeWork,
  contents: Contents,
): Promise<string[]> {
  const given = new Set(conflicts.map((conflict) => conflict.path));
  const present = new Set(changes.filter((change) => change.after).map((change) => change.path));
  const paths = conflicts.filter(({ aside }) => aside && present.has(aside)).map((conflict) => conflict.path);
  for (const { path, before, after } of changes) {
    if (
      after &&
      addsMarkers(await bytesOf(before, contents), await contents.get(after.hash), given.has(path))
    )
      paths.push(path);
  }
  return [...new Set(paths)].sort();
}

/** The same work on top of the workspace as it is now, unsaved text included. With no conflicts, that is the merge. */
export async function ontoWorkspace(
  world: World,
  changes: WorktreeChange[],
  contents: Contents,
): Promise<WorktreeWork> {
  const removed = new Set(changes.filter((change) => !change.after).map((change) => change.path));
  const work: WorktreeWork = { changes: [], conflicts: [] };

  async function setAside(change: WorktreeChange, obstacle = change.path): Promise<void> {
    const aside = obstacle + ASIDE + change.path.slice(obstacle.length);
    // An empty file stands for a deletion.
    const after = change.after ?? { hash: contents.write(NOTHING), kind: "file" };
    const there = await look(world, aside);
    if (there?.bytes) contents.write(there.bytes);
    work.changes.push({ path: aside, before: there?.state ?? null, after });
    work.conflicts.push({ path: change.path, aside });
  }

  for (const change of changes) {
    const obstacle = change.after ? obstacleTo(world, change.path, removed) : undefined;
    const isUnderRemoved = foldersOf(change.path).some((folder) => removed.has(folder));
    const now = isUnderRemoved ? { state: null, bytes: undefined } : await look(world, change.path);
    if (obstacle !== undefined || !now) {
      await setAside(change, obstacle);
      continue;
    }
    if (now.bytes) contents.write(now.bytes);
    const merged = await mergeStates(now.state, change.before, change.after, contents);
    if (!merged) await setAside(change);
    else {
      if (!isSameState(now.state, merged.state))
        work.changes.push({ path: change.path, before: now.state, after: merged.state });
      if (!merged.isClean) work.conflicts.push({ path: change.path });
    }
  }
  await contents.sync(
    work.changes.flatMap(({ before, after }) => [before?.hash ?? [], after?.hash ?? []].flat()),
  );
  return work;
}

/** A file where the path needs a folder, or a folder with files in the path's own place. */
function obstacleTo({ root }: World, file: string, removed: Set<string>): string | undefined {
  for (const folder of foldersOf(file).reverse()) {
    if (statsOf(path.join(root, folder))?.isDirectory() === false)
      return removed.has(folder) ? undefined : folder;
  }
  const holdsFiles = (folder: string): boolean =>
    fs
      .readdirSync(path.join(root, folder), { withFileTypes: true })
      .some((entry) =>
        entry.isDirectory() ? holdsFiles(`${folder}/${entry.name}`) : !removed.has(`${folder}/${entry.name}`),
      );
  return statsOf(path.join(root, file))?.isDirectory() && holdsFiles(file) ? file : undefined;
}

/** Undefined for a conflict that markers cannot show. */
export async function mergeStates(
  ours: FileState,
  base: FileState,
  theirs: FileState,
  contents: Contents,
  oursWins = false,
) {
  if (isSameState(ours, base)) return { isClean: true, state: theirs };
  if (isSameState(ours, theirs) || isSameState(base, theirs)) return { isClean: true, state: ours };
  if ([ours, base, theirs].some((state) => state?.kind === "link")) return undefined;
  const kind = ((theirs && theirs.kind !== base?.kind ? theirs : ours) ?? theirs!).kind;
  if (ours && theirs && (ours.hash === base?.hash || theirs.hash === base?.hash || ours.hash === theirs.hash))
    return { isClean: true, state: { hash: ours.hash === base?.hash ? theirs.hash : ours.hash, kind } };
  const sides = [ours, base, theirs].map((state) => bytesOf(state, contents));
  const merged = await mergeTexts(await sides[0]!, await sides[1]!, await sides[2]!, oursWins);
  // To git, a deleted file is only an emptied one.
  if (!merged || (merged.isClean && !(ours && theirs))) return undefined;
  return { isClean: merged.isClean, state: { hash: contents.write(merged.bytes), kind } };
}

function bytesOf(state: FileState, contents: Contents): Promise<Uint8Array> {
  return state ? fileSlots(() => contents.get(state.hash)) : Promise.resolve(NOTHING);
}

export const asRestoration = ({ path, before, after }: WorktreeChange): Restoration => ({
  path,
  from: before,
  to: after,
});
export const pathsOf = (conflicts: Conflict[]) => conflicts.map((conflict) => conflict.path).sort();
