import type { AgentEvent } from "./agentEvents";
import type { UndoEvent } from "./checkpoints";
import type { ErrorData } from "./errors";
import type { Json, JsonObject } from "../base/json";
import type { JsonSchema } from "../base/schema";
import type { Rehearsed } from "./forecast";
import type { ReuseEvent } from "./reuse";
import type { ArtifactKind, RunnableScript, SiteId } from "./script";
import type { RunSettings } from "./settings";
import type { Observation, WorldCall } from "./world";
import type { WorktreeEvent } from "./worktrees";

/** One execution of a site: `ask#3@2` is the second of `ask#3`. Actors are named the same way. */
export type StepId = string;

export function siteOf(nodeId: StepId): SiteId {
  return nodeId.slice(0, nodeId.lastIndexOf("@"));
}

/** The schema that a step's result must fit, if any. */
export function schemaOf(
  { schemas }: RunnableScript,
  nodeId: StepId,
  input: StepInput,
): JsonSchema | undefined {
  return (input.kind === "ask" && input.schema) || schemas[siteOf(nodeId)];
}

export interface Persona {
  system?: string;
  model?: string;
  /** It cannot edit files, whatever the run may do. */
  readOnly?: true;
  /** The most rounds of tool calls in one ask. */
  maxRounds?: number;
  /** The name of the worktree that it works in. */
  worktree?: string;
  /** That worktree is its alone. It starts at HEAD on a new branch, which the user's repository then gets. */
  onBranch?: true;
  /** Of the tools that the run allows, it has only these, and none of those. */
  onlyTools?: string[];
  withoutTools?: string[];
}

export interface Subagent {
  actorId: StepId;
  name?: string;
  /** Others in the run may have its name. */
  sharesName?: true;
  persona: Persona;
}

/** `value` is absent for `undefined`. */
export type Outcome = { ok: true; value?: Json } | { ok: false; error: ErrorData };

/**
 * `command`: an amended run needs the user's decision before it starts a command. `unattended`: the script came to a
 * question or a hole, and nobody was there.
 */
export type StopReason =
  | "user"
  | "model"
  | "provider"
  | "budget"
  | "interrupted"
  | "superseded"
  | "command"
  | "timeout"
  | "unattended";

export type Settlement =
  | { status: "completed"; value?: Json }
  | { status: "errored"; error: ErrorData }
  | { status: "stopped"; reason: StopReason; error?: ErrorData };

export interface RunOrigin {
  name: string;
  workspace: string;
  /** Where the script was when it was approved. */
  scriptPath?: string;
  scriptHash: string;
  script: RunnableScript;
  args: JsonObject;
  rehearsal: boolean;
  /** It takes nothing from the cache. */
  fresh?: boolean;
  /** The run that this one amends. */
  resumedFrom?: string;
}

export interface AskOptions {
  files?: string[];
  timeoutMs?: number;
  /** In place of its site's. */
  schema?: JsonSchema;
}

/** In output tokens. `total` is null if the user has set no limit. */
export interface TokenBudget {
  total: number | null;
  spent: number;
}

export type StepInput =
  | ({ kind: "ask"; actorId: StepId; instructions: string } & AskOptions)
  | { kind: "world"; call: WorldCall }
  | { kind: "artifact"; artifactId: string }
  | { kind: "question"; question: string; context?: string; suggestions?: string[]; pick?: "model" | "stop" }
  | { kind: "sleep"; ms: number }
  | { kind: "hole"; name: string; prompt?: string };

export interface OpenHole {
  nodeId: StepId;
  holeId: SiteId;
  name: string;
  prompt?: string;
}

export interface ArtifactOptions {
  title?: string;
  description?: string;
  primary?: boolean;
}

export interface ArtifactVersion extends ArtifactOptions {
  artifactId: string;
  kind: ArtifactKind;
  version: number;
  /** For a file or Markdown: its stored copy, relative to the run's folder. */
  file?: string;
  /** For a file: the path that the script gave. */
  sourcePath?: string;
  contentType?: string;
  bytes?: number;
  /** For a file or Markdown: the SHA-256 of its bytes. */
  hash?: string;
  /** For a dashboard: the spec as declared. */
  spec?: JsonObject;
}

export type EngineEvent =
  /** Opens each session: the first, and every resume. */
  | { type: "run-started"; runId: string; settings: RunSettings }
  /** Once, after the first `run-started`. */
  | ({ type: "run-launched" } & RunOrigin)
  | { type: "run-caps-changed"; settings: RunSettings }
  | ({ type: "run-settled"; runId: string } & Settlement & Partial<Rehearsed>)
  | ({ type: "actor-created" } & Subagent)
  | { type: "phase-entered"; name: string }
  | { type: "log"; message: string }
  | { type: "report"; nodeId: StepId; item: Json; artifactId?: string }
  /** Asks, commands, questions and holes. Reads and artifacts record only their settlement. */
  | { type: "node-queued"; nodeId: StepId; inputHash: string; phase?: string; input: StepInput }
  | { type: "node-dispatched"; nodeId: StepId }
  | {
      type: "node-settled";
      nodeId: StepId;
      outcome: Outcome;
      /** These three are present when there was no `node-queued`. */
      inputHash?: string;
      phase?: string;
      input?: StepInput;
      saw?: Observation[];
      /** What a script that reads its budget sees from this result on. */
      budget?: TokenBudget;
    }
  | ({ type: "artifact-published"; nodeId: StepId } & ArtifactVersion)
  | ({ type: "hole-reached" } & OpenHole)
  /** A code fill: the run goes on with this script. A value fill is only a `node-settled`. */
  | { type: "hole-filled"; holeId: SiteId; script: RunnableScript; scriptHash: string }
  | UndoEvent
  | WorktreeEvent;

export type EventBody = EngineEvent | AgentEvent | ReuseEvent;

/** `seq` counts from 1 with no gaps; `at` is in epoch milliseconds. */
export type RunEvent = EventBody & { seq: number; at: number };

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
