// English unless the process has configured a translation, which the CLI never does.
import { t } from "@vscode/l10n";
import type { StopReason } from "../protocol/events";
import type { Usage } from "../protocol/usage";
import type { ProviderWait } from "../protocol/state/runState";
import type { Budget } from "../protocol/settings";
import { isJsonObject, type Json } from "../base/json";
import { asItWillRun, type CommandCall, type CommandWord, type ScriptManifest } from "../protocol/script";
import type { RunSummary } from "../protocol/state/summary";
import type { WorldCall } from "../protocol/world";

const STOP_WORDS: Record<StopReason, () => string> = {
  user: () => t("stopped"),
  model: () => t("stopped by chat"),
  provider: () => t("stopped by the provider"),
  budget: () => t("stopped at its budget"),
  interrupted: () => t("interrupted"),
  superseded: () => t("superseded"),
  command: () => t("stopped before a command that needs your decision"),
  timeout: () => t("stopped at its time limit"),
  unattended: () => t("stopped with nobody there to answer"),
};

function stateWords({ status, reason, needsYou, successor, heldUp }: RunSummary): string {
  if (reason === "superseded" && !successor) return t("stopped for an amend");
  if (status === "stopped" && needsYou > 0) return t("stopped, needs you");
  if (status === "stopped") return STOP_WORDS[reason ?? "user"]();
  if (needsYou > 0) return t("needs you");
  if (heldUp) return t("waiting for provider");
  return { running: t("running"), completed: t("completed"), errored: t("errored") }[status];
}

/** A run's headline, such as "completed, 2 asks failed". Caught failures count too. */
export function statusWords(summary: RunSummary): string {
  const { rehearsal, asks, damage, failure } = summary;
  if (damage) return t("unreadable");
  const state = rehearsal ? t("rehearsal {0}", stateWords(summary)) : stateWords(summary);
  const headline = asks.failed > 0 ? t("{0}, {1} failed", state, plural(asks.failed, "ask")) : state;
  return failure ? t("{0}: {1}", headline, failure) : headline;
}

/** Translated by its English, with the count as a placeholder: "{0} ask" and "{0} asks". */
export function plural(count: number, noun: string): string {
  return t(`{0} ${noun}${count === 1 ? "" : "s"}`, formatCount(count));
}

// By hand because the first use of Intl costs a short command a tenth of its time.
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 9950) return t("{0}s", (ms / 1000).toFixed(1));
  if (seconds < 60) return t("{0}s", seconds);
  if (seconds < 3600) return t("{0}m {1}s", Math.floor(seconds / 60), seconds % 60);
  return t("{0}h {1}m", Math.floor(seconds / 3600), Math.floor((seconds % 3600) / 60));
}

export function sleepWords(ms: number): string {
  return t("Sleep {0}", formatDuration(ms));
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** Cents would show a cheap request as free, so a small amount keeps two significant digits. */
export function formatMoney(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  const decimals = usd > 0 && usd < 0.1 ? Math.min(4, 1 - Math.floor(Math.log10(usd))) : 2;
  const [whole = "", fraction = ""] = usd.toFixed(decimals).split(".");
  return `$${formatCount(Number(whole))}.${fraction.replace(/(?<=\d\d)0+$/, "")}`;
}

/** A price that is not known is never shown as zero. */
export function formatCost({ costUsd, requests, pricedRequests = 0 }: Usage): string {
  if (costUsd === undefined) return requests === 0 ? formatMoney(0) : t("cost unknown");
  return pricedRequests < requests ? t("{0} + unknown", formatMoney(costUsd)) : formatMoney(costUsd);
}

/** What the provider's cache saved: a share of the cost where that is known, or else of the input. */
export function formatCaching(usage: Usage): string | undefined {
  const { costUsd = 0, cacheSavingUsd, cachedTokens = 0, inputTokens = 0 } = usage;
  const percent = (part: number, rest: number) => Math.floor((100 * part) / (part + rest));
  if (cacheSavingUsd && cacheSavingUsd > 0) return t("caching saved {0}%", percent(cacheSavingUsd, costUsd));
  return cachedTokens > 0 ? t("{0}% of input cached", percent(cachedTokens, inputTokens)) : undefined;
}

export function formatUsage(usage: Usage): string {
  const tokens = plural(usage.tokens, "token");
  return [
    plural(usage.requests, "request"),
    usage.estimated ? t("{0} (estimated)", tokens) : tokens,
    usage.requests > 0 && formatCost(usage),
    formatCaching(usage),
  ]
    .filter((part) => typeof part === "string")
    .reduce((left, right) => t("{0}, {1}", left, right));
}

export function budgetWords({ maxRequests, maxTokens, maxCost }: Budget): string {
  return t(
    "{0}, {1} or {2}",
    plural(maxRequests, "request"),
    plural(maxTokens, "token"),
    formatMoney(maxCost),
  );
}

/** When a waiting ask tries again, and why it waits. */
export function waitWords({ cause, retryAt }: ProviderWait, now: number): string {
  if (retryAt === undefined) return t("Waiting for another request to end: {0}", cause);
  const seconds = Math.max(1, Math.ceil((retryAt - now) / 1000));
  return t("Next try in {0}: {1}", seconds < 10 ? t("{0}s", seconds) : formatDuration(seconds * 1000), cause);
}

/** Spells out the marks that reorder text, so that code reads as it runs. */
export function withControlsShown(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

function shellWord(word: string | CommandWord): string {
  if (typeof word !== "string") return word.literal ? shellWord(word.text) : `‹${word.text}›`;
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : JSON.stringify(word);
}

/** For reading only, as a shell would have it. What is computed is shown in angle quotes, as its source text. */
export function commandLine(
  program: string,
  args: (string | CommandWord)[],
  { cwd, env = [] }: Pick<CommandCall, "cwd" | "env"> = {},
): string {
  const words = [
    ...(cwd ? ["cd", shellWord(cwd), "&&"] : []),
    ...env.map(({ name, value }) => (name === undefined ? "" : `${shellWord(name)}=`) + shellWord(value)),
    ...[program, ...args].map(shellWord),
  ];
  return withControlsShown(words.join(" "));
}

/** Each distinct command, as it will run. */
export function commandsOf({ commands }: ScriptManifest): string[] {
  const lines = commands
    .flatMap((command) => asItWillRun(command))
    .map((command) => {
      const line = commandLine(command.program, command.args, command);
      return command.inWorktree ? t("{0} (in a worktree)", line) : line;
    });
  return [...new Set(lines)];
}

/** A step on the workspace as it was called: a command line, or an operation and its arguments. */
export function describeCall({ worktree, ...call }: WorldCall): string {
  if (worktree === undefined) return callLine(call);
  const name = withControlsShown(worktree);
  if (call.op === "merge") return t("Merge {0}", name);
  return call.op === "discard" ? t("Discard {0}", name) : t("{0} in {1}", callLine(call), name);
}

function callLine({ op, args }: WorldCall): string {
  const words = (op === "run" ? args.slice(0, 2).flat() : [op, ...args])
    .filter((word) => word !== null)
    .map((word) => (typeof word === "string" ? word : JSON.stringify(word)));
  return commandLine(words[0] ?? op, words.slice(1), op === "run" ? placeOf(args[2]) : {});
}

function placeOf(options: Json | undefined): Pick<CommandCall, "cwd" | "env"> {
  const { cwd, env } = isJsonObject(options) ? options : {};
  const word = (value: Json) => ({
    text: typeof value === "string" ? value : JSON.stringify(value),
    literal: true,
  });
  return {
    cwd: cwd ? word(cwd) : undefined,
    env: Object.entries(isJsonObject(env) ? env : {}).map(([name, value]) => ({ name, value: word(value) })),
  };
}
