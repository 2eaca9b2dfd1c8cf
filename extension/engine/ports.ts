import type { AgentPort, AskResult } from "../protocol/ask";
import type { ArtifactVersion, EngineEvent, NodeId } from "../protocol/events";
import type { Json } from "../protocol/json";
import type { Delivery, ScriptMessage, ScriptStart } from "../protocol/wire";
import type { Observation, WorldCall } from "../protocol/world";

export interface ScriptListener {
  receive(message: ScriptMessage): void;
  crashed(cause: string): void;
}

/** The sandbox. The script sees deliveries one at a time, in the order given. */
export interface ScriptPort {
  start(start: ScriptStart, listener: ScriptListener): void;
  deliver(deliveries: Delivery[]): void;
  close(): void;
}

export interface JournalPort {
  /** If the record cannot be written, the engine is stopped before this returns. */
  record(event: EngineEvent): void;
  sync(): Promise<void>;
}

export interface WorldPort {
  perform(call: WorldCall, signal: AbortSignal): Promise<{ value: Json; saw: Observation[] }>;
}

export type ArtifactSource = { kind: "file"; path: string } | { kind: "markdown"; content: string };

export interface ArtifactPort {
  /** `name` is unique in the run and safe in a file name. */
  store(
    name: string,
    source: ArtifactSource,
  ): Promise<Pick<ArtifactVersion, "file" | "contentType" | "bytes">>;
}

export interface ScriptQuestion {
  nodeId: NodeId;
  question: string;
  context?: string;
  suggestions?: string[];
}

export interface CrewPort extends AgentPort {
  askUser(question: ScriptQuestion, signal: AbortSignal): Promise<AskResult>;
}

export interface EnginePorts {
  journal: JournalPort;
  crew: CrewPort;
  world: WorldPort;
  artifacts: ArtifactPort;
}
