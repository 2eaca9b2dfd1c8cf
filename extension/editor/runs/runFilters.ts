import * as vscode from "vscode";
import type { RunSummary } from "../../protocol/state/summary";

/** Which runs a command is for: `none` is what to say if there is no such run. */
export interface RunFilter {
  fits: (summary: RunSummary) => boolean;
  none: string;
}

const filter = (fits: RunFilter["fits"], none: string): RunFilter => ({ fits, none });
const isRunning = ({ status }: RunSummary) => status === "running";
const needsYou = (run: RunSummary) => run.needsYou > 0;

export function isResumable({ status, reason, damage }: RunSummary): boolean {
  return status === "stopped" && reason !== "superseded" && !damage;
}

export const ANY = filter(() => true, vscode.l10n.t("This workspace has no runs yet."));
export const RUNNING = filter(isRunning, vscode.l10n.t("No workflow is running."));
export const SETTLED = filter((run) => !isRunning(run), vscode.l10n.t("No run has ended yet."));
export const RESUMABLE = filter(isResumable, vscode.l10n.t("There is no stopped run to resume."));
export const WAITING = filter(needsYou, vscode.l10n.t("No run is waiting for you."));
export const AT_A_HOLE = filter(needsYou, vscode.l10n.t("No run is waiting at a hole."));
export const UNFINISHED = filter(
  (run) => isRunning(run) || isResumable(run),
  vscode.l10n.t("No run is working or can be resumed."),
);
export const WITH_FAILURES = filter(
  (run) => !isRunning(run) && run.asks.failed > 0,
  vscode.l10n.t("No run has ended with failed asks."),
);
export const AMENDABLE = filter(
  ({ rehearsal, damage }) => !rehearsal && !damage,
  vscode.l10n.t("This workspace has no run to amend."),
);
