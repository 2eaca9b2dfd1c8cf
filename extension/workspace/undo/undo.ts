import { t } from "@vscode/l10n";
import pLimit from "p-limit";
import { messageOf } from "../../base/errors";
import { groupBy } from "../../base/groupBy";
import type { CommandChange, Restoration } from "../../protocol/checkpoints";
import { Refusal } from "../../protocol/errors";
import type { BlobStore, FileChange } from "../../protocol/world";
import { kindOf } from "../checkpoints/comparing";
import type { World } from "../world";
import { earliest, earliestReachable, type Step } from "./history";
import { foldersOf, look, restoreAll } from "./restoring";
import { isSameState } from "../../protocol/worktrees";

const FILES_AT_ONCE = 8;

export interface UndoRequest {
  /** Oldest first. `at` places each among the commands. */
  edits: (FileChange & { at?: number })[];
  duringCommands?: (CommandChange & { from: number; to: number })[];
  /** Also over what someone else has changed since. */
  force?: boolean;
  /** Awaited once all that will be replaced is stored, and before the first write. */
  onPlanned?(restorations: Restoration[]): Promise<void>;
}

export interface Undone {
  /** The files that were put back. */
  restored: string[];
  /**
   * The files that are not as the run found them, because someone else edited them. One that was edited
   * between two of the run's changes loses only the later one, and is in both lists.
   */
  kept: string[];
  /** Each names a file and a cause. */
  failures: string[];
}

/** Takes back recorded changes, as far as each file still holds what they wrote. */
export async function undo(world: World, blobs: BlobStore, request: UndoRequest): Promise<Undone> {
  const { edits, duringCommands = [], force } = request;
  for (const edit of edits) world.tidyAfter(edit);
  const histories = groupBy(stepsOf(world, blobs, request), (step) => step.path);
  const [kept, failures] = [new Set<string>(), [] as string[]];
  const planned = await pLimit(FILES_AT_ONCE).map(
    [...histories].sort(([a], [b]) => (a < b ? -1 : 1)),
    async ([path, history]) => {
      try {
        const { restoration, isWhole } = await planFile(world, blobs, history, force);
        if (!isWhole) kept.add(path);
        return restoration ?? [];
      } catch (error) {
        failures.push(`${path}: ${messageOf(error)}`);
        return [];
      }
    },
  );
  // A move is a new file and a removal. If the removal cannot be taken back, the new file is the only copy.
  const unplaced = new Set(
    [...kept].flatMap((path) =>
      histories.get(path)!.flatMap(({ before, after }) => (after === null ? before : [])),
    ),
  );
  const restorations = planned.flat().filter(({ path, to }) => {
    const isOnlyCopy =
      !to && histories.get(path)!.some(({ before, after }) => before === null && unplaced.has(after));
    if (isOnlyCopy) kept.add(path);
    return !isOnlyCopy;
  });
  if (restorations.length > 0) await request.onPlanned?.(restorations);
  const madeFolders = [
    ...edits.flatMap((edit) => edit.newFolders ?? []),
    ...duringCommands.flatMap(({ path, before }) => (before === null ? foldersOf(path) : [])),
  ];
  const outcome = await restoreAll(world, restorations, blobs, madeFolders);
  return {
    restored: outcome.done.map(({ path }) => path).sort(),
    kept: [...kept, ...outcome.overtaken].sort(),
    failures: [...failures, ...outcome.failures],
  };
}

/** Puts back what an undo replaced, in each file that is still as the undo left it. */
export async function takeBack(world: World, blobs: BlobStore, restorations: Restoration[]): Promise<Undone> {
  const [already, kept, reversed] = [[] as string[], [] as string[], [] as Restoration[]];
  for (const { path, from, to, mode } of restorations) {
    const now = await look(world, path);
    if (now && isSameState(now.state, from)) already.push(path);
    else if (now && now.state?.hash === to?.hash) reversed.push({ path, from: now.state, to: from, mode });
    else kept.push(path);
  }
  const folders = reversed.flatMap(({ path, to }) => (to ? [] : foldersOf(path)));
  const { done, overtaken, failures } = await restoreAll(world, reversed, blobs, folders);
  return {
    restored: [...already, ...done.map(({ path }) => path)].sort(),
    kept: [...kept, ...overtaken],
    failures,
  };
}

/** For edits alone. Rejects if any file could not be written, once the others have been. */
export async function undoChanges(world: World, edits: FileChange[], blobs: BlobStore) {
  return withoutFailures(await undo(world, blobs, { edits }));
}

export function withoutFailures({ failures, ...result }: Undone) {
  if (failures.length === 0) return result;
  const total = result.restored.length + failures.length;
  throw new Refusal(
    t("Restored {0} of {1} files. Try again once these are put right:", result.restored.length, total) +
      failures.map((failure) => `\n  ${failure}`).join(""),
  );
}

function stepsOf(world: World, blobs: BlobStore, { edits, duringCommands = [] }: UndoRequest): Step[] {
  return [
    ...edits.map(({ path, before, after, at, wasExecutable, modeBefore, kindBefore: kind }, index): Step => {
      const moment = at ?? index;
      const kindBefore = kind ?? (wasExecutable && "executable");
      return {
        path,
        before,
        after,
        kindBefore,
        modeBefore,
        from: moment,
        to: moment,
        contentBefore: () => blobs.get(before!),
      };
    }),
    ...duringCommands.map(({ path, before, beforeHash, afterHash, modeBefore, from, to }): Step => ({
      ...{ path, from, to, modeBefore, before: beforeHash, after: afterHash },
      kindBefore: before === null ? undefined : kindOf(before),
      contentBefore: () => world.checkpoints.contentOf(before!),
    })),
  ];
}

/** Stores both contents. `isWhole` says that the file will be as it was before all of its history. */
async function planFile(world: World, blobs: BlobStore, history: Step[], force = false) {
  const first = earliest(history);
  const now = await look(world, first.path);
  if (!now) return { isWhole: false };
  const from = now.state;
  const step = force ? first : earliestReachable(history, from?.hash ?? null);
  // An edit leaves a file's kind as it is, so one that was edited and then removed had the kind that it lost.
  const removal = history.findLast(({ after }) => after === null);
  const lastKind = from ? from.kind : removal?.kindBefore;
  const kind = step?.kindBefore ?? (lastKind === "executable" ? "executable" : "file");
  const to = step ? (step.before === null ? null : ({ hash: step.before, kind } as const)) : from;
  const isWhole = (to?.hash ?? null) === first.before;
  if (!step || isSameState(from, to)) return { isWhole };
  const content = to && (await step.contentBefore());
  if (content === undefined) throw new Error(t("It was too large for a checkpoint to store."));
  await Promise.all([content && blobs.put(content), now.bytes && blobs.put(now.bytes)]);
  const mode = to ? (from ? undefined : removal?.modeBefore) : now.mode;
  return { isWhole, restoration: { path: first.path, from, to, mode } };
}
