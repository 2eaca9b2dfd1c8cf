import type { Reason } from "../../protocol/reuse";
import { type Chain, isInDoubt, MARKS } from "../history/chain";
import type { EarlierStep, Sighting, Time } from "../history/history";

/** An earlier step that this run has reached. */
export interface Candidate {
  earlier: EarlierStep;
  /** The `clock` when the script asked for it. */
  reachedAt: number;
}

/** Says which files are dirty for a step, from the chain and from what this run has done so far. */
export class Dirt {
  /** Counts the steps that this run has gone past. */
  clock = 0;
  private readonly written = new Set<string>();
  private readonly passed = new Map<Time, number>();
  private readonly changed: Set<string>;

  constructor(readonly chain: Chain) {
    const changed = [...chain.files].filter(
      ([, file]) => file.brokenAt !== undefined || file.writes.length > 0,
    );
    this.changed = new Set(changed.map(([path]) => path));
  }

  /** The only files that can be dirty, beside those that differ from the chain now. */
  suspects(): Iterable<string> {
    return this.changed;
  }

  noteLiveWrite(path: string): void {
    this.written.add(path);
    this.changed.add(path);
  }

  /** The step was carried over, or another took its place. Whatever is asked for next must see its writes. */
  pass({ wrote }: EarlierStep): void {
    for (const at of wrote) if (!this.passed.has(at)) this.passed.set(at, this.clock);
    this.clock++;
  }

  isDirty(path: string, { from, at }: Sighting, { earlier, reachedAt }: Candidate): boolean {
    if (this.written.has(path)) return true;
    const { brokenAt = 0, writes = [] } = this.chain.files.get(path) ?? {};
    const checkedAt = Math.max(at, earlier.checkedAt ?? 0);
    if (brokenAt > checkedAt) return true;
    for (let index = writes.length - 1; index >= 0; index--) {
      const write = writes[index]!;
      if (write.at > checkedAt && isInDoubt(write, this.chain)) return true;
      // It saw edits that the user has since had undone.
      if (write.at > checkedAt && at >= (write.undoes ?? Infinity)) return true;
      if (write.at > (earlier.unreachedSince ?? Infinity)) return true;
      if (write.landed > from && (this.passed.get(write.at) ?? Infinity) < reachedAt) return true;
    }
    return false;
  }

  /** Whether the runs' own writes explain why the file is no longer as the step saw it. */
  isOwnChange(path: string, sighting: Sighting, candidate: Candidate): boolean {
    const writes = this.chain.files.get(path)?.writes ?? [];
    return (
      writes.some((write) => !write.idle && write.landed > sighting.from) &&
      !this.isDirty(path, sighting, candidate)
    );
  }
}

export function reasonFor(path: string): Reason {
  if (path === MARKS.unseen) return { kind: "followsCommand" };
  if (path === MARKS.unknown) return { kind: "workspaceUnknown" };
  if (path.startsWith(MARKS.ref) || path.startsWith(MARKS.index)) return { kind: "commitChanged" };
  return { kind: "fileChanged", path: path.replace(MARKS.mode, "") };
}
