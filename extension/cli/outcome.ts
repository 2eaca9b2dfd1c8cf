import path from "node:path";
import type { ArtifactVersion } from "../protocol/events";
import { addUsage, tokensAgainstBudget } from "../protocol/usage";
import { leftOverPaths, pathsOf, type RunState } from "../protocol/state/runState";
import { activeMsAt, summarise } from "../protocol/state/summary";
import { formatDuration, formatUsage, plural, statusWords, waitWords } from "../wording/words";
import { labelled, oneLine, paint, plain } from "./terminal";
import { shortId } from "./workspaceRuns";

const STATUS_COLOUR = { running: "cyan", completed: "green", errored: "red", stopped: "yellow" } as const;

export function latestArtifacts({ artifacts }: RunState): ArtifactVersion[] {
  return [...new Map(artifacts.map((artifact) => [artifact.artifactId, artifact])).values()];
}

/** How a run stands, and what can be done about it. */
export function describeOutcome(
  state: RunState,
  folder: string,
  moreRows: [string, string[]][] = [],
): string {
  // The error has a row of its own.
  const summary = { ...summarise(state), failure: undefined };
  const { asks, usage, status, name } = summary;
  const facts = [
    formatDuration(activeMsAt(Date.now(), state)),
    ...(asks.total > 0 ? [`${asks.done} of ${plural(asks.total, "ask")}`] : []),
    ...(usage.requests > 0 ? [formatUsage(usage)] : []),
  ];
  const headline = `${paint("bold", oneLine(name))}: ${paint(STATUS_COLOUR[status], statusWords(summary))}`;
  const artifacts = latestArtifacts(state).flatMap(({ artifactId, title, file }) =>
    file ? [`${oneLine(title ?? artifactId)}: ${path.join(folder, file)}`] : [],
  );
  const leftOver = status === "completed" || status === "errored" ? leftOverPaths(state) : [];
  const rows = labelled([
    ...moreRows,
    ["Waiting", summary.providerWait ? [waitWords(summary.providerWait, Date.now())] : []],
    [status === "errored" ? "Error" : "Cause", describeError(state)],
    ["Artifacts", artifacts],
    ["Changed", pathsOf(state.changes.filter((change) => !change.leftOver))],
    [
      "Left over",
      leftOver.map((path) => `${path} (edited by an earlier run, in a step that this one never reached)`),
    ],
    ...lineage(state),
    [
      "Next",
      [
        ...nextSteps(state),
        ...(leftOver.length > 0
          ? [`dwf undo ${shortId(state.runId)} --left-over takes back only what is left over`]
          : []),
      ],
    ],
  ]);
  const { value } = state;
  const result =
    value === undefined
      ? ""
      : `\n${plain(typeof value === "string" ? value : JSON.stringify(value, undefined, 2))}`;
  return [`${headline} ${paint("dim", `(${facts.join(", ")})`)}`, rows, result].filter(Boolean).join("\n");
}

function lineage({ origin, inherited, successor, usage }: RunState): [string, string[]][] {
  const reused =
    inherited && `${plural(inherited.reusedAsks, "ask")}, which saved ${formatUsage(inherited.saved)}`;
  const amends =
    inherited &&
    `${shortId(origin?.resumedFrom ?? "")}; in all, ${formatUsage(addUsage(inherited.spent, usage))}`;
  return [
    ["Reused", reused ? [reused] : []],
    ["Amends", amends ? [amends] : []],
    ["Amended by", successor ? [shortId(successor)] : []],
  ];
}

function describeError({ error, origin }: RunState): string[] {
  if (!error) return [];
  const file = origin?.scriptPath ? path.relative(process.cwd(), origin.scriptPath) : origin?.name;
  return [
    `${error.code}: ${error.message}`,
    ...(error.line === undefined ? [] : [`at ${file}:${error.line}`]),
    ...(error.finalText ? [`The subagent's last words: ${oneLine(error.finalText, 1000)}`] : []),
  ];
}

function nextSteps({ runId, status, reason, settings, usage, changes, origin }: RunState): string[] {
  const raise = (flag: string, spent: number, cap: number) =>
    spent >= cap ? ` ${flag} ${Math.ceil(Math.max(spent, 1) * 2)}` : "";
  const budget =
    raise("--max-requests", usage.requests, settings.maxRequests) +
    raise("--max-tokens", tokensAgainstBudget(usage), settings.maxTokens) +
    raise("--max-cost", usage.costUsd ?? 0, settings.maxCost);
  const resumable =
    status === "stopped" && reason !== "superseded" && !(origin?.rehearsal && reason === "budget");
  return [
    ...(resumable
      ? [
          `dwf resume ${shortId(runId)}${budget}${reason === "command" ? " --rerun-commands (or --keep-commands)" : ""}`,
        ]
      : []),
    ...(changes.length > 0 && status !== "running"
      ? [`dwf undo ${shortId(runId)} takes the edits back`]
      : []),
  ];
}
