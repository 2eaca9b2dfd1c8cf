import path from "node:path";
import type { RunState } from "../../protocol/runState";
import type { ArtifactKind } from "../../protocol/script";
import type { RunSummary } from "../../protocol/summary";
import { formatBytes, formatUsage, plural } from "../../protocol/wording";
import { netChanges } from "../commands/changes";
import { idOf, needsOf } from "../needsYou/prompts";
import { oneLine } from "../plainText";
import {
  artifactTitle,
  budgetWords,
  elapsedWords,
  joined,
  latestArtifacts,
  subagentOf,
  WANTS,
} from "../words";
import { icon, ICONS, paged, type Row } from "./row";
import { phaseRows } from "./stepRows";

const ARTIFACT_ICONS: Record<ArtifactKind, string> = {
  file: "file",
  markdown: "markdown",
  chart: "graph-line",
  table: "table",
  metrics: "dashboard",
  board: "project",
};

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
    const who = subagentOf(state, need.nodeId);
    const [label, description] =
      "questionId" in need ? [need.question, `${who} asks`] : [need.subject, `${who} ${WANTS[need.action]}`];
    const subject = idOf(need);
    return {
      key: subject,
      runId: state.runId,
      subject,
      label: oneLine(label),
      description,
      icon: ICONS.needsYou,
      tags: ["needsYou"],
      command: "dwf.answer",
    };
  });
}

function artifactRows(state: RunState): Row[] {
  return latestArtifacts(state).map((artifact) => ({
    key: `artifact:${artifact.artifactId}`,
    runId: state.runId,
    subject: artifact.artifactId,
    label: artifactTitle(artifact),
    description: joined(
      artifact.version > 1 && `version ${artifact.version}`,
      artifact.bytes === undefined ? artifact.kind : formatBytes(artifact.bytes),
    ),
    icon: icon(ARTIFACT_ICONS[artifact.kind]),
    tags: [artifact.file !== undefined && "storedArtifact"],
    command: "dwf.openArtifact",
  }));
}

function changeRows(state: RunState): Row[] {
  const changes = netChanges(state);
  if (changes.length === 0) return [];
  const row = { key: "changes", runId: state.runId };
  const children = () =>
    paged(row, changes, ({ path: file, before, after }) => {
      const how = before === null ? "added" : after === null ? "removed" : "modified";
      const folder = path.dirname(file);
      return {
        key: `change:${file}`,
        runId: state.runId,
        subject: file,
        label: path.basename(file),
        description: joined(folder !== "." && folder, how),
        icon: icon(`diff-${how}`),
        command: "dwf.reviewChanges",
      };
    });
  return [
    {
      ...row,
      label: plural(changes.length, "changed file"),
      icon: icon("diff"),
      tags: ["changes", state.status !== "running" && "undoable"],
      children,
    },
  ];
}

/** A sidebar is too narrow for the whole card, so time and spend get a line of their own. */
function spendRow(state: RunState, summary: RunSummary, bytes: number | undefined): Row {
  const label = joined(elapsedWords(summary), summary.usage.requests > 0 && formatUsage(summary.usage));
  const description = bytes === undefined ? undefined : `${formatBytes(bytes)} on disk`;
  return {
    key: "spend",
    runId: state.runId,
    label,
    description,
    tooltip: `${joined(label, description)}\nBudget: ${budgetWords(state.settings)}`,
    icon: icon("pulse", "descriptionForeground"),
  };
}

export function runRows(state: RunState, summary: RunSummary, bytes?: number): Row[] {
  return [
    ...needRows(state),
    ...(state.error ? [problemRow(state.runId, state.error.message)] : []),
    ...phaseRows(state),
    ...artifactRows(state),
    ...changeRows(state),
    spendRow(state, summary, bytes),
  ];
}
