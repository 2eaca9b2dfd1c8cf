import { t } from "@vscode/l10n";
import { Refusal } from "../../protocol/errors";
import type { RunSummary } from "../../protocol/state/summary";
import type { Runs } from "../../runs/api";
import { runTitle } from "../../wording/runs";
import { oneLine } from "../../wording/text";
import { byHand } from "../ui/byHand";
import { command, notify } from "../ui/notify";

/** The script stopped itself, for the user to do something first. */
export function announcePause(runs: Runs, summary: RunSummary): void {
  const { runId, pause = "", activeMs } = summary;
  // To resume says that what was asked for is done. So an old notification must not answer a later pause.
  const whileCurrent = (action: () => unknown) => async () => {
    const now = await runs.summaryOf(runId);
    if (!now?.pause || now.activeMs !== activeMs)
      throw new Refusal(t("That is no longer waiting for an answer."));
    return action();
  };
  notify("Warning", t("{0} needs you: {1}", runTitle(summary), oneLine(pause, 600)), {
    [t("Show Run")]: command("dwf.showRun", runId),
    [t("Resume")]: whileCurrent(command("dwf.resumeRun", byHand({ runId }))),
    [t("Leave Stopped")]: whileCurrent(command("dwf.stopRun", runId)),
  });
}
