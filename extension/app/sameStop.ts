import { t } from "@vscode/l10n";
import { Refusal } from "../protocol/errors";
import type { RunSummary } from "../protocol/state/summary";
import type { Runs } from "../runs/api";

/**
 * Guards a button that was offered for one stop, and may be pressed long after. To resume from a `stopRun` says
 * that what it asked for is done, so the button of an earlier stop must not do that.
 */
export function whileSameStop(runs: Runs, offered: RunSummary, action: () => unknown) {
  return async () => {
    const now = await runs.summaryOf(offered.runId);
    const isSame =
      now?.status === "stopped" &&
      now.reason === offered.reason &&
      now.pause === offered.pause &&
      (!now.pause || now.activeMs === offered.activeMs);
    if (!isSame) throw new Refusal(t("That is no longer waiting for an answer."));
    return action();
  };
}
