// Which runs a chat means when it names none, or names one in words.
import path from "node:path";
import { isNamedBy } from "../protocol/state/selectors";
import type { RunSummary } from "../protocol/state/summary";

export interface ChatSubject {
  /** The run that the chat last spoke of. */
  runId?: string;
  /** The script that it last offered. */
  scriptPath?: string;
  /** When it turned to these. A script may have older runs, which are not this chat's. */
  since?: number;
}

export const isSameFile = (a?: string, b?: string) => !!a && !!b && path.relative(a, b) === "";

/** The newest run that goes on from the subject, through any number of amends and new starts. `runs` is newest first. */
export function latestRunOf<Run extends { summary: RunSummary }>(
  runs: Run[],
  { runId, scriptPath, since = 0 }: ChatSubject,
): Run | undefined {
  const own = new Map<string | undefined, Run>();
  let latest: Run | undefined;
  for (const run of runs.toReversed()) {
    const { summary } = run;
    const isOfScript =
      isSameFile(summary.scriptPath, scriptPath) ||
      isSameFile(summary.scriptPath, latest?.summary.scriptPath);
    const isNewStart = isOfScript && !summary.rehearsal && summary.startedAt >= since;
    if (summary.runId === runId || own.has(summary.resumedFrom) || isNewStart)
      own.set(summary.runId, (latest = run));
  }
  return latest;
}

/** By its whole name, or else by a part of its name, or else by the start of its id. Case does not matter. */
export function runsCalled<Run extends { summary: RunSummary }>(runs: Run[], words: string): Run[] {
  const wanted = words.replace(/^(["'`])(.*)\1$/, "$2").toLowerCase();
  const nameOf = ({ summary }: Run) => summary.name.toLowerCase();
  const exact = runs.filter((run) => nameOf(run) === wanted);
  if (exact.length > 0) return exact;
  const partly = runs.filter((run) => nameOf(run).includes(wanted));
  if (partly.length > 0) return partly;
  return runs.filter(({ summary }) => wanted.length >= 4 && isNamedBy(summary.runId, wanted));
}
