import { t } from "@vscode/l10n";
import { Refusal } from "../protocol/errors";
import { pathsToUndo, type UndoScope } from "../protocol/state/selectors";
import type { UndoResult } from "../runs/api";
import { runTitle } from "../wording/runs";
import { plural } from "../wording/words";
import type { Project } from "./project";

/** Undefined if there is nothing to undo. */
export async function undo(
  project: Project,
  runId: string,
  scope?: UndoScope,
): Promise<UndoResult | undefined> {
  project.requireTrust();
  const { state } = await project.runs.load(runId);
  if (state.status === "running")
    throw new Refusal(t("The run is running. Stop it before undoing its changes."));
  const paths = pathsToUndo(state, scope);
  if (paths.length === 0) return undefined;
  await project.person.confirm({
    topic: "undo",
    question: t(
      "Undo the changes that {0} made to {1}?",
      runTitle(state.origin!),
      plural(paths.length, "file"),
    ),
    items: paths,
    detail: t(
      "A file that was edited again afterwards is left alone. The effects of commands are not undone.",
    ),
    action: t("Undo Changes"),
  });
  return project.runs.undo(runId, paths);
}
