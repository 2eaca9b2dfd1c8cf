import type { StopReason } from "../events";
import { type RunState, type RunStatus, totalOf, type Usage } from "./runState";

/** A run's card. It is stored beside the journal, so that listing runs opens no database. */
export interface RunSummary {
  runId: string;
  name: string;
  status: RunStatus;
  reason?: StopReason;
  /** The start of the error that ended the run. */
  failure?: string;
  rehearsal: boolean;
  scriptPath?: string;
  scriptHash: string;
  resumedFrom?: string;
  successor?: string;
  phase?: string;
  startedAt: number;
  updatedAt: number;
  activeMs: number;
  activeSince?: number;
  asks: { total: number; done: number; failed: number };
  usage: Usage;
  /** Open questions, permission requests and holes. */
  needsYou: number;
  /** Why the run's records cannot be read, if they cannot. */
  damage?: string;
}

export function summarise(state: RunState): RunSummary {
  const { runId, origin, status, reason, phase, startedAt, updatedAt, activeMs, activeSince, asks } = state;
  return {
    runId,
    name: origin?.name ?? runId,
    status,
    reason,
    failure: status === "errored" ? firstSentence(state.error?.message ?? "") : undefined,
    rehearsal: origin?.rehearsal ?? false,
    scriptPath: origin?.scriptPath,
    scriptHash: origin?.scriptHash ?? "",
    resumedFrom: origin?.resumedFrom,
    successor: state.successor,
    phase,
    startedAt,
    updatedAt,
    activeMs,
    activeSince,
    asks: { total: totalOf(asks), done: asks.completed + asks.failed, failed: asks.failed },
    usage: { ...state.usage },
    needsYou: state.questions.length + state.permissionRequests.length + state.holes.length,
  };
}

/** The time that a run has spent running, its open session included. */
export function activeMsAt(now: number, run: Pick<RunSummary, "activeMs" | "activeSince">): number {
  return run.activeMs + now - (run.activeSince ?? now);
}

function firstSentence(message: string): string {
  const [sentence = ""] = message.slice(0, 200).split(/\.(?:\s|$)|[。\p{Cc}\p{Bidi_Control}]/u);
  return sentence.length > 80 ? `${sentence.slice(0, 79)}…` : sentence;
}
