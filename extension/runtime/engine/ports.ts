import type { AgentPort, AskResult } from "../../protocol/ask";
import type { ArtifactVersion, EngineEvent, StepId, Outcome } from "../../protocol/events";
import type { Delivery, ScriptMessage, ScriptStart } from "../../protocol/wire";
import type { Observation, WorldCall } from "../../protocol/world";
import type { Step } from "./scriptReader";

export interface ScriptListener {
  receive(message: ScriptMessage): void;
  crashed(cause: string): void;
}

/** The sandbox. The script sees deliveries one at a time, in the order given. */
export interface ScriptPort {
  /** `recorded` goes ahead of the calls that it answers, so that replay costs no round trips. */
  start(start: ScriptStart, recorded: Delivery[], listener: ScriptListener): void;
  deliver(delivery: Delivery): void;
  close(): void;
}

export interface JournalPort {
  /** If the record cannot be written, the engine is stopped before this returns. */
  record(event: EngineEvent): void;
  sync(): Promise<void>;
}

export interface WorldPort {
  perform(
    call: WorldCall,
    signal: AbortSignal,
    nodeId: StepId,
  ): Promise<{ outcome: Outcome; saw: Observation[] }>;
}

export type ArtifactSource = { kind: "file"; path: string } | { kind: "markdown"; content: string };

export interface ArtifactPort {
  /** `name` is unique in the run and safe in a file name. */
  store(
    name: string,
    source: ArtifactSource,
  ): Promise<Pick<ArtifactVersion, "file" | "sourcePath" | "contentType" | "bytes" | "hash">>;
}

export interface ScriptQuestion {
  nodeId: StepId;
  question: string;
  context?: string;
  suggestions?: string[];
  /** `model`: the answer must be an available model's id. `stop`: the answer is a resume. */
  pick?: "model" | "stop";
  /** Tells apart several questions about one step. */
  ordinal?: number;
}

export interface AgentPoolPort extends AgentPort {
  askUser(question: ScriptQuestion, signal: AbortSignal): Promise<AskResult>;
}

/** Resolves `ms` after the step first began, which may have been in an earlier session. */
export type SleepPort = (ms: number, signal: AbortSignal, nodeId: StepId) => Promise<void>;

export interface EnginePorts {
  journal: JournalPort;
  agents: AgentPoolPort;
  world: WorldPort;
  artifacts: ArtifactPort;
  sleep: SleepPort;
  /** Whether a person is there to decide on a repeated command. */
  canPrompt?: boolean;
  /** Nobody will fill a hole. */
  unattended?: boolean;
}

/** What the engine lets reuse do with the steps that it offers. */
export interface ReuseControls {
  runLive(step: Step): void;
  settle(step: Step, outcome: Outcome, saw?: Observation[]): void;
  isOpen(nodeId: StepId): boolean;
  dispatch(): void;
  fail(error: unknown): void;
}

/** Resolves to the answer, or to a halt. */
export type AskPerson = (question: Omit<ScriptQuestion, "nodeId">) => Promise<string | AskResult>;

export interface ReusePort {
  /** No more can be reused until a live step has settled. */
  readonly drained: boolean;
  setScriptIdle(idle: boolean): void;
  /** A step whose result is in this run's own journal. */
  replayed(step: Step): void;
  /** Any other step, to be settled or run live. */
  offer(step: Step): void;
  stepEnded(step: Step, outcome: Outcome): void;
  /** A live step is no longer at work, with a result or without. */
  stepLeft(nodeId: StepId): void;
  /** Undefined if the command may start. `askPerson` is absent if nobody is there. */
  beforeCommand(step: Step, askPerson: AskPerson | undefined): Promise<AskResult | undefined>;
}
