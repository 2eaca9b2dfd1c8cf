import type { StepId, StepInput } from "./events";
import type { RunChange } from "./state/runState";
import type { Usage } from "./usage";
import type { FileChange } from "./world";
import { hasEffect } from "./script";
import type { CarriedWork } from "./worktrees";

export type CommandChoice = "run" | "keep";
export type LeftOverChoice = "keep" | "undo";

/** What the user has decided beforehand, so that an amend need not ask or stop. */
export interface ReuseChoices {
  /** For the script's finished commands that cannot be carried over. */
  all?: CommandChoice;
  /** The same, by `PlannedStep.stepId`. */
  each?: Record<string, CommandChoice>;
  /** What changed while the earlier commands ran was their work, and not the user's. */
  trustEdits?: boolean;
  leftOver?: LeftOverChoice;
}

/**
 * `carried` over from the predecessor; `cached`; a search `merged` from its old matches and today's; or a
 * command's old result `kept` because the user chose so.
 */
export type ReuseKind = "carried" | "cached" | "merged" | "kept";

export type ReuseEvent =
  /** Once, after `run-launched`. */
  | {
      type: "run-inherited";
      /** The blob that holds the predecessor's steps. Journal format 1 has `earlierWork` in its place. */
      history?: string;
      earlierWork?: string;
      spent: Usage;
      changes: RunChange[];
      commands: ReuseChoices;
    }
  /** In the predecessor's journal. */
  | { type: "run-amended"; successor: string }
  /** Of the project's AGENTS.md, as this session's subagents are told it. */
  | { type: "instructions-read"; hash: string }
  /** Before the step's settlement. In format 1 it has no `how`, and a copy of the transcript follows. */
  | {
      type: "node-reused";
      nodeId: StepId;
      how?: ReuseKind;
      /** The earlier step's key. */
      stepId?: string;
      /** For an ask: the blob that holds its transcript, that transcript's digest, and what it once cost. */
      transcript?: string;
      digest?: string;
      saved?: Usage;
      /** For a step in a worktree: what that held after it. */
      worktree?: string;
      work?: CarriedWork;
    }
  /** Edits of an earlier run that this step has carried over, or that the user kept for it. */
  | { type: "changes-adopted"; nodeId: StepId; changeIds: string[] }
  /** The user chose to undo left-over edits before this command started. `restored` are the undo's writes. */
  | { type: "left-overs-undone"; nodeId: StepId; changeIds: string[]; restored: FileChange[] };

/** Why a step is not reused. */
export type Reason =
  | { kind: "fileChanged"; path: string }
  | { kind: "resultChanged"; call: string }
  | { kind: "new" | "fresh" | "askedAgain" | "unreadable" | "workspaceUnknown" | "commitChanged" }
  | { kind: "cutOff" | "failed" | "commandFailed" | "resultKept" | "ranBefore" }
  | { kind: "instructionsChanged" | "personaChanged" | "typeChanged" }
  | { kind: "permissionsChanged" | "projectInstructionsChanged" }
  | { kind: "followsCommand" | "followsRerun" | "followsChange" }
  | { kind: "followsInWorktree" | "sharedWorktree" | "builtInWorktree" };

export type NewPermission = { kind: "edit" } | { kind: "command" | "tool"; name: string };

export interface PlannedStep {
  stepId: string;
  /** `answer` is a person's: a question or a hole. */
  kind: "ask" | "read" | "command" | "answer" | "sleep";
  /** The subagent's name, or the call. */
  label: string;
  /** `continue`: an interrupted ask goes on. `unknown`: it comes after a step that runs again. */
  fate: "reuse" | "continue" | "again" | "unknown";
  /** It is reused from the cache, not from the predecessor. */
  cached?: true;
  reason?: Reason;
  /** A command that runs again only if the user agrees, and whether its old result can be kept instead. */
  needsDecision?: { canKeep: boolean };
  /** What it cost before. */
  usage: Usage;
}

export function kindOf(input: StepInput): PlannedStep["kind"] {
  if (input.kind === "world") return hasEffect(input.call.op) ? "command" : "read";
  if (input.kind === "sleep") return "sleep";
  return input.kind === "ask" ? "ask" : input.kind === "artifact" ? "read" : "answer";
}

/** What a dry run of the script found. */
export interface Plan {
  /** Those that it reached, in order, and then the predecessor's others if it ended early. */
  steps: PlannedStep[];
  /** It reached the script's end, so there are no more steps. */
  isWhole: boolean;
  /** There was no dry run, since the user has neither approved this script before nor asked for one. */
  isSkipped?: true;
}

export interface AmendPlan extends Plan {
  /** Files that changed while a command ran, by its hand or a person's. Absent if it makes no difference. */
  doubtfulEdits?: { paths: string[]; ifTrusted: Plan };
  /** Files with left-over edits that the user must keep or undo before a command starts. */
  leftOver: string[];
  /** The run was already amended, so the predecessor is this one, its newest successor. */
  buildsOn?: string;
  /** The predecessor's script, to show a diff against. */
  oldSource: string;
  /** The script that will run, and the holes in it that hold code from an earlier run. */
  newSource: string;
  filledHoles: string[];
  /** Command lines and permissions that the predecessor was not approved for. */
  newCommands: string[];
  newPermissions: NewPermission[];
  /** Nothing changed and nothing failed, so `amend` will refuse it as `script_unchanged`. */
  unchanged: boolean;
  /** The predecessor is running. If `unchanged` too, a new concurrency or budget should retune it instead. */
  live: boolean;
}
