import { t } from "@vscode/l10n";
import { ARTIFACT_ICONS } from "../../wording/artifactIcons";
import { leftOversToOffer, openHoles, latestArtifacts, idOf, needsOf } from "../../protocol/state/selectors";
import type { RunState } from "../../protocol/state/runState";
import type { RunSummary } from "../../protocol/state/summary";
import {
  formatBytes,
  formatCaching,
  formatCost,
  formatUsage,
  plural,
  waitWords,
  budgetWords,
} from "../../wording/words";
import { oneLine } from "../../wording/text";
import { artifactTitle, causeWords, elapsedWords, joined, needWords } from "../ui/words";
import { icon, ICONS, type Row } from "./row";
import { phaseRows } from "./stepRows";
import { changeRows, commandChangeRows } from "./changeRows";

export function problemRow(runId: string, message: string): Row {
  return {
    key: "problem",
    runId,
    label: oneLine(message),
    tooltip: oneLine(message, 2000),
    icon: icon("info"),
  };
}

function needRows(state: RunState): Row[] {
  return needsOf(state).map((need) => {
    const subject = idOf(need);
    return {
      key: subject,
      runId: state.runId,
      subject,
      label: oneLine("question" in need ? need.question : need.subject),
      description: needWords(state, need),
      icon: ICONS.needsYou,
      tags: ["needsYou"],
      command: "dwf.answer",
    };
  });
}

function holeRows(state: RunState): Row[] {
  return openHoles(state).map(({ holeId, name }) => ({
    key: holeId,
    runId: state.runId,
    subject: holeId,
    label: oneLine(name),
    description: t("needs its code"),
    icon: ICONS.needsYou,
    tags: ["hole"],
    command: "dwf.fillHole",
  }));
}

function artifactRows(state: RunState): Row[] {
  return latestArtifacts(state).map((artifact) => ({
    key: `artifact:${artifact.artifactId}`,
    runId: state.runId,
    subject: artifact.artifactId,
    label: artifactTitle(artifact),
    description: joined(
      artifact.version > 1 && t("version {0}", artifact.version),
      artifact.bytes === undefined ? t("dashboard") : formatBytes(artifact.bytes),
    ),
    icon: icon(ARTIFACT_ICONS[artifact.kind]),
    tags: ["storedArtifact"],
    command: "dwf.openArtifact",
  }));
}

function reuseRows({ runId, reused }: RunState): Row[] {
  if (reused.asks === 0) return [];
  return [
    {
      key: "reuse",
      runId,
      label: t("{0} reused", plural(reused.asks, "ask")),
      description: t("saved {0}", formatUsage(reused.saved)),
      icon: icon("history", "descriptionForeground"),
    },
  ];
}

/** A sidebar is too narrow for all of a run's facts, so time and spend get a line of their own. */
function spendRow(state: RunState, summary: RunSummary, bytes: number | undefined): Row {
  const { usage } = summary;
  const [time, size] = [elapsedWords(summary), bytes !== undefined && t("{0} on disk", formatBytes(bytes))];
  const ifSpent = (words: string) => usage.requests > 0 && words;
  return {
    key: "spend",
    runId: state.runId,
    label: joined(time, ifSpent(formatCost(usage))),
    description: joined(formatCaching(usage), ifSpent(plural(usage.requests, "request")), size),
    tooltip: t(
      "{0}\nBudget: {1}",
      joined(time, ifSpent(formatUsage(usage)), size),
      budgetWords(state.settings),
    ),
    icon: icon("pulse", "descriptionForeground"),
  };
}

function waitRows({ runId, providerWait }: RunSummary): Row[] {
  if (!providerWait) return [];
  const words = waitWords(providerWait, Date.now());
  const label = oneLine(words);
  return [
    { key: "wait", runId, label, tooltip: oneLine(words, 600), icon: ICONS.waiting, command: "dwf.showRun" },
  ];
}

/** Why the run ended early. If the script stopped itself, that is a call for the user. */
function causeRows(state: RunState, { pause }: RunSummary): Row[] {
  if (!state.error) return [];
  const row = problemRow(state.runId, causeWords(state));
  return [pause ? { ...row, icon: ICONS.needsYou, tags: ["needsYou"], command: "dwf.answer" } : row];
}

export function runRows(state: RunState, summary: RunSummary, bytes?: number): Row[] {
  return [
    ...needRows(state),
    ...holeRows(state),
    ...waitRows(summary),
    ...causeRows(state, summary),
    ...phaseRows(state),
    ...artifactRows(state),
    ...changeRows(state),
    ...changeRows(state, leftOversToOffer(state)),
    ...commandChangeRows(state),
    ...reuseRows(state),
    spendRow(state, summary, bytes),
  ];
}
