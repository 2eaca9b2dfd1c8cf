import { noCounts, type NodeStatus, type StatusCounts } from "../../extension/protocol/runState";
import { formatCount } from "../../extension/protocol/wording";

/** Numbers laid over a graph, by step: a live run's, or a rehearsal's estimate. */
export interface Overlay {
  counts?: Record<string, StatusCounts>;
  forecast?: Record<string, number>;
}

/** Most pressing first: a step shows the first status that any of its asks has. */
export const STATUS_LOOKS: Record<NodeStatus, { icon: string; word: string }> = {
  waiting: { icon: "clockface", word: "waiting" },
  running: { icon: "play-circle", word: "working" },
  queued: { icon: "circle-large-outline", word: "queued" },
  failed: { icon: "error", word: "failed" },
  unfinished: { icon: "circle-slash", word: "unfinished" },
  completed: { icon: "pass", word: "done" },
};

export const STATUSES = Object.keys(STATUS_LOOKS) as NodeStatus[];

export function countsAt(steps: string[], byStep: Record<string, StatusCounts>): StatusCounts {
  const sum = noCounts();
  for (const step of steps) for (const status of STATUSES) sum[status] += byStep[step]?.[status] ?? 0;
  return sum;
}

export function leadingStatus(counts: StatusCounts): NodeStatus | undefined {
  return STATUSES.find((status) => counts[status] > 0);
}

export function countsInWords(counts: StatusCounts): string {
  const present = STATUSES.filter((status) => counts[status] > 0);
  return present.map((status) => `${formatCount(counts[status])} ${STATUS_LOOKS[status].word}`).join(", ");
}
