import { t } from "@vscode/l10n";
import { GraphStepFinder } from "../protocol/panels/counts";
import type { Forecast } from "../protocol/panels/messages";
import { totalOf } from "../protocol/state/runState";
import type { Project } from "./project";
import { propose, type RunRequest, start } from "./proposals";

/** Counts the asks of a rehearsal. It is not shown as a run, and leaves none behind. */
export async function forecast(
  project: Project,
  request: RunRequest,
  signal: AbortSignal,
): Promise<Forecast> {
  const { runs } = project;
  const unfollowed: Project = { ...project, follow: (begin) => begin(() => {}), rememberModelMap: () => {} };
  const { runId, settled } = await start((await propose(unfollowed, { ...request, rehearsal: true })).id);
  // A stop is refused only when the run has just ended by itself.
  const stop = () => void runs.control(runId, { kind: "stop", reason: "user" }).catch(() => undefined);
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  const state = await settled!;
  signal.removeEventListener("abort", stop);
  await runs.delete(runId);

  const counts = request.script.graphs ? new GraphStepFinder(request.script.graphs).counts(state) : {};
  return {
    asks: totalOf(state.asks),
    byStep: Object.fromEntries(Object.entries(counts).map(([step, each]) => [step, totalOf(each)])),
    cutShort: state.status === "completed" ? undefined : (state.error?.message ?? t("it was stopped.")),
  };
}
