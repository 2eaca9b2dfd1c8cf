import { discardWorktree, mergeWorktree } from "../../app/worktrees";
import { Refusal } from "../../protocol/errors";
import { shortId } from "../../protocol/state/selectors";
import { formatBytes, plural } from "../../wording/words";
import { conflictWords, poolWords } from "../../wording/worktrees";
import { WORKTREE_CAPS } from "../../workspace/limits";
import { findRun, openProject } from "../project";
import { EXIT, labelled, plain, print, printAside, printJson } from "../terminal";

export async function merge(run: string, name: string, { json }: { json?: boolean }): Promise<number> {
  const { runId, ...project } = await findRun(run);
  const { merged, conflicts, paths } = await mergeWorktree(project, runId, name);
  const id = shortId(runId);
  if (json) printJson({ merged, conflicts });
  else if (merged)
    print(`Merged ${plural(paths.length, "file")}. dwf undo ${id} takes the run's changes back.`);
  else
    printAside(plain(`${conflictWords(name, conflicts)}\ndwf show ${id} --worktree NAME prints its diff.`));
  return merged ? EXIT.ok : EXIT.errored;
}

export async function discard(run: string, name: string, flags: { yes?: boolean }): Promise<number> {
  const { runId, ...project } = await findRun(run, flags);
  await discardWorktree(project, runId, name);
  print("Discarded.");
  return EXIT.ok;
}

export async function pool(action: string | undefined, { json }: { json?: boolean }): Promise<number> {
  if (action !== undefined && action !== "clear")
    throw new Refusal(`There is no "dwf worktrees ${action}". Use "dwf worktrees" or "dwf worktrees clear".`);
  const { runs } = openProject();
  if (action) await runs.clearPool();
  const usage = await runs.poolUsage();
  const limit = WORKTREE_CAPS.pool;
  if (json) printJson({ ...usage, limit });
  else
    print(
      labelled([
        ["Folder", [usage.path]],
        ["Holds", [poolWords(usage)]],
        [
          "In use",
          usage.inUse > 0
            ? [`${plural(usage.inUse, "folder")}, by runs that are running or can be resumed`]
            : [],
        ],
        [
          "Limit",
          [`${plural(limit.folders, "idle folder")}, with ${formatBytes(limit.bytes)} of ignored files`],
        ],
      ]),
    );
  return EXIT.ok;
}
