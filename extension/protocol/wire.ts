import type { ErrorData } from "./errors";
import type { StepId, Outcome, Persona, TokenBudget } from "./events";
import type { Json, JsonObject } from "../base/json";
import type { RunnableScript, SiteId } from "./script";

/** The first line that the child reads. Every later one is a `Delivery`. */
export interface ScriptStart {
  code: string;
  sourceLines: number[];
  calledLines?: RunnableScript["calledLines"];
  budget?: TokenBudget;
  args: JsonObject;
  run: { id: string; resumedFrom?: string };
  /** Holes that were reached while open. Their bodies wait for their place in the settlement order. */
  parkedHoles: StepId[];
  /** Say whenever the script has done all it can with the results that it has. */
  reportIdle?: boolean;
}

export interface Delivery {
  nodeId: StepId;
  outcome: Outcome;
  budget?: TokenBudget;
}

/** What the sandbox notes about an ask. It is no part of the call, so a replay does not compare it. */
export interface AskHints {
  /** The values of `${…}` in its instructions that may be paths. */
  mentions?: string[];
  /** How many asks, one after another, led to it. */
  depth?: number;
}

/** Where a call is made, if not in the script's one phase and one set of names. */
export interface CallScope {
  phase?: string;
  /** A subagent's name need only differ from the others that have this. */
  nameScope?: string;
}

/** A call at a site. Both ends count each site's calls, so both know the step's id. */
export interface SiteCall extends AskHints, CallScope {
  type: "call";
  siteId: SiteId;
  args: Json[];
}

export type ScriptMessage =
  | SiteCall
  | { type: "log"; message: string }
  | { type: "phase"; name: string }
  | { type: "idle"; delivered: number }
  | { type: "returned"; value?: Json }
  | { type: "failed"; error: ErrorData };

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

/** What a file in `.claude/agents` makes of a subagent. */
export interface AgentType extends Omit<Persona, "worktree" | "onBranch"> {
  effort?: string;
  isolation?: string;
}

/** What the compiler found out for a script in Claude Code's dialect, and wrote into its code. */
export interface ClaudeSetup {
  models: string[];
  agentTypes: Record<string, AgentType>;
}
