import { t } from "@vscode/l10n";
import { Refusal } from "../protocol/errors";
import { pathsOf, type RunState } from "../protocol/state/runState";
import { pathsToUndo } from "../protocol/state/selectors";
import type { UndoOptions, UndoResult } from "../runs/api";
import { runTitle } from "../wording/runs";
import { plural } from "../wording/words";
import type { Project } from "./project";

/** Undefined if there is nothing to undo. With `force`, later edits by others go too. */
export async function undo(
  project: Project,
  runId: string,
  scope: UndoOptions = {},
): Promise<UndoResult | undefined> {
  const { commands, force, leftOver } = scope;
  const state = await settledState(project, runId);
  const paths = pathsToUndo(state, scope);
  if (paths.length === 0) return undefined;
  const files = plural(paths.length, "file");
  await project.person.confirm({
    topic: "undo",
    question: commands
      ? t("Restore {0} from before {1} ran?", files, runTitle(state.origin!))
      : t("Undo the changes that {0} made to {1}?", runTitle(state.origin!), files),
    items: paths,
    detail: [
      commands &&
        t(
          "This covers the subagents' edits and all that changed while commands ran, whoever changed it. Commits and branches stay.",
        ),
      force
        ? t("Later edits are replaced too.")
        : t("A file that was edited again afterwards is left alone."),
      t("You can take the undo back."),
    ]
      .filter(Boolean)
      .join(" "),
    action: commands ? t("Restore Files") : t("Undo Changes"),
  });
  return project.runs.undo(runId, { paths, commands, force, leftOver });
}

/** Takes back the run's latest undo. Undefined if there is none. */
export async function redo(project: Project, runId: string): Promise<UndoResult | undefined> {
  const state = await settledState(project, runId);
  const paths = pathsOf(state.undos.at(-1)?.restorations ?? []);
  if (paths.length === 0) return undefined;
  await project.person.confirm({
    topic: "undo",
    question: t("Take back the undo of {0}?", plural(paths.length, "file")),
    items: paths,
    detail: t("A file that was edited again afterwards is left alone."),
    action: t("Take Back Undo"),
  });
  return project.runs.redo(runId);
}

async function settledState(project: Project, runId: string): Promise<RunState> {
  project.requireTrust();
  const state = await withCutOffCommands(project, runId);
  if (state.status === "running")
    throw new Refusal(t("The run is running. Stop it before undoing its changes."));
  return state;
}

/** The run's state, with what changed during any command that was under way when its owner was killed. */
export async function withCutOffCommands({ runs }: Pick<Project, "runs">, runId: string): Promise<RunState> {
  const { state } = await runs.load(runId);
  if (state.status === "running" || Object.keys(state.openCommands).length === 0) return state;
  // The subagents' edits can be undone without this.
  await runs.recordCutOffCommands(runId).catch(() => {});
  return (await runs.load(runId)).state;
}
