import { t } from "@vscode/l10n";
import type { StepInput } from "../protocol/events";
import type { NewPermission, PlannedStep, Reason } from "../protocol/reuse";
import type { RunState, StepState } from "../protocol/state/runState";
import { describeCall, formatUsage, plural, sleepWords } from "./words";

export const UNCHANGED_REFUSAL =
  "Nothing has changed and nothing failed (script_unchanged). To pay for new answers, ask one ask again, or start a fresh run.";

const REASONS: Record<Exclude<Reason["kind"], "fileChanged" | "resultChanged">, () => string> = {
  new: () => t("it is new"),
  fresh: () => t("the cache is not used"),
  askedAgain: () => t("you asked for it again"),
  unreadable: () => t("what it saw can no longer be read"),
  workspaceUnknown: () => t("no checkpoint shows the workspace as it saw it"),
  commitChanged: () => t("a commit, a ref or the index changed"),
  cutOff: () => t("it was cut off"),
  failed: () => t("it failed"),
  commandFailed: () => t("a command failed, and no edit followed"),
  resultKept: () => t("its last result was an old one that you kept"),
  ranBefore: () => t("an earlier run ran it, or one like it"),
  typeChanged: () => t("its result type changed"),
  instructionsChanged: () => t("instructions changed"),
  personaChanged: () => t("persona changed"),
  permissionsChanged: () => t("permissions changed"),
  projectInstructionsChanged: () => t("AGENTS.md changed"),
  followsCommand: () => t("a command before it is new or runs again"),
  followsRerun: () => t("an earlier ask of this subagent has changed or runs again"),
  followsInWorktree: () => t("something before it in its worktree has changed or runs again"),
  sharedWorktree: () => t("another step was changing its worktree at the same time"),
  builtInWorktree: () => t("its worktree held a build or commits, which an amend does not keep"),
  followsChange: () => t("something before it has changed"),
};

export function reasonWords(reason: Reason): string {
  if (reason.kind === "fileChanged") return t("{0} changed", reason.path);
  if (reason.kind === "resultChanged") return t("the result of {0} changed", reason.call);
  return REASONS[reason.kind]();
}

const LABEL_LENGTH = 200;

/** What a plan calls a step. */
export function labelOf(input: StepInput, subagents: RunState["subagents"] = {}): string {
  switch (input.kind) {
    case "ask":
      return subagents[input.actorId]?.name ?? (input.instructions.slice(0, LABEL_LENGTH) || t("Subagent"));
    case "world":
      return describeCall(input.call);
    case "question":
      return input.question.slice(0, LABEL_LENGTH);
    case "sleep":
      return sleepWords(input.ms);
    case "hole":
      return input.name;
    case "artifact":
      return input.artifactId;
  }
}

/** Such as "2 asks" and "1 command". */
export function stepCounts(steps: PlannedStep[]): string[] {
  return (["ask", "read", "command", "answer", "sleep"] as const).flatMap((kind) => {
    const count = steps.filter((step) => step.kind === kind).length;
    return count > 0 ? plural(count, kind) : [];
  });
}

/** Where a step's result came from, and what that saved. */
export function reuseWords({ reused, saved }: StepState): string | undefined {
  if (!reused) return undefined;
  const source =
    reused === "cached"
      ? t("reused from the cache")
      : reused === "kept"
        ? t("old result kept")
        : t("reused from the earlier run");
  return saved?.requests ? t("{0}, saving {1}", source, formatUsage(saved)) : source;
}

/** Such as "39 asks, saving 78 requests, 310,000 tokens". */
export function savingWords({ reused }: Pick<RunState, "reused">): string | undefined {
  return reused.asks > 0
    ? t("{0}, saving {1}", plural(reused.asks, "ask"), formatUsage(reused.saved))
    : undefined;
}

export function permissionWords(permission: NewPermission): string {
  switch (permission.kind) {
    case "edit":
      return t("Subagents may edit files");
    case "command":
      return t("Subagents may run {0}", permission.name);
    case "tool":
      return t("Subagents may use the tool {0}", permission.name);
  }
}
