import type { StepId, RunEvent } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import { formatDuration, formatUsage } from "../wording/words";
import { askerOf, stepTitle } from "../wording/runs";
import { shortId } from "../protocol/state/selectors";
import { hasKeyboard, plainLine, paint, plain } from "./terminal";
import { reuseWords } from "../wording/reuse";
import { vanishedDuring } from "../protocol/state/commandChanges";
import { suppliedResult } from "../protocol/world";
import { conflictsOf } from "../protocol/worktrees";
import { vanishedWords } from "../wording/changes";

const heading = (phase: string) => paint("bold", `▸ ${plainLine(phase)}`);

/** Gives the lines of one run's events. Phases may overlap, so a step gets its heading again if another came between. */
export function eventLines(): (event: RunEvent, state: RunState) => string | undefined {
  let above: string | undefined;
  return (event, state) => {
    if (event.type === "phase-entered")
      return event.name === above ? undefined : heading((above = event.name));
    const line = lineFor(event, state);
    const step = line && "nodeId" in event ? state.steps[event.nodeId] : undefined;
    if (!step || step.phase === above) return line;
    above = step.phase;
    return `${heading(above ?? "Before the first phase")} ${paint("dim", "(continued)")}\n${line}`;
  };
}

/** The line that an event leaves in the scrollback, if it deserves one. */
function lineFor(event: RunEvent, state: RunState): string | undefined {
  switch (event.type) {
    case "run-started":
      return paint("dim", `${state.origin?.rehearsal ? "Rehearsal" : "Run"} ${event.runId}`);
    case "log":
      return `  ${plain(event.message).replaceAll("\n", "\n  ")}`;
    case "node-settled":
      return settledLine(event.nodeId, state);
    case "artifact-published":
      return (
        event.file &&
        `  ${paint("cyan", "◆")} ${plainLine(event.title ?? event.artifactId)}, version ${event.version}`
      );
    case "escalation-raised": {
      const lines = [
        `${paint("yellow", "?")} ${plain(askerOf(state, event.nodeId))} asks: ${plain(event.question)}`,
        ...(event.context ? [paint("dim", plain(event.context))] : []),
        ...(event.suggestions ?? []).map(
          (suggestion, index) => `[${index + 1}] ${plainLine(suggestion, 200)}`,
        ),
        ...(hasKeyboard() ? [] : [`Answer with: dwf answer ${event.questionId} TEXT`]),
      ];
      return `  ${lines.join("\n").replaceAll("\n", "\n    ")}`;
    }
    case "hole-reached":
      return (
        `  ${paint("yellow", "?")} The hole "${plainLine(event.name)}" is open. ${plainLine(event.prompt ?? "", 400)}\n` +
        `    Fill it with: dwf fill ${shortId(state.runId)} "${event.holeId}" FILE`
      );
    case "command-ended": {
      const vanished = vanishedDuring(event, state);
      return vanished.length > 0 ? paint("yellow", `  ! ${plain(vanishedWords(vanished))}`) : undefined;
    }
    case "run-stalled":
      return paint("yellow", `  Nothing has progressed for ${formatDuration(event.silentMs)}.`);
    default:
      return undefined;
  }
}

function settledLine(nodeId: StepId, state: RunState): string | undefined {
  const { outcome, input, usage, repairs } = state.steps[nodeId] ?? {};
  if (!outcome || !usage || input?.kind === "question") return undefined;
  const name = plainLine(stepTitle(state.steps[nodeId]!, state));
  if (!outcome.ok) return `  ${paint("red", "✗")} ${name}: ${plainLine(outcome.error.message, 200)}`;
  if (input?.kind === "sleep" || (input?.kind === "world" && input.call.op !== "run")) {
    const conflicts = conflictsOf(outcome);
    const note = conflicts
      ? `conflicts in ${plainLine(conflicts.join(", "), 200)}`
      : state.origin?.rehearsal
        ? "skipped"
        : reuseWords(state.steps[nodeId]!);
    return `  ${conflicts ? paint("yellow", "!") : paint("green", "✓")} ${name}${note ? paint("dim", ` (${note})`) : ""}`;
  }
  const exitCode = input?.kind === "world" ? (outcome.value as { exitCode: number }).exitCode : undefined;
  const isSupplied = input?.kind === "world" && suppliedResult(input.call);
  const ran = state.origin?.rehearsal
    ? isSupplied
      ? "skipped; the script supplies its result"
      : "skipped"
    : `exit code ${exitCode}`;
  const answered = state.origin?.rehearsal ? "sample" : formatUsage(usage) + (repairs ? ", repaired" : "");
  const reused = usage.requests === 0 ? reuseWords(state.steps[nodeId]!) : undefined;
  const detail = reused ?? (exitCode === undefined ? answered : ran);
  return `  ${exitCode ? paint("yellow", "!") : paint("green", "✓")} ${name} ${paint("dim", `(${detail})`)}`;
}
