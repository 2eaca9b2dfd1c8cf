import { t } from "@vscode/l10n";
import { leftWorktrees } from "../protocol/state/worktrees";
import { oneLine } from "../wording/text";
import { formatBytes } from "../wording/words";
import type { Project } from "./project";

/** Gives the bytes that were freed. */
export async function deleteRun({ runs, person }: Project, runId: string): Promise<number> {
  const bytes = await runs.sizeOf(runId);
  // A run that cannot be read can still be deleted.
  const left = await runs.load(runId).then(
    ({ state }) => leftWorktrees(state),
    () => [],
  );
  await person.confirm({
    topic: "delete",
    question: t("Delete this run of {0}?", oneLine((await runs.summaryOf(runId))?.name ?? runId, 80)),
    items:
      left.length > 0
        ? left.map(({ name }) => t('The unmerged changes in the worktree "{0}"', name))
        : undefined,
    detail: t(
      "This frees {0}. Its answers and artifacts are lost, and it can no longer be resumed or undone. Workspace files are not touched.",
      formatBytes(bytes),
    ),
    action: t("Delete"),
  });
  await runs.delete(runId);
  return bytes;
}
