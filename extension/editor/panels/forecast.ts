import { t } from "@vscode/l10n";
import { StepFinder } from "../../protocol/panels/counts";
import type { Forecast } from "../../protocol/panels/messages";
import { totalOf } from "../../protocol/state/runState";
import type { Launch, Runs } from "../../runs/api";

/** Counts the asks of a rehearsal, and leaves no run behind. */
export async function forecast(runs: Runs, launch: Launch, signal: AbortSignal): Promise<Forecast> {
  const { runId, settled } = await runs.start(launch);
  // A stop is refused only when the run has just ended by itself.
  const stop = () => void runs.control(runId, { kind: "stop", reason: "user" }).catch(() => undefined);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  const state = await settled;
  signal.removeEventListener("abort", stop);
  await runs.delete(runId);
  const counts = launch.script.graphs ? new StepFinder(launch.script.graphs).counts(state) : {};
  return {
    asks: totalOf(state.asks),
    byStep: Object.fromEntries(Object.entries(counts).map(([step, each]) => [step, totalOf(each)])),
    cutShort: state.status === "completed" ? undefined : (state.error?.message ?? t("it was stopped.")),
  };
}
