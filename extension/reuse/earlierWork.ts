import type { TranscriptEntry } from "../protocol/agentEvents";
import type { Subagent, StepInput, Outcome } from "../protocol/events";
import { canonicalJson } from "../base/json";
import type { Usage } from "../protocol/usage";
import type { JsonSchema } from "../base/schema";
import type { Permissions } from "../protocol/settings";
import type { FileChange, Observation, WorldCall } from "../protocol/world";

/** A point at which a step saw the workspace, wrote to it, or both, in that order. */
export interface Moment {
  /** Its place among the run's other moments. */
  tick: number;
  /** The place in the lineage of the run in which it happened live. */
  run: number;
  saw?: Observation[];
  /** The ids of other steps' writes that may have landed before it looked, or after. */
  racing?: string[];
  changeId?: string;
}

export type Write = FileChange & { changeId: string };

/** A file that changed while a command ran. No content is stored, and an absent hash means "as in the index". */
export interface CommandEdit
  extends Pick<Write, "changeId" | "path">, Partial<Pick<Write, "before" | "after">> {
  /** Of the snapshots that showed it. */
  base?: string;
  /** The hash of the command's text, if that names the file and seems to have created it. */
  madeBy?: string;
  /** The user has said that the command made it. */
  trusted?: true;
}

interface Recorded {
  /** Kept when the step is reused, so it is the same along a chain of amends. */
  stepId: string;
  siteId: string;
  startTick: number;
  /** The last is its settlement, or the point at which it was interrupted. */
  moments: Moment[];
  /** Older runs' writes that it took over, by doing their step's work again on top of them. */
  builtOn: string[];
  /** Absent if it was interrupted. */
  outcome?: Outcome;
  usage: Usage;
  /** From a run before the predecessor, which never reached it. */
  unreached?: boolean;
}

/** What a run tells all its subagents. */
export interface AskContext {
  permissions: string;
  /** The hash of AGENTS.md. */
  projectInstructions?: string;
}

/** What an ask's answer depends on, beside the workspace. */
interface AskIdentity extends AskContext {
  name?: string;
  system?: string;
  /** The rest of the persona, as JSON. */
  limits?: string;
  instructions: string;
  /** The `stepId` of the subagent's previous ask. */
  after?: string;
}

export interface EarlierAsk extends Recorded, AskIdentity {
  kind: "ask";
  /** The instructions as the script wrote them. */
  siteText: string;
  schema?: JsonSchema;
  transcript: TranscriptEntry[];
}

/** A read, a command or a question to the user. */
export interface EarlierCall extends Recorded {
  kind: "call";
  input: Extract<StepInput, { kind: "world" | "question" }>;
}

export type EarlierStep = EarlierAsk | EarlierCall;

/** All that a successor needs of earlier runs, so that they can be deleted. */
export interface EarlierWork {
  /** Newer runs' steps first. Within a run, equal calls are in the order in which they were made. */
  steps: EarlierStep[];
  /** Snapshots leave these out, or should have. */
  scriptPaths: string[];
  /** The lineage, oldest first. */
  runIds: string[];
  commandEdits: CommandEdit[];
}

/** The model plays no part: an answer stays good when another model takes over. */
export function subagentIdentity({
  name,
  persona,
}: Subagent): Pick<AskIdentity, "name" | "system" | "limits"> {
  const { system, model, ...rest } = persona;
  const limits = canonicalJson(rest);
  return { name, system, limits: limits === "{}" ? undefined : limits };
}

export function askKey(ask: AskIdentity): string {
  const { name, system, limits, permissions, projectInstructions, after, instructions } = ask;
  return JSON.stringify([name, system, limits, permissions, projectInstructions, after, instructions]);
}

export function callKey(input: EarlierCall["input"]): string {
  if (input.kind !== "world") return canonicalJson(input);
  const { op, args } = input.call;
  // With another timeout it is still the same command, which must not be repeated unasked.
  return canonicalJson(op === "run" ? [op, args[0] ?? null, args[1] ?? []] : input.call);
}

export function permissionsKey({ readOnly, allowedCommands, externalTools }: Permissions): string {
  return JSON.stringify([readOnly, allowedCommands.toSorted(), externalTools.toSorted()]);
}

export function commandOf(step: EarlierStep): WorldCall | undefined {
  return step.kind === "call" && step.input.kind === "world" && step.input.call.op === "run"
    ? step.input.call
    : undefined;
}

export function changeIdsOf(step: EarlierStep): string[] {
  return step.builtOn.concat(step.moments.flatMap((moment) => moment.changeId ?? []));
}
