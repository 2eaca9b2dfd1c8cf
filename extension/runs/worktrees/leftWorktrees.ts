// What the user can do with a worktree that a run has left.
import { t } from "@vscode/l10n";
import { Refusal } from "../../protocol/errors";
import type { RunState } from "../../protocol/state/runState";
import { leftWorktrees, shownChanges, statusOf, worktreeNamed } from "../../protocol/state/worktrees";
import type { MergeResult, WorktreeState } from "../../protocol/worktrees";
import { Blobs } from "../../runtime/journal/blobs";
import { worktreeWords } from "../../wording/worktrees";
import { diffOf } from "../../workspace/worktrees/threeWay";
import type { Worktree } from "../../workspace/worktrees/worktree";
import { whileRecording } from "../undoing";
import { openWorktrees, type WorktreeContext } from "./open";

export { poolOf, recoverRun } from "./open";

/** Nobody works in it any more, so a conflict leaves it as it is. */
export function mergeLeft(context: WorktreeContext, runId: string, name: string): Promise<MergeResult> {
  return withLeft(context, runId, name, (tree, nodeId) => tree.merge(nodeId, { movesOnConflict: false }));
}

export function discardLeft(context: WorktreeContext, runId: string, name: string): Promise<void> {
  return withLeft(context, runId, name, (tree, nodeId) => tree.discard(nodeId));
}

export async function diffOfWorktree(
  { store }: WorktreeContext,
  runId: string,
  name: string,
): Promise<string> {
  const tree = existing((await store.load(runId)).state, name);
  return diffOf(shownChanges(tree), new Blobs(store.folderOf(runId)), Infinity);
}

function withLeft<Result>(
  context: WorktreeContext,
  runId: string,
  name: string,
  work: (tree: Worktree, nodeId: string) => Promise<Result>,
): Promise<Result> {
  return whileRecording(context.store, runId, async (recorder) => {
    const { state } = recorder;
    const tree = existing(state, name);
    if (!leftWorktrees(state).includes(tree))
      throw new Refusal(
        t('The worktree "{0}" holds no changes: it is {1}.', name, worktreeWords(statusOf(tree))),
      );
    const worktrees = await openWorktrees(context, recorder);
    await worktrees.recover();
    return work(worktrees.named(name), `user@${state.seq}`).finally(() => worktrees.close());
  });
}

function existing(state: RunState, name: string): WorktreeState {
  const tree = worktreeNamed(state, name);
  if (tree) return tree;
  const left = leftWorktrees(state).map((each) => each.name);
  const missing = t('The run has no worktree "{0}".', name);
  throw new Refusal(
    left.length > 0 ? `${missing} ${t("It left: {0}", left.slice(0, 20).join(", "))}` : missing,
  );
}
