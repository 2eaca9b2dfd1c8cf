import type { FileState } from "../../protocol/checkpoints";

/** One recorded change of a file. A command's lasts from its start to its end, and others may overlap it. */
export interface Step {
  path: string;
  before: string | null;
  after: string | null;
  from: number;
  to: number;
  /** Absent for an edit, which leaves a file's kind as it is. */
  kindBefore?: NonNullable<FileState>["kind"];
  /** Of a file that it removed. */
  modeBefore?: number;
  /** Undefined if that content was too large to store. */
  contentBefore(): Promise<Uint8Array | undefined>;
}

/**
 * The earliest step that can be reached from the file's present content without passing over anybody else's
 * change. A change that never landed, or is already undone, matches nothing.
 */
export function earliestReachable(history: Step[], hash: string | null): Step | undefined {
  const passed = new Set([hash]);
  let reached: Step | undefined;
  const leadsHere = (step: Step) =>
    reached
      ? step.from < reached.from &&
        (step.after === reached.before || (step.to > reached.from && passed.has(step.after)))
      : step.after === hash;
  const latestFirst = history.toSorted((a, b) => b.to - a.to);
  // More than one pass, since an edit is recorded before it lands, and a command's changes after.
  for (let last: Step | undefined | null = null; last !== reached;) {
    last = reached;
    for (const step of latestFirst) if (leadsHere(step)) passed.add((reached = step).before);
  }
  return reached;
}

export function earliest(history: Step[]): Step {
  return history.reduce((first, step) => (step.from < first.from ? step : first));
}
