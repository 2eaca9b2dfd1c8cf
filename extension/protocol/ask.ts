import type { ErrorCode } from "./errors";
import type { AskOptions, Subagent, StepId, Outcome } from "./events";
import type { JsonSchema } from "../base/schema";
import type { SubmitProfile } from "./script";

export interface Ask extends AskOptions {
  nodeId: StepId;
  subagent: Subagent;
  instructions: string;
  /** The values of `${…}` in the instructions. Without `files`, those that are paths are attached. */
  mentions?: string[];
  /** Absent when the result is the subagent's final text. */
  schema?: JsonSchema;
  submit: SubmitProfile;
}

export type AskResult =
  | { kind: "settled"; outcome: Outcome }
  /** The ask is left unfinished, to be continued by a resume. */
  | {
      kind: "halted";
      reason: "budget" | "provider" | "command" | "user" | "interrupted" | "unattended";
      message: string;
      code?: ErrorCode;
    };

export interface AgentPort {
  /**
   * Never called twice at once for one actor. Once the signal aborts, it rejects promptly and records
   * nothing more. Once any ask has halted, every other one finishes its request in flight, records it,
   * and then settles or halts too, including those that wait for a person or the provider.
   */
  answer(ask: Ask, signal: AbortSignal): Promise<AskResult>;
}
