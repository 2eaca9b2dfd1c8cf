import type { CommandEvent } from "./checkpoints";
import type { AssistantTurn, ImageFile } from "./model";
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

/** What a tool's result or an attachment puts before a subagent. */
export interface Shown {
  text: string;
  failed?: boolean;
  saw?: Observation[];
  shown?: ShownContent;
  image?: ImageFile;
  /** The user allowed this secret file to be sent as it is. */
  cleared?: true;
  /** It needed a permission, whether or not it got it. */
  guarded?: true;
  /** Where a long `text` was left out: the blob that holds it. */
  textBlob?: string;
}

/** One addition to a subagent's conversation. */
export type TranscriptEntry =
  | { kind: "instructions"; text: string; /** Our words on the form of the result. */ format?: string }
  | ({ kind: "reply"; truncated?: boolean } & AssistantTurn)
  /** Intent: a command, write or external tool is about to start. */
  | { kind: "toolStarted"; callId: string }
  | ({
      kind: "toolResult";
      callId: string;
      /** It changed a file. */
      changed?: true;
      /** The blob that holds all of a command's output, if the text has only its start and end. */
      output?: string;
    } & Shown)
  /** A file that comes with the task. `path` is as the script gave it. With no text, it was only looked for. */
  | ({ kind: "attachment"; path: string } & Shown)
  /** The instruction files of folders that the subagent has come to work in. Most folders have none. */
  | { kind: "folderInstructions"; folders: string[]; paths: string[]; text: string; saw: Observation[] }
  /** Words of ours to the model: a nudge to answer, a warning that it repeats itself, or news of a mishap. */
  | { kind: "notice"; text: string; nudge?: boolean; repeats?: boolean }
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

/** What a subagent was not allowed to do. */
export type RefusedAction = Omit<PermissionRequest, "requestId">;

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
      /** The provider has the request, and may only be thinking. */ sent?: true;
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
  /** The user said no, or nobody was there to ask. */
  | ({ type: "permission-refused" } & RefusedAction)
  | { type: "concurrency-changed"; provider: string; limit: number }
  | { type: "run-stalled"; silentMs: number };
