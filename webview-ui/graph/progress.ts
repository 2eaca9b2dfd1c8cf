import { t } from "@vscode/l10n";
import { noCounts, type StepStatus, type StatusCounts } from "../../extension/protocol/state/runState";
import { formatCount } from "../../extension/wording/words";
import { listed } from "../words";

/** Numbers laid over a graph, by step: a live run's, or a rehearsal's estimate. */
export interface Overlay {
  counts?: Record<string, StatusCounts>;
  forecast?: Record<string, number>;
}

interface StatusLook {
  icon: string;
  word: string;
  counted: (count: string) => string;
}

/** Most pressing first: a step shows the first status that any of its asks has. */
export const STATUS_LOOKS: Record<StepStatus, StatusLook> = {
  waiting: { icon: "clockface", word: t("waiting"), counted: (n) => t("{0} waiting", n) },
  running: { icon: "play-circle", word: t("working"), counted: (n) => t("{0} working", n) },
  queued: { icon: "circle-large-outline", word: t("queued"), counted: (n) => t("{0} queued", n) },
  failed: { icon: "error", word: t("failed"), counted: (n) => t("{0} failed", n) },
  unfinished: { icon: "circle-slash", word: t("unfinished"), counted: (n) => t("{0} unfinished", n) },
  completed: { icon: "pass", word: t("done"), counted: (n) => t("{0} done", n) },
};

export const STATUSES = Object.keys(STATUS_LOOKS) as StepStatus[];

export function countsAt(steps: string[], byStep: Record<string, StatusCounts>): StatusCounts {
  const sum = noCounts();
  for (const step of steps) for (const status of STATUSES) sum[status] += byStep[step]?.[status] ?? 0;
  return sum;
}

export function leadingStatus(counts: StatusCounts): StepStatus | undefined {
  return STATUSES.find((status) => counts[status] > 0);
}

export function countsInWords(counts: StatusCounts): string {
  const present = STATUSES.filter((status) => counts[status] > 0);
  return listed(present.map((status) => STATUS_LOOKS[status].counted(formatCount(counts[status]))));
}
