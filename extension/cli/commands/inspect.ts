import path from "node:path";
import { leftOverPaths, pathsOf, replacedPaths, type RunState } from "../../protocol/state/runState";
import type { RunSummary } from "../../protocol/state/summary";
import { formatBytes, formatDuration, formatUsage, plural, statusWords } from "../../wording/words";
import { failedSteps, latestArtifacts, shortId } from "../../protocol/state/selectors";
import { stepTitle } from "../../wording/runs";
import { withEstimate } from "../../protocol/forecast";
import { describeOutcome, exitCodeOf } from "../outcome";
import { EXIT, plainLine, print, printJson, printPatch, table } from "../terminal";
import { startSqlite } from "../sqlite";
import { findRun, openProject } from "../project";
import { withCutOffCommands } from "../../app/undo";
import { netCommandChanges, vanishedWork } from "../../protocol/state/commandChanges";
import { shownChanges, statusOf } from "../../protocol/state/worktrees";
import { asksOf } from "../../app/askRecord";
import type { ReportFormat, Severity } from "../../protocol/findings";
import { otherReports } from "../../protocol/state/outcome";
import type { Runs } from "../../runs/api";
import { dashboardsOf } from "../../wording/dashboardTables";
import { describeDashboard } from "../result";
import { showAsk } from "./showAsk";

const LISTED = 20;

export async function runs({ json }: { json?: boolean }): Promise<number> {
  const summaries = await openProject().runs.list();
  if (json) printJson(summaries);
  else
    print(
      summaries.length > 0
        ? runsTable(summaries)
        : 'This folder has no runs yet. Start one with "dwf run FILE".',
    );
  return EXIT.ok;
}

function runsTable(summaries: RunSummary[]): string {
  const header = ["RUN", "STARTED", "STATUS", "ASKS", "SPENT", "NAME"];
  const rows = summaries.map((summary) => [
    shortId(summary.runId),
    `${formatAge(Date.now() - summary.startedAt)} ago`,
    plainLine(statusWords(summary), 48),
    `${summary.asks.done}/${summary.asks.total}`,
    summary.usage.requests > 0 ? formatUsage(summary.usage) : "nothing",
    plainLine(summary.name, 60),
  ]);
  return table(header, rows);
}

function formatAge(ms: number): string {
  const days = Math.floor(ms / 86_400_000);
  return days > 0 ? `${days}d` : formatDuration(ms).replace(/\.\d| .*/, "");
}

interface ShowFlags {
  json?: boolean;
  worktree?: string;
  ask?: string;
  format?: ReportFormat;
  failOn?: Severity;
}

export async function show(run: string, { json, worktree, ask, format, failOn }: ShowFlags): Promise<number> {
  startSqlite();
  const { runId, ...project } = await findRun(run);
  const { runs } = project;
  if (worktree !== undefined) printPatch(await runs.diffOfWorktree(runId, worktree));
  else if (ask !== undefined) await showAsk(runs, runId, ask, json);
  else {
    const state = await withCutOffCommands(project, runId);
    if (!format) await showRun(runs, state, json);
    else
      process.stdout.write(
        await (await import("../../app/reports/reportText")).reportText(project, state, format),
      );
    if (failOn) return exitCodeOf(state, failOn);
  }
  return EXIT.ok;
}

async function showRun(runs: Runs, state: RunState, json?: boolean): Promise<void> {
  const { runId } = state;
  const [folder, bytes] = [runs.folderOf(runId), await runs.sizeOf(runId)];
  if (json) return printJson({ ...asJson(state, folder), worktrees: worktreesAsJson(state), bytes });
  const size: [string, string[]] = ["Run", [`${runId} (${formatBytes(bytes)})`]];
  print(
    describeOutcome(state, folder, [size, ...details(state)], dashboardsOf(state).map(describeDashboard)),
  );
}

function worktreesAsJson({ worktrees }: RunState) {
  return Object.values(worktrees).map((tree) => ({
    name: tree.name,
    status: statusOf(tree),
    files: pathsOf(shownChanges(tree)),
    conflicts: pathsOf(tree.conflicts),
    branches: tree.branches,
  }));
}

function asJson(state: RunState, folder: string) {
  const { runId, origin, status, reason, value, error, usage, phases, asks, holes } = state;
  const describeArtifact = ({
    artifactId,
    version,
    kind,
    title,
    file,
    contentType,
    spec,
  }: RunState["artifacts"][0]) => ({
    id: artifactId,
    version,
    kind,
    title,
    contentType,
    path: file && path.join(folder, file),
    spec,
  });
  const artifacts = latestArtifacts(state).map(describeArtifact);
  return {
    runId,
    name: origin?.name,
    rehearsal: origin?.rehearsal,
    ...(state.forecast && withEstimate(state.forecast)),
    resumedFrom: origin?.resumedFrom,
    successor: state.successor,
    inherited: state.inherited && {
      ...state.inherited,
      saved: state.reused.saved,
      reusedAsks: state.reused.asks,
    },
    reused: state.reused,
    status,
    reason,
    value,
    error,
    phases,
    asks,
    askIds: asksOf(state).map(({ nodeId }) => nodeId),
    usage,
    logs: state.logs.map(({ message }) => message),
    reports: state.reports.map(({ item }) => item),
    artifacts: artifacts.filter((artifact) => artifact.path),
    dashboards: dashboardsOf(state).map(({ artifact, items, header, rows }) => ({
      ...describeArtifact(artifact),
      items,
      header,
      rows,
    })),
    questions: state.questions.map(({ questionId, ...question }) => ({ id: questionId, ...question })),
    holes: holes.map(({ holeId, name, prompt }) => ({ id: holeId, name, prompt })),
    refused: state.refused.map(({ action, verb, subject }) => ({ action, verb, subject })),
    changedFiles: pathsOf(state.changes),
    changedDuringCommands: pathsOf(netCommandChanges(state)),
    vanished: pathsOf(vanishedWork(state)),
    leftOverFiles: leftOverPaths(state),
    replacedFiles: replacedPaths(state),
  };
}

function details(state: RunState): [string, string[]][] {
  const latest = (lines: string[]) =>
    lines.length > LISTED
      ? [`(${plural(lines.length - LISTED, "earlier one")}: see --json)`, ...lines.slice(-LISTED)]
      : lines;
  const failures = failedSteps(state).map(
    (step) => `${plainLine(stepTitle(step, state))}: ${plainLine(step.message, 200)}`,
  );
  return [
    ["Phases", state.phases.length > 0 ? [state.phases.map((phase) => plainLine(phase)).join(" → ")] : []],
    [
      "Asks",
      latest(
        asksOf(state).map((step) => `${step.nodeId}  ${plainLine(stepTitle(step, state))} (${step.status})`),
      ),
    ],
    ["Log", latest(state.logs.map(({ message }) => plainLine(message, 200)))],
    ["Reports", latest(otherReports(state).map((item) => plainLine(JSON.stringify(item), 200)))],
    ["Failed", latest(failures)],
    [
      "Questions",
      state.questions.map(({ questionId, question }) => `${question}\n  dwf answer ${questionId} TEXT`),
    ],
    ["Holes", state.holes.map(({ holeId, name }) => `${holeId} ${plainLine(name)}`)],
  ];
}
