import type { StepId } from "./events";
import type { Usage } from "./usage";
import type { RunChange } from "./state/runState";

export type CommandChoice = "run" | "keep";

/** The user's word on finished commands that cannot be reused. Where there is none, the run asks or stops. */
export interface CommandChoices {
  all?: CommandChoice;
  /** By `PlannedStep.stepId`. */
  each?: Record<string, CommandChoice>;
  /** What changed while the earlier commands ran was their work, and not the user's. */
  trustEdits?: boolean;
}

export type ReuseEvent =
  /** Once, after `run-launched`. `earlierWork` names the blob that holds the predecessors' reusable steps. */
  | {
      type: "run-inherited";
      earlierWork: string;
      spent: Usage;
      changes: RunChange[];
      commands: CommandChoices;
    }
  /** In the predecessor's journal. */
  | { type: "run-amended"; successor: string }
  /** Of the project's AGENTS.md, as this session's subagents are told it. */
  | { type: "instructions-read"; hash: string }
  /**
   * The step stands for an earlier one, whose transcript and result are copied after this. `ticks` say
   * where each of that step's moments fell among this run's events.
   */
  | { type: "node-reused"; nodeId: StepId; stepId: string; ticks: number[]; saved?: Usage }
  /** Edits of an earlier run that this step has reused, or has worked on top of. */
  | { type: "changes-adopted"; nodeId: StepId; changeIds: string[] };

/** Why a step is not reused, or may not be. */
export type Reason =
  | { kind: "fileChanged" | "editMissing"; path: string }
  | { kind: "resultChanged"; call: string }
  | { kind: "editsUndone" | "unreadable" | "workspaceUnknown" | "commitChanged" }
  | { kind: "cutOff" | "failed" | "unnamed" | "typeChanged" | "optionsChanged" }
  | { kind: "instructionsChanged" | "nameChanged" | "personaChanged" | "permissionsChanged" | "argsChanged" }
  | { kind: "followsCommand" | "followsRerun" | "drawsOnRerun" | "sawEditsOfRerun" };

export type NewPermission = { kind: "edit" } | { kind: "command" | "tool"; name: string };

export interface PlannedStep {
  stepId: string;
  kind: "ask" | "read" | "command";
  /** The subagent's name, or the call. */
  label: string;
  /** `continue`: an interrupted ask goes on. `unknown`: it depends on a step that runs again. */
  fate: "reuse" | "continue" | "again" | "unknown";
  reason?: Reason;
  /** What it cost before. */
  usage: Usage;
}

export interface AmendPlan {
  /** The predecessor's steps, in the order in which they settled. */
  steps: PlannedStep[];
  /** Files that changed while a command ran, by its hand or a person's. Absent if it makes no difference. */
  doubtfulEdits?: { paths: string[]; stepsIfTrusted: PlannedStep[] };
  /** The run was already amended, so the predecessor is this one, its newest successor. */
  buildsOn?: string;
  /** The predecessor's script, to show a diff against. */
  oldSource: string;
  /** Command lines and permissions that the predecessor was not approved for. */
  newCommands: string[];
  newPermissions: NewPermission[];
  /** Nothing changed and nothing failed, so `amend` will refuse it as `script_unchanged`. */
  unchanged: boolean;
  /** The predecessor is running. If `unchanged` too, a new concurrency or budget should retune it instead. */
  live: boolean;
}
