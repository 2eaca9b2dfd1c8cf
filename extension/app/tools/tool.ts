import type { JsonSchema } from "../../base/schema";
import { Refusal } from "../../protocol/errors";
import { Declined } from "../person";
import type { Project, ScriptFiles } from "../project";
import type { RunRequest } from "../proposals";

/** A run that an agent asks for. The user may still change its args and settings. */
export interface RunOffer extends Pick<RunRequest, "args" | "settings" | "fresh" | "askAgain"> {
  /** Absent for an amend that keeps the run's script. */
  file?: string;
  name?: string;
  /** A run's id. */
  amends?: string;
}

/** What a host gives to the agents' tools. */
export interface ToolHost {
  /** Every open folder. */
  projects(): Promise<(Project & { name: string })[]>;
  /** The one that holds this file, or else the one that the user is working in. Refuses if none is open. */
  projectOf(file?: string): Promise<Project>;
  files: ScriptFiles;
  /** It cannot tell the user when a run ends. */
  isSilent?: true;
  /** Proposes the run to the user and starts it on their yes. Gives the run's id, or rejects with `Declined`. */
  offerRun(project: Project, offer: RunOffer, signal: AbortSignal): Promise<string>;
}

export interface ToolCall {
  host: ToolHost;
  signal: AbortSignal;
  /** The fields that were given as null. They are left out of the input. */
  nulls: string[];
}

export interface AgentTool<Input = never> {
  name: string;
  /** What a person types after `#` in the editor's chat. */
  reference: string;
  /** The name of a codicon. */
  icon: string;
  description: string;
  /** It changes nothing, so an MCP client need not ask before it calls it. */
  onlyReads?: true;
  /** What the model is shown, and what its input is checked against. */
  properties: Record<keyof Input & string, JsonSchema>;
  required?: string[];
  run(input: Input, call: ToolCall): string | Promise<string>;
}

export const defineTool = <Input>(tool: AgentTool<Input>) => tool as unknown as AgentTool;

export const text = (description: string): JsonSchema => ({ type: "string", description });
export const count = (description: string, minimum = 1, maximum?: number): JsonSchema => ({
  type: "integer",
  description,
  minimum,
  ...(maximum && { maximum }),
});

export const RUN_ID = text("The run's id, dwfrun-…");

export function orDeclined(error: unknown): string {
  if (!(error instanceof Declined)) throw error;
  return "The user declined, so nothing was done. Ask what they want changed; do not simply try again.";
}

/** Models fill in fields that they do not mean with empty text, which counts as left out. */
export function requireOneOf(fields: Record<string, unknown>): void {
  if (Object.values(fields).filter(Boolean).length === 1) return;
  throw new Refusal(`Give exactly one of ${Object.keys(fields).join(", ")}.`);
}
