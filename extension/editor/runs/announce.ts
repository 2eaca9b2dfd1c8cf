import { t } from "@vscode/l10n";
import type { RunState } from "../../protocol/state/runState";
import { type RunSummary, summarise } from "../../protocol/state/summary";
import { plural } from "../../wording/words";
import { spentWords } from "../../wording/budget";
import { byHand } from "../ui/byHand";
import { doubledWhereSpent, raiseBudget } from "../../app/budget";
import type { Project } from "../../app/project";
import { whileSameStop } from "../../app/sameStop";
import { mainArtifact } from "../../protocol/state/outcome";
import { leftOversToOffer, needsBudget } from "../../protocol/state/selectors";
import { type Actions, command, notify } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { runTitle } from "../../wording/runs";
import { artifactTitle, causeWords, elapsedWords } from "../ui/words";
import type { NetCommandChange } from "../../protocol/state/commandChanges";
import { vanishedWords } from "../../wording/changes";

function completedWords(state: RunState, summary: RunSummary): string {
  const { failed, total } = summary.asks;
  const [title, time, asks] = [runTitle(summary), elapsedWords(summary), plural(total, "ask")];
  const reused = state.reused.asks > 0 && plural(state.reused.asks, "ask");
  if (failed > 0) {
    return reused
      ? t("{0} completed in {1}, reusing {2}, but {3} of {4} failed.", title, time, reused, failed, asks)
      : t("{0} completed in {1}, but {2} of {3} failed.", title, time, failed, asks);
  }
  return reused
    ? t("{0} completed in {1}, reusing {2}.", title, time, reused)
    : t("{0} completed in {1}.", title, time);
}

function announceCompleted(state: RunState, summary: RunSummary, show: Actions): void {
  const { runId, asks } = summary;
  const findings = summary.rehearsal ? undefined : summary.findings;
  const artifact = mainArtifact(state);
  const left = leftOversToOffer(state).length;
  const sentences = [
    completedWords(state, summary),
    findings && t("It has {0}.", plural(findings, "finding")),
    artifact && t("It published {0}.", artifactTitle(artifact)),
    left > 0 &&
      t("An earlier run's edits to {0} are still there; the sidebar can undo them.", plural(left, "file")),
  ];
  notify(asks.failed > 0 ? "Warning" : "Information", sentences.filter(Boolean).join(" "), {
    ...(findings && { [t("Show Findings")]: command("dwf.showFindings", runId) }),
    ...(artifact &&
      !findings && {
        [t("Open Artifact")]: command("dwf.openArtifact", runId, artifact.artifactId),
      }),
    // A notification has room for three buttons.
    ...(state.changes.length > 0 ? { [t("Review Changes")]: command("dwf.reviewChanges", runId) } : show),
    [t("Take to Chat")]: command("dwf.discussRun", runId),
  });
}

/** Says how a run that this window owns has ended, unless the user ended it. */
export function announceSettled(project: Project, state: RunState): void {
  const summary = summarise(state);
  const { runId, error, reason } = state;
  const title = runTitle(summary);
  const cause = oneLine(causeWords(state), 600);
  const show = { [t("Show Run")]: command("dwf.showRun", runId) };
  const whileCurrent = (action: () => unknown) => whileSameStop(project.runs, summary, action);
  if (state.status === "completed") announceCompleted(state, summary, show);
  else if (state.status === "errored") {
    const line = error?.line;
    const message = line
      ? t("{0} failed at line {1}: {2}", title, line, cause)
      : t("{0} failed: {1}", title, cause);
    notify("Error", message, {
      ...(line && { [t("Show Line")]: command("dwf.openScript", runId, line) }),
      ...show,
      [t("Take to Chat")]: command("dwf.discussRun", runId),
    });
  } else if (reason === "budget" && !needsBudget(summary)) {
    notify("Warning", t("{0} stopped: {1}", title, cause), show);
  } else if (reason === "budget") {
    const doubled = doubledWhereSpent(state);
    notify(
      "Warning",
      t("{0} stopped at its budget, having used {1}. Nothing is lost.", title, spentWords(state)),
      {
        ...show,
        [t("Double Budget and Resume")]: whileCurrent(() => raiseBudget(project, runId, doubled, true)),
      },
    );
  } else if (reason === "provider") {
    notify("Warning", t("{0} stopped: {1}", title, cause), {
      ...show,
      [t("Resume")]: whileCurrent(command("dwf.resumeRun", byHand({ runId }))),
      [t("Choose Model")]: whileCurrent(command("dwf.resumeWithModel", byHand({ runId }))),
    });
  }
}

export function announceVanished(state: RunState, files: NetCommandChange[]): void {
  if (files.length === 0) return;
  const paths = files.map(({ path }) => path);
  notify("Warning", t("{0}: {1}", runTitle(summarise(state)), vanishedWords(files)), {
    [t("Review Changes")]: command("dwf.reviewCommandChanges", state.runId, paths),
    [t("Restore…")]: command("dwf.undoCommands", state.runId, paths),
  });
}

export function announceStall(state: RunState, silentMs: number): void {
  notify(
    "Warning",
    t(
      "{0} has made no progress for {1}.",
      runTitle(summarise(state)),
      plural(Math.round(silentMs / 60_000), "minute"),
    ),
    {
      [t("Show Run")]: command("dwf.showRun", state.runId),
      // The notification outlives the stall, and must not stop a run that has recovered.
      [t("Stop")]: () =>
        state.stalled
          ? command("dwf.stopRun", state.runId)()
          : notify("Information", t("It has moved on since, so it was not stopped.")),
    },
  );
}
