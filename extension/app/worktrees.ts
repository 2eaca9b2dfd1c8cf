import { t } from "@vscode/l10n";
import { Refusal } from "../protocol/errors";
import { pathsOf } from "../protocol/state/runState";
import { worktreeNamed } from "../protocol/state/worktrees";
import type { MergeResult } from "../protocol/worktrees";
import type { Project } from "./project";

/** It asks nothing, since an undo takes it back. */
export async function mergeWorktree(
  project: Project,
  runId: string,
  name: string,
): Promise<MergeResult & { paths: string[] }> {
  const paths = await pathsIn(project, runId, name);
  return { ...(await project.runs.mergeWorktree(runId, name)), paths };
}

export async function discardWorktree(project: Project, runId: string, name: string): Promise<void> {
  const items = await pathsIn(project, runId, name);
  if (items.length > 0)
    await project.person.confirm({
      topic: "undo",
      question: t('Discard the changes in the worktree "{0}"?', name),
      items,
      detail: t("They can no longer be merged. Their diff stays with the run."),
      action: t("Discard"),
    });
  await project.runs.discardWorktree(runId, name);
}

async function pathsIn(project: Project, runId: string, name: string): Promise<string[]> {
  project.requireTrust();
  const { state } = await project.runs.load(runId);
  if (state.status === "running")
    throw new Refusal(t("The run is running. Stop it before merging or discarding its worktrees."));
  const { changes = [], unstored = [] } = worktreeNamed(state, name) ?? {};
  return [...pathsOf(changes), ...unstored];
}
