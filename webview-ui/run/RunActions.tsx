import { t } from "@vscode/l10n";
import type { RunAction } from "../../extension/protocol/panels/messages";
import type { RunState } from "../../extension/protocol/state/runState";
import { canAmend, canResume, needsBudget } from "../../extension/protocol/state/selectors";
import { summarise } from "../../extension/protocol/state/summary";
import { Button, IconButton } from "../components/controls";
import { send } from "../host";

/** What one click does changes the buttons, so the second of a double click could land on "Stop run". */
const ignoreRepeats = (click: MouseEvent) => click.detail > 1 && click.stopPropagation();

export function RunActions({ state }: { state: RunState }) {
  const act = (action: RunAction) => () => send({ type: "runAction", action });
  const run = summarise(state);
  const isRunning = run.status === "running";
  const isOverBudget = needsBudget(run);
  return (
    <div class="actions" onClickCapture={ignoreRepeats}>
      {isRunning && (
        <Button icon="debug-stop" onClick={act("stopRun")}>
          {t("Stop run")}
        </Button>
      )}
      {isRunning && canAmend(run) && (
        <Button title={t("Change its limits, or go on with an edited script")} onClick={act("amendRun")}>
          {t("Change…")}
        </Button>
      )}
      {canResume(run) && (
        <Button
          look="primary"
          icon="debug-continue"
          onClick={act(isOverBudget ? "raiseBudget" : "resumeRun")}
        >
          {isOverBudget ? t("Raise budget and resume") : t("Resume")}
        </Button>
      )}
      {!isRunning && (
        <Button
          icon="refresh"
          title={t("Uses the script as it is now, reuses the work that still holds, and retries what failed")}
          onClick={act("runAgain")}
        >
          {t("Run again")}
        </Button>
      )}
      {!isRunning && (
        <IconButton icon="comment-discussion" label={t("Take to chat")} onClick={act("discussRun")} />
      )}
      {!isRunning && <IconButton icon="export" label={t("Export report")} onClick={act("exportReport")} />}
    </div>
  );
}
