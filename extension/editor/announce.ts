import { leftOverPaths, type RunState } from "../protocol/runState";
import { type RunSummary, summarise } from "../protocol/summary";
import { plural } from "../protocol/wording";
import { type Actions, command, notify } from "./notify";
import { oneLine } from "./plainText";
import { artifactTitle, budgetWords, elapsedWords, latestArtifacts, runTitle } from "./words";

function announceCompleted(state: RunState, summary: RunSummary, show: Actions): void {
  const { runId, asks } = summary;
  const [artifact] = latestArtifacts(state);
  const failures = asks.failed > 0 ? `, but ${asks.failed} of ${plural(asks.total, "ask")} failed` : "";
  const reused = state.inherited?.reusedAsks ? `, reusing ${plural(state.inherited.reusedAsks, "ask")}` : "";
  const left = leftOverPaths(state).length;
  const leftOver =
    left > 0
      ? ` An earlier run's edits to ${plural(left, "file")} are still there; this run's card can undo them.`
      : "";
  const deliverable = artifact ? ` It published ${artifactTitle(artifact)}.` : "";
  notify(
    failures ? "Warning" : "Information",
    `${runTitle(summary)} completed in ${elapsedWords(summary)}${reused}${failures}.${deliverable}${leftOver}`,
    {
      ...(artifact && { "Open Artifact": command("dwf.openArtifact", runId, artifact.artifactId) }),
      // A notification has room for three buttons.
      ...(state.changes.length > 0 ? { "Review Changes": command("dwf.reviewChanges", runId) } : show),
      "Take to Chat": command("dwf.discussRun", runId),
    },
  );
}

/** Says how a run that this window owns has ended, unless the user ended it. */
export function announceSettled(state: RunState): void {
  const summary = summarise(state);
  const { runId, error, reason } = state;
  const title = runTitle(summary);
  const cause = oneLine(error?.message ?? "", 600);
  const show = { "Show Run": command("dwf.showRun", runId) };
  const resume = { Resume: command("dwf.resumeRun", runId) };
  if (state.status === "completed") announceCompleted(state, summary, show);
  else if (state.status === "errored") {
    const line = error?.line;
    notify("Error", `${title} failed${line ? ` at line ${line}` : ""}: ${cause}`, {
      ...(line && { "Show Line": command("dwf.openScript", runId, line) }),
      ...show,
      "Take to Chat": command("dwf.discussRun", runId),
    });
  } else if (reason === "budget") {
    notify("Warning", `${title} reached its budget of ${budgetWords(state.settings)}. Nothing is lost.`, {
      "Double Budget and Resume": command("dwf.raiseBudget", runId, 2),
      ...show,
    });
  } else if (reason === "provider") {
    notify("Warning", `${title} stopped: ${cause}`, {
      ...resume,
      "Choose Model": command("dwf.resumeWithModel", runId),
    });
  }
}

export function announceStall(state: RunState, silentMs: number): void {
  notify(
    "Warning",
    `${runTitle(summarise(state))} has made no progress for ${plural(Math.round(silentMs / 60_000), "minute")}.`,
    {
      "Show Run": command("dwf.showRun", state.runId),
      Stop: command("dwf.stopRun", state.runId),
    },
  );
}
