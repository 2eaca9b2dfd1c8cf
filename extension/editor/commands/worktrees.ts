import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Project } from "../../app/project";
import { discardWorktree, mergeWorktree } from "../../app/worktrees";
import type { FileState } from "../../protocol/checkpoints";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { leftWorktrees, shownChanges, worktreeNamed } from "../../protocol/state/worktrees";
import { plural } from "../../wording/words";
import { conflictWords, poolWords } from "../../wording/worktrees";
import { runFileUri } from "../runs/runFiles";
import type { LocatedRun } from "../services";
import { command, notify } from "../ui/notify";
import { showDiffs } from "./showing";

export async function reviewWorktree({ folder }: LocatedRun, state: RunState, name: string, only?: string) {
  const tree = worktreeNamed(state, name);
  const sides = (tree ? shownChanges(tree) : [])
    .filter((change) => only === undefined || change.path === only)
    .map(({ path: changed, before, after }) => {
      const file = vscode.Uri.file(path.resolve(folder.uri.fsPath, changed));
      const uriOf = (side: FileState) =>
        side ? runFileUri(state.runId, file.path, { kind: "blob", hash: side.hash }) : undefined;
      return [file, uriOf(before), uriOf(after)] as const;
    });
  if (!sides[0]) throw new Refusal(t("This worktree has no changes."));
  await showDiffs(state.runId, sides, t("Worktree {0}", name), (file) => t("{0} (worktree {1})", file, name));
}

export async function mergeLeftWorktree(run: LocatedRun, state: RunState, given?: string): Promise<void> {
  const name = given ?? (await pickLeft(state));
  if (name === undefined) return;
  const { merged, conflicts, paths } = await mergeWorktree(run, state.runId, name);
  if (merged)
    return notify("Information", t('Merged {0} from "{1}".', plural(paths.length, "file"), name), {
      [t("Review Changes")]: command("dwf.reviewChanges", state.runId, paths),
    });
  notify("Warning", conflictWords(name, conflicts), {
    [t("Review Changes")]: () => reviewWorktree(run, state, name),
  });
}

export async function discardLeftWorktree(run: LocatedRun, state: RunState, given?: string): Promise<void> {
  const name = given ?? (await pickLeft(state));
  if (name !== undefined) await discardWorktree(run, state.runId, name);
}

async function pickLeft(state: RunState): Promise<string | undefined> {
  const items = leftWorktrees(state).map(({ name, changes }) => ({
    label: name,
    description: plural(changes.length, "file"),
  }));
  if (items.length === 0) throw new Refusal(t("This run has left no worktree."));
  return (await vscode.window.showQuickPick(items, { placeHolder: t("Which worktree?") }))?.label;
}

export async function showPool({ runs }: Project): Promise<void> {
  const usage = await runs.poolUsage();
  const clear = async () => {
    await runs.clearPool();
    notify(
      "Information",
      t("The pool of worktree folders now holds {0}.", poolWords(await runs.poolUsage())),
    );
  };
  const words = t(
    "The pool of worktree folders holds {0}. They let commands start quickly.",
    poolWords(usage),
  );
  notify("Information", words, usage.folders > usage.inUse ? { [t("Clear")]: clear } : {});
}
