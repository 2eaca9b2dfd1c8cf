// What a run and its steps are called.
import { t } from "@vscode/l10n";
import type { PermissionRequest } from "../protocol/agentEvents";
import type { StepId } from "../protocol/events";
import type { RunState, StepState } from "../protocol/state/runState";
import { hasEnded } from "../protocol/state/selectors";
import type { RunSummary } from "../protocol/state/summary";
import { oneLine } from "./text";
import { describeCall, sleepWords, statusWords } from "./words";

export function runTitle({ name, rehearsal }: Pick<RunSummary, "name" | "rehearsal">): string {
  return rehearsal ? t("Rehearsal of {0}", oneLine(name, 80)) : oneLine(name, 80);
}

/** An ask is known by its subagent's name, or by its instructions if there is no name. */
export function stepTitle({ input, nodeId }: StepState, { subagents }: RunState): string {
  switch (input.kind) {
    case "ask":
      return oneLine(subagents[input.actorId]?.name || input.instructions, 80) || nodeId;
    case "world":
      return describeCall(input.call);
    case "question":
      return oneLine(input.question);
    case "sleep":
      return sleepWords(input.ms);
    case "hole":
      return oneLine(input.name);
    case "artifact":
      return input.artifactId;
  }
}

/** Who put a question or asked for a permission in this step. */
export function askerOf({ steps, subagents }: RunState, nodeId: StepId): string {
  const input = steps[nodeId]?.input;
  if (input?.kind !== "ask") return t("The script");
  return oneLine(subagents[input.actorId]?.name || t("A subagent"), 60);
}

/** For a run that `canResume` rules out. */
export function whyNoResume(run: RunSummary): string {
  if (run.successor) return t("{0} was superseded. Resume the run that amends it.", runTitle(run));
  const facts = t("There is nothing to resume. {0}: {1}.", oneLine(run.name, 80), statusWords(run));
  return hasEnded(run) && !run.rehearsal ? t("{0} Amend it to reuse its work.", facts) : facts;
}

/** Follows the name of whoever asks. */
export function wantWords({ action }: PermissionRequest): string {
  return {
    command: t("wants to run a command"),
    outsideWorkspace: t("wants a path outside the workspace"),
    secret: t("wants a file that may hold secrets"),
    protectedWrite: t("wants to write a protected file"),
  }[action];
}

export function changeWord(how: "added" | "removed" | "modified"): string {
  return { added: t("added"), removed: t("removed"), modified: t("modified") }[how];
}
