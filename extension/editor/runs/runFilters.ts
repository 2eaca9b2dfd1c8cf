import { t } from "@vscode/l10n";
import { canAmend, canResume } from "../../protocol/state/selectors";
import type { RunSummary } from "../../protocol/state/summary";

/** Which runs a command is for: `none` is what to say if there is no such run. */
export interface RunFilter {
  fits: (summary: RunSummary) => boolean;
  none: string;
}

const filter = (fits: RunFilter["fits"], none: string): RunFilter => ({ fits, none });
const isRunning = ({ status }: RunSummary) => status === "running";
const needsYou = (run: RunSummary) => run.needsYou > 0;

export const ANY = filter(() => true, t("This workspace has no runs yet."));
export const RUNNING = filter(isRunning, t("No workflow is running."));
export const SETTLED = filter((run) => !isRunning(run), t("No run has ended yet."));
export const RESUMABLE = filter(canResume, t("There is no stopped run to resume."));
export const WAITING = filter(needsYou, t("No run is waiting for you."));
export const AT_A_HOLE = filter((run) => isRunning(run) && needsYou(run), t("No run is waiting at a hole."));
export const UNFINISHED = filter(
  (run) => isRunning(run) || canResume(run),
  t("No run is working or can be resumed."),
);
export const AMENDABLE = filter(canAmend, t("This workspace has no run to amend."));
