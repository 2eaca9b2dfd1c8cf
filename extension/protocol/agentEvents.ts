import type { CommandEvent } from "./checkpoints";
import type { AssistantTurn } from "./model";
import type { Violation } from "../base/schema";
import type { RequestUsage } from "./usage";
import type { FileChange, Observation } from "./world";

/** What a tool's result lets its subagent know of a file's content, whose SHA-256 is `hash`. */
export interface ShownContent {
  path: string;
  hash: string;
  /** A page of it. Absent if the subagent wrote it. */
  lines?: { from: number; to: number; of: number };
  /** For an edit: the content that it changed. */
  basedOn?: string;
}

/** One addition to a subagent's conversation. */
export type TranscriptEntry =
  | { kind: "instructions"; text: string; /** Our words on the form of the result. */ format?: string }
  | ({ kind: "reply"; truncated?: boolean } & AssistantTurn)
  /** Intent: a command, write or external tool is about to start. */
  | { kind: "toolStarted"; callId: string }
  | {
      kind: "toolResult";
      callId: string;
      text: string;
      failed?: boolean;
      saw?: Observation[];
      shown?: ShownContent;
      /** The user allowed this secret file to be sent as it is. */
      cleared?: true;
      /** It needed a permission, whether or not it got it. */
      guarded?: true;
      /** Where a long `text` was left out: the blob that holds it. */
      textBlob?: string;
    }
  /** Words of ours to the model, such as a nudge. */
  | { kind: "notice"; text: string; nudge?: boolean }
  /** Stands in for the earlier conversation in later requests. */
  | { kind: "compaction"; text: string; /** How many of the newest messages stay. */ kept?: number };

export interface Question {
  /** Starts with `dwfq-`. */
  questionId: string;
  nodeId: string;
  question: string;
  context?: string;
  suggestions?: string[];
}

export interface PermissionRequest {
  requestId: string;
  nodeId: string;
  action: "command" | "outsideWorkspace" | "secret" | "protectedWrite";
  /** The command line or the path. */
  subject: string;
  /** What "for this run" would allow, in words. */
  scope: string;
  /** For a file. */
  verb?: "read" | "write";
  /** The program, or the folder, that "for this run" would allow. Absent if it allows only the subject. */
  covers?: string;
}

export type PermissionDecision = "once" | "run" | "deny";
export type WaitingFor = "provider" | "answer" | "permission";

/** The events that the subagent layer records. */
export type AgentEvent =
  | CommandEvent
  | { type: "node-progress"; nodeId: string; actorId: string; entry: TranscriptEntry }
  | {
      type: "node-waiting";
      nodeId: string;
      waitingFor: WaitingFor;
      detail?: string;
      retryAt?: number;
      /** It lets another ask have its slot. */ yields?: boolean;
    }
  | { type: "node-executing"; nodeId: string }
  | { type: "node-repairing"; nodeId: string; violations: Violation[] }
  | { type: "node-nudged"; nodeId: string }
  /** Intent, with an estimate of its input. The step's next `usage-updated` or `request-refused` closes it. */
  | { type: "request-sent"; nodeId: string; model: string; tokens: number; costUsd?: number }
  | { type: "request-refused"; nodeId: string }
  /** One paid request. `tokens` is the sum of the three kinds. */
  | ({
      type: "usage-updated";
      nodeId: string;
      model: string;
      tokens: number;
      estimated?: boolean;
    } & Partial<RequestUsage>)
  /** Intent. A write that then fails is followed by its reverse, marked `withdrawn`. */
  | ({ type: "file-changed"; nodeId: string; withdrawn?: true } & FileChange)
  | ({ type: "escalation-raised" } & Question)
  | { type: "escalation-resolved"; questionId: string; answer: string }
  | ({ type: "permission-requested" } & PermissionRequest)
  | { type: "permission-resolved"; requestId: string; decision: PermissionDecision }
  | { type: "concurrency-changed"; provider: string; limit: number }
  | { type: "run-stalled"; silentMs: number };
