import type { StopReason } from "./events";
import type { Usage } from "./runState";
import type { RunSummary } from "./summary";
import type { WorldCall } from "./world";

const STOP_WORDS: Record<StopReason, string> = {
  user: "stopped",
  model: "stopped by chat",
  provider: "stopped by the provider",
  budget: "stopped at its budget",
  interrupted: "interrupted",
  superseded: "superseded",
  command: "stopped before repeating a command",
};

/** A run's headline, such as "completed, 2 asks failed". Caught failures count too. */
export function statusWords({
  status,
  reason,
  rehearsal,
  needsYou,
  asks,
  damage,
  failure,
}: RunSummary): string {
  if (damage) return "unreadable";
  const state = status === "stopped" ? STOP_WORDS[reason ?? "user"] : needsYou > 0 ? "needs you" : status;
  const failures = asks.failed > 0 ? `, ${plural(asks.failed, "ask")} failed` : "";
  return `${rehearsal ? "rehearsal " : ""}${state}${failures}${failure ? `: ${failure}` : ""}`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// By hand because the first use of Intl costs a short command a tenth of its time.
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function formatUsage({ requests, tokens, estimated }: Usage): string {
  return `${plural(requests, "request")}, ${plural(tokens, "token")}${estimated ? " (estimated)" : ""}`;
}

/** For reading only. A computed argument is shown in angle quotes, as its source text. */
export function commandLine(program: string, args: (string | { text: string; literal: boolean })[]): string {
  const quoted = (word: string) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : JSON.stringify(word));
  const words = args.map((arg) => {
    if (typeof arg === "string") return quoted(arg);
    return arg.literal ? quoted(arg.text) : `‹${arg.text}›`;
  });
  return [quoted(program), ...words].join(" ");
}

/** A step on the workspace as it was called: a command line, or an operation and its arguments. */
export function describeCall({ op, args }: WorldCall): string {
  const words = (op === "run" ? args.slice(0, 2).flat() : [op, ...args])
    .filter((word) => word !== null)
    .map((word) => (typeof word === "string" ? word : JSON.stringify(word)));
  return commandLine(words[0] ?? op, words.slice(1));
}
