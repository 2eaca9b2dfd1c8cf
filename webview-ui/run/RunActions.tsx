import { t } from "@vscode/l10n";
import type { RunAction } from "../../extension/protocol/panels/messages";
import type { RunState } from "../../extension/protocol/state/runState";
import { Button, IconButton } from "../components/controls";
import { send } from "../host";

function nextAction({ status, reason, asks, origin }: RunState): {
  action: RunAction;
  icon: string;
  label: string;
} {
  if (status === "running") return { action: "stopRun", icon: "debug-stop", label: t("Stop run") };
  if (reason === "budget")
    return { action: "raiseBudget", icon: "debug-continue", label: t("Raise budget and resume") };
  if (status === "stopped" && reason !== "superseded")
    return { action: "resumeRun", icon: "debug-continue", label: t("Resume") };
  if (asks.failed > 0 && !origin?.rehearsal)
    return { action: "retryFailed", icon: "refresh", label: t("Retry failed asks") };
  return { action: "runAgain", icon: "refresh", label: t("Run again") };
}

export function RunActions({ state }: { state: RunState }) {
  const act = (action: RunAction) => () => send({ type: "runAction", action });
  const { action, icon, label } = nextAction(state);
  const settled = state.status !== "running";
  const real = !state.origin?.rehearsal;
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
