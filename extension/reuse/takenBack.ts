import { groupBy } from "../base/groupBy";
import type { Reason } from "../protocol/reuse";
import type { RunChange } from "../protocol/state/runState";
import type { Disk } from "./disk";
import type { Write } from "./earlierWork";

interface PendingWrite extends Write {
  /** The place in the lineage of the run that made it. */
  run: number;
  /** The content before it is known, and not only its hash. */
  stored: boolean;
  /** If it was in place: the hash of its file then. */
  onDisk?: string | null;
  /** The `clock` when the step that stands for it ended. */
  endedAt?: number;
}

/** The earlier runs' writes that are still in place, and that the amended run has yet to reach. */
export class TakenBack {
  /** For each file, oldest first. The last one's result is what the disk holds. */
  private readonly pending = new Map<string, PendingWrite[]>();
  private readonly writes = new Map<string, PendingWrite>();

  /** Goes up as steps that wrote end. */
  clock = 0;

  constructor(private readonly disk: Disk) {}

  async load(changes: RunChange[], commandWrites: Write[], runIds: string[]): Promise<void> {
    const contents = new Set([null, ...changes.flatMap(({ before, after }) => [before, after])]);
    const writes: PendingWrite[] = [...changes.filter((change) => change.leftOver), ...commandWrites]
      .map((write) => {
        const [runId, seq] = write.changeId.split("/");
        return {
          ...write,
          stored: contents.has(write.before),
          run: runIds.indexOf(runId!),
          seq: Number(seq),
        };
      })
      .sort((a, b) => a.run - b.run || a.seq - b.seq);
    for (const write of writes) this.writes.set(write.changeId, write);
    for (const [path, history] of groupBy(writes, (write) => write.path)) {
      const onDisk = await this.disk.hash(path);
      let [content, first] = [onDisk, history.length];
      while (history[first - 1]?.after === content) content = history[--first]!.before;
      for (const write of history.slice(first)) write.onDisk = onDisk;
      if (first < history.length) this.pending.set(path, history.slice(first));
    }
  }

  /** Those in the workspace that were in place, reached or not. */
  all(): PendingWrite[] {
    return [...this.writes.values()].filter(
      (write) => write.onDisk !== undefined && this.disk.isInside(write.path),
    );
  }

  /** Those that are still in place, and whose steps had not ended by `clock`. */
  async racing(changeIds: string[], clock: number): Promise<PendingWrite[]> {
    const racing = [];
    for (const write of changeIds.flatMap((changeId) => this.writes.get(changeId) ?? []))
      if ((write.endedAt ?? clock) >= clock && write.onDisk === (await this.disk.hash(write.path)))
        racing.push(write);
    return racing;
  }

  /** For each file of the workspace in which the view differs from the disk, the write whose `before` it holds. */
  async overlay(run: number): Promise<PendingWrite[]> {
    const overlay = [];
    for (const path of [...this.pending.keys()]) {
      const next = await this.nextAt(path, run);
      if (next && this.disk.isInside(path)) overlay.push(next);
    }
    return overlay;
  }

  /**
   * The first write to take back for a step that ran live in `run`. That step worked on the real disk,
   * where all that older runs wrote was in place, reached or not.
   */
  async nextAt(path: string, run: number): Promise<PendingWrite | undefined> {
    if (!this.pending.has(path)) return undefined;
    const disk = await this.disk.hash(path);
    // Once anything else has written a file, the disk is the view.
    if (this.pending.get(path)?.at(-1)?.after !== disk) this.reachAll(path);
    return this.pending.get(path)?.find((write) => write.run >= run);
  }

  pathOf(changeId: string): string | undefined {
    return this.writes.get(changeId)?.path;
  }

  /** Reaches the write if it is the next to its file, and otherwise says why not. */
  async redo(changeId: string): Promise<Reason | undefined> {
    const write = this.writes.get(changeId);
    if (!write) return { kind: "editsUndone" };
    if ((await this.nextAt(write.path, write.run)) !== write)
      return { kind: "editMissing", path: write.path };
    this.takeUpTo(write);
    return undefined;
  }

  /** For a step that has ended. Along with those before it to the same file. */
  reach(changeId: string): void {
    const write = this.writes.get(changeId);
    for (const reached of write ? [write, ...this.takeUpTo(write)] : []) reached.endedAt ??= this.clock++;
  }

  /** Gives the ids of the writes that were pending. */
  reachAll(path: string): string[] {
    const pending = this.pending.get(path) ?? [];
    const changeIds = pending.map((write) => write.changeId);
    for (const write of pending) write.endedAt = this.clock++;
    this.pending.delete(path);
    return changeIds;
  }

  private takeUpTo(write: PendingWrite): PendingWrite[] {
    const pending = this.pending.get(write.path) ?? [];
    const taken = pending.splice(0, pending.indexOf(write) + 1);
    if (pending.length === 0) this.pending.delete(write.path);
    return taken;
  }
}
