import { t } from "@vscode/l10n";
import type { RunAction } from "../../extension/protocol/panels/messages";
import type { RunState } from "../../extension/protocol/state/runState";
import { canAmend, canResume, needsBudget } from "../../extension/protocol/state/selectors";
import { type RunSummary, summarise } from "../../extension/protocol/state/summary";
import { Button, IconButton } from "../components/controls";
import { send } from "../host";

function nextAction(run: RunSummary): {
  action: RunAction;
  icon: string;
  label: string;
} {
  if (run.status === "running") return { action: "stopRun", icon: "debug-stop", label: t("Stop run") };
  if (needsBudget(run))
    return { action: "raiseBudget", icon: "debug-continue", label: t("Raise budget and resume") };
  if (canResume(run)) return { action: "resumeRun", icon: "debug-continue", label: t("Resume") };
  if (run.asks.failed > 0 && canAmend(run))
    return { action: "retryFailed", icon: "refresh", label: t("Retry failed asks") };
  return { action: "runAgain", icon: "refresh", label: t("Run again") };
}

export function RunActions({ state }: { state: RunState }) {
  const act = (action: RunAction) => () => send({ type: "runAction", action });
  const run = summarise(state);
  const { action, icon, label } = nextAction(run);
  const settled = state.status !== "running";
  const real = canAmend(run);
  return (
    <div class="actions">
      <Button look={icon === "debug-continue" ? "primary" : "secondary"} icon={icon} onClick={act(action)}>
        {label}
      </Button>
      {real && <IconButton icon="edit" label={t("Amend run")} onClick={act("amendRun")} />}
      {real && settled && (
        <IconButton icon="debug-restart" label={t("Run from scratch")} onClick={act("runFromScratch")} />
      )}
      {settled && (
        <IconButton icon="comment-discussion" label={t("Take to chat")} onClick={act("discussRun")} />
      )}
    </div>
  );
}
