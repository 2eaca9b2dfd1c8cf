import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ArtifactVersion } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import type { Need } from "../../protocol/state/selectors";
import { activeMsAt, type RunSummary } from "../../protocol/state/summary";
import { spentWords } from "../../wording/budget";
import { formatDuration, statusWords } from "../../wording/words";
import { askerOf, wantWords } from "../../wording/runs";
import { firstOf, oneLine } from "../../wording/text";

export const joined = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" · ");

export function progressWords({ total, done, failed }: RunSummary["asks"]): string {
  return joined(total > 0 && `${done}/${total}`, failed > 0 && t("{0} failed", failed));
}

/** Goes beside `runTitle`, which is what labels a rehearsal. */
export function headline(summary: RunSummary): string {
  const { status, phase, asks, damage } = summary;
  return joined(
    statusWords({ ...summary, rehearsal: false }),
    !damage && progressWords({ ...asks, failed: 0 }),
    status === "running" && phase && oneLine(phase, 60),
  );
}

/** The time of day, after the date unless that is today. */
export function startWords(startedAt: number): string {
  const start = new Date(startedAt);
  const isToday = start.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return start.toLocaleString(vscode.env.language, { ...day, hour: "numeric", minute: "2-digit" });
}

export function elapsedWords(summary: RunSummary): string {
  return formatDuration(activeMsAt(Date.now(), summary));
}

/** Why a run ended early. A journal's messages are English, so a budget is worded afresh. */
export function causeWords(state: RunState): string {
  const { error, reason, origin } = state;
  if (reason !== "budget") return error?.message ?? "";
  return origin?.rehearsal
    ? t("It reached a rehearsal's cap on steps. A loop may never end on sample answers and skipped commands.")
    : t("It has used {0}.", spentWords(state));
}

export function needWords(state: RunState, need: Need): string {
  const who = askerOf(state, need.nodeId);
  return "question" in need ? t("{who} asks", { who }) : `${who} ${wantWords(need)}`;
}

export const artifactTitle = ({ title, artifactId }: ArtifactVersion) => oneLine(title || artifactId, 80);

/** The first few, so that a dialog's buttons stay on the screen. */
export function someOf(texts: string[], separator: string, limit = 10): string {
  return firstOf(texts, limit)
    .map((text) => oneLine(text))
    .join(separator);
}
