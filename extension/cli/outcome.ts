import path from "node:path";
import { raisedBudget } from "../app/budget";
import { hasFindingAtLeast, type Severity } from "../protocol/findings";
import type { Budget } from "../protocol/settings";
import { addUsage, tokensAgainstBudget } from "../protocol/usage";
import { isPartial } from "../protocol/state/outcome";
import { pathsOf, replacedPaths, type RunState } from "../protocol/state/runState";
import { activeMsAt, summarise } from "../protocol/state/summary";
import { formatDuration, formatUsage, plural, statusWords, waitWords } from "../wording/words";
import { EXIT, labelled, plainLine, paint } from "./terminal";
import { describeResult } from "./result";
import { canResume, latestArtifacts, leftOversToOffer, shortId } from "../protocol/state/selectors";
import { forecastRows } from "../wording/forecast";
import { refusedWords } from "../wording/refusals";
import { firstOf } from "../wording/text";
import { savingWords } from "../wording/reuse";
import { netCommandChanges } from "../protocol/state/commandChanges";
import { uncheckpointedWords, vanishedWords } from "../wording/changes";
import { groupBy } from "../base/groupBy";
import { branchesOf, leftWorktrees, statusOf } from "../protocol/state/worktrees";
import { cutOffMergeWords, leftOutWords, worktreeWords } from "../wording/worktrees";

/** A build or a checkout can change thousands. */
const FILES_LISTED = 20;
const STATUS_COLOUR = { running: "cyan", completed: "green", errored: "red", stopped: "yellow" } as const;

/** A rehearsal's findings are samples, so they fail nothing. */
export function exitCodeOf(state: RunState, failOn?: Severity): number {
  const { status, value, origin } = state;
  if (status !== "completed") return status === "errored" ? EXIT.errored : EXIT.stopped;
  if (!failOn || origin?.rehearsal) return EXIT.ok;
  if (hasFindingAtLeast(value, failOn)) return EXIT.findings;
  return isPartial(state) ? EXIT.errored : EXIT.ok;
}

/** How a run stands, and what can be done about it. */
export function describeOutcome(
  state: RunState,
  folder: string,
  moreRows: [string, string[]][] = [],
  sections: string[] = [],
): string {
  // The error has a row of its own.
  const summary = { ...summarise(state), failure: undefined };
  const { asks, usage, status, name } = summary;
  const facts = [
    formatDuration(activeMsAt(Date.now(), state)),
    ...(asks.total > 0 ? [`${asks.done} of ${plural(asks.total, "ask")}`] : []),
    ...(usage.requests > 0 ? [formatUsage(usage)] : []),
  ];
  const headline = `${paint("bold", plainLine(name))}: ${paint(STATUS_COLOUR[status], statusWords(summary))}`;
  const artifacts = latestArtifacts(state).flatMap(({ artifactId, title, file }) =>
    file ? [`${plainLine(title ?? artifactId)}: ${path.join(folder, file)}`] : [],
  );
  const leftOver = leftOversToOffer(state);
  const duringCommands = netCommandChanges(state);
  const vanished = duringCommands.filter((file) => file.vanished);
  const rows = labelled([
    ...moreRows,
    ["Waiting", summary.providerWait ? [waitWords(summary.providerWait, Date.now())] : []],
    [status === "errored" ? "Error" : "Cause", describeError(state)],
    ...(state.forecast ? forecastRows(state.forecast, state.settings) : []),
    ["Refused", state.refused.map(describeRefusal)],
    ["Artifacts", artifacts],
    ["Changed", pathsOf(state.changes.filter((change) => !change.leftOver))],
    ["By commands", firstOf(pathsOf(duringCommands), FILES_LISTED)],
    ["Worktrees", worktreeLines(state)],
    ["Branches", firstOf(branchesOf(state), FILES_LISTED)],
    ["Warning", status === "running" ? [] : cutOffMergeWords(state).map((line) => plainLine(line, 1000))],
    ["Warning", state.foldersLeftOut.length > 0 ? [leftOutWords(state.foldersLeftOut)] : []],
    ["Warning", state.uncheckpointed ? [uncheckpointedWords()] : []],
    ["Vanished", vanished.length > 0 ? [vanishedWords(vanished)] : []],
    [
      "Left over",
      leftOver.map((path) => `${path} (edited by an earlier run, in a step that this one did not reuse)`),
    ],
    [
      "Replaced",
      replacedPaths(state).map((path) => `${path} (edited again, on top of an earlier run's edit)`),
    ],
    ...lineage(state),
    [
      "Next",
      [
        ...nextSteps(state),
        ...(leftWorktrees(state).length > 0 && status !== "running"
          ? [
              `dwf show ${shortId(state.runId)} --worktree NAME prints a worktree's diff`,
              `dwf merge ${shortId(state.runId)} NAME merges it, and dwf discard drops it`,
            ]
          : []),
        ...(duringCommands.length > 0 && status !== "running"
          ? [`dwf undo ${shortId(state.runId)} --commands restores what changed while its commands ran`]
          : []),
        ...(leftOver.length > 0
          ? [`dwf undo ${shortId(state.runId)} --left-over takes back only what is left over`]
          : []),
      ],
    ],
  ]);
  const body = [...sections, describeResult(state.value)].filter(Boolean);
  const result = body.map((part) => `\n${part}`).join("\n");
  return [`${headline} ${paint("dim", `(${facts.join(", ")})`)}`, rows, result].filter(Boolean).join("\n");
}

/** A count of the run's worktrees, and then each one that holds unmerged work. */
function worktreeLines(state: RunState): string[] {
  const tally = [...groupBy(Object.values(state.worktrees), statusOf)].map(
    ([status, trees]) => `${trees.length} ${worktreeWords(status)}`,
  );
  const left = leftWorktrees(state)
    .slice(0, FILES_LISTED)
    .map(
      (tree) =>
        `${plainLine(tree.name)} (${worktreeWords(statusOf(tree))}): ${plainLine(pathsOf(tree.changes).join(", "), 120)}`,
    );
  return tally.length > 0 ? [tally.join(", "), ...left] : [];
}

function describeRefusal(refused: RunState["refused"][number]): string {
  const { action, covers } = refused;
  const advice = action === "command" && covers ? ` (--allow-command "${covers}" allows it)` : "";
  return plainLine(refusedWords(refused) + advice, 400);
}

function lineage(state: RunState): [string, string[]][] {
  const { origin, inherited, successor, usage } = state;
  const reused = savingWords(state);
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
    ...(error.finalText ? [`The subagent's last words: ${plainLine(error.finalText, 1000)}`] : []),
  ];
}

function nextSteps(state: RunState): string[] {
  const { runId, status, reason, settings, usage, changes } = state;
  const doubled = raisedBudget(state, 2);
  const raise = (flag: string, limit: keyof Budget, spent: number) =>
    spent >= settings[limit] ? ` ${flag} ${Number(doubled[limit].toFixed(2))}` : "";
  const budget =
    raise("--max-requests", "maxRequests", usage.requests) +
    raise("--max-tokens", "maxTokens", tokensAgainstBudget(usage)) +
    raise("--max-cost", "maxCost", usage.costUsd ?? 0);
  const advice =
    reason === "command"
      ? state.error?.code === "LeftOverUndecided"
        ? " --left-over undo (or keep)"
        : " --rerun-commands (or --keep-commands)"
      : reason === "superseded"
        ? ", if the amend that stopped it fails to start"
        : reason === "unattended"
          ? ", without --unattended"
          : "";
  return [
    ...(canResume(summarise(state)) ? [`dwf resume ${shortId(runId)}${budget}${advice}`] : []),
    ...(changes.length > 0 && status !== "running"
      ? [`dwf undo ${shortId(runId)} takes the edits back`]
      : []),
  ];
}
