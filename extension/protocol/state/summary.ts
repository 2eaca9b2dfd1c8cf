import type { StopReason } from "../events";
import { findingsOf } from "../findings";
import type { Usage } from "../usage";
import { type ProviderWait, type RunState, type RunStatus, totalOf } from "./runState";

/** What a list shows of a run. It is stored beside the journal, so that listing runs opens no database. */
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
  providerWait?: ProviderWait;
  /** Asks wait for the provider, and it is working on none. */
  heldUp?: boolean;
  /** The start of the message with which the script stopped itself, until the user acts on it. */
  pause?: string;
  /** Open questions, permission requests and holes, or a pause. */
  needsYou: number;
  /** How many findings its result has, if any. */
  findings?: number;
  /** Why the run's records cannot be read, if they cannot. */
  damage?: string;
}

export function summarise(state: RunState): RunSummary {
  const { runId, origin, status, reason, phase, startedAt, updatedAt, activeMs, activeSince, asks } = state;
  const [providerWait, pause] = [providerWaitOf(state), pauseOf(state)];
  const open = state.questions.length + state.permissionRequests.length + state.holes.length;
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
    providerWait,
    heldUp:
      providerWait && asks.running === 0 && !Object.values(state.providerWaits).some(({ sent }) => sent),
    pause,
    findings: findingsOf(state.value).length || undefined,
    needsYou: pause === undefined ? open : 1,
  };
}

/** `stopRun` is journalled as a stop by the user. A person's own stop has no message. */
function pauseOf({ status, reason, error, origin }: RunState): string | undefined {
  if (status !== "stopped" || reason !== "user" || !error || origin?.rehearsal) return undefined;
  return error.message.slice(0, 600) || "…";
}

/** The wait to show for the whole run: the latest timed one, since asks share a pause and each failure extends it. */
export function providerWaitOf({ providerWaits }: RunState): ProviderWait | undefined {
  const dueAt = ({ retryAt }: ProviderWait) => retryAt ?? 0;
  return Object.values(providerWaits).sort((a, b) => dueAt(b) - dueAt(a))[0];
}

/** The time that a run has spent running, its open session included. */
export function activeMsAt(now: number, run: Pick<RunSummary, "activeMs" | "activeSince">): number {
  return run.activeMs + now - (run.activeSince ?? now);
}

function firstSentence(message: string): string {
  const [sentence = ""] = message.slice(0, 200).split(/\.(?:\s|$)|[。\p{Cc}\p{Bidi_Control}]/u);
  return sentence.length > 80 ? `${sentence.slice(0, 79)}…` : sentence;
}
