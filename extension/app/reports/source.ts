import { t } from "@vscode/l10n";
import type { Json } from "../../base/json";
import type { RunState } from "../../protocol/state/runState";
import { activeMsAt, summarise } from "../../protocol/state/summary";
import { savingWords } from "../../wording/reuse";
import { formatDuration, formatUsage, statusWords } from "../../wording/words";

/** What each format is written from. */
export interface ReportSource {
  /** Each of its texts is already blotted. */
  state: RunState;
  /** For a text from elsewhere, such as an artifact. */
  blot: (text: string) => string;
  /** The run's folder, which holds its artifacts. */
  folder: string;
  distDir: string;
  /** CI services name a file from the repository's top. Undefined for a path outside the workspace. */
  repositoryPath: (path: string) => string | undefined;
}

/** How the run stands, without the cause of a failure. */
export function statusOf(state: RunState): string {
  return statusWords({ ...summarise(state), failure: undefined });
}

/** Why its findings cannot be taken for the whole truth, if that is so. */
export function shortfallOf(state: RunState): string | undefined {
  if (state.status === "completed" && !state.origin?.rehearsal) return undefined;
  const facts = t("{0}: {1}", state.origin?.name ?? state.runId, statusOf(state));
  return state.error ? t("{0}: {1}", facts, state.error.message) : facts;
}

export function spendingOf(state: RunState): string[] {
  const time = formatDuration(activeMsAt(Date.now(), state));
  return [time, formatUsage(state.usage), savingWords(state) ?? ""].filter(Boolean);
}

export function valueText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value, undefined, 2);
}
