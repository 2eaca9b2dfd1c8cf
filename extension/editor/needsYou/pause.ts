import { t } from "@vscode/l10n";
import { whileSameStop } from "../../app/sameStop";
import type { RunSummary } from "../../protocol/state/summary";
import type { Runs } from "../../runs/api";
import { runTitle } from "../../wording/runs";
import { oneLine } from "../../wording/text";
import { byHand } from "../ui/byHand";
import { command, notify } from "../ui/notify";

/** The script stopped itself, for the user to do something first. */
export function announcePause(runs: Runs, summary: RunSummary): void {
  const { runId, pause = "" } = summary;
  notify("Warning", t("{0} needs you: {1}", runTitle(summary), oneLine(pause, 600)), {
    [t("Show Run")]: command("dwf.showRun", runId),
    [t("Resume")]: whileSameStop(runs, summary, command("dwf.resumeRun", byHand({ runId }))),
    [t("Leave Stopped")]: whileSameStop(runs, summary, command("dwf.stopRun", runId)),
  });
}
