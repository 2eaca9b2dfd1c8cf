import type { NodeId } from "./events";
import type { RunChange, Usage } from "./runState";

export type CommandChoice = "run" | "keep";

/** The user's word on finished commands that cannot be reused. Where there is none, the run asks or stops. */
export interface CommandChoices {
  all?: CommandChoice;
  /** By `PlannedStep.stepId`. */
  each?: Record<string, CommandChoice>;
}

export type ReuseEvent =
  /** Once, after `run-launched`. `legacy` is the blob that holds the predecessors' reusable steps. */
  | { type: "run-inherited"; legacy: string; spent: Usage; changes: RunChange[]; commands: CommandChoices }
  /** In the predecessor's journal. */
  | { type: "run-amended"; successor: string }
  /** Of the project's AGENTS.md, as this sitting's subagents are told it. */
  | { type: "instructions-read"; hash: string }
  /**
   * The step stands for an earlier one, whose transcript and result are copied after this. `ticks` say
   * where each of that step's moments fell among this run's events.
   */
  | { type: "node-reused"; nodeId: NodeId; stepId: string; ticks: number[]; saved?: Usage }
  /** Edits of an earlier run that this step has reused, or has worked on top of. */
  | { type: "changes-adopted"; nodeId: NodeId; changeIds: string[] };

export interface PlannedStep {
  stepId: string;
  kind: "ask" | "read" | "command";
  /** The subagent's name, or the call. */
  label: string;
  /** `continue`: an interrupted ask goes on. `unknown`: it depends on a step that runs again. */
  fate: "reuse" | "continue" | "again" | "unknown";
  /** Such as "src/a.ts changed". */
  reason?: string;
  /** What it cost before. */
  usage: Usage;
}

export interface AmendPlan {
  /** The predecessor's steps, in the order in which they settled. */
  steps: PlannedStep[];
  /** The predecessor's script, to show a diff against. */
  oldSource: string;
  /** Command lines and permissions that the predecessor was not approved for. */
  newCommands: string[];
  newPermissions: string[];
  /** Nothing changed and nothing failed, so `amend` will refuse it as `script_unchanged`. */
  unchanged: boolean;
  /** The predecessor is running. If `unchanged` too, a new concurrency or budget should retune it instead. */
  live: boolean;
}
