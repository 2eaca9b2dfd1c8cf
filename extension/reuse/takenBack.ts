import { groupBy } from "../protocol/groupBy";
import type { RunChange } from "../protocol/runState";
import { type Legacy, type Write } from "./legacy";

export interface PendingWrite extends Write {
  /** The place in the lineage of the run that made it. */
  run: number;
  byCommand: boolean;
}

type DiskHash = (path: string) => Promise<string | null>;

/** The earlier runs' writes that are still in place, and that the amended run has yet to reach. */
export class TakenBack {
  /** For each file, oldest first. The last one's result is what the disk holds. */
  private readonly pending = new Map<string, PendingWrite[]>();
  private readonly writes = new Map<string, PendingWrite>();

  constructor(private readonly diskHash: DiskHash) {}

  async load(changes: RunChange[], { outputs, runIds }: Pick<Legacy, "outputs" | "runIds">): Promise<void> {
    const placed = (byCommand: boolean) => (write: Write) => {
      const [runId, seq] = write.changeId.split("/");
      return { ...write, byCommand, run: runIds.indexOf(runId!), seq: Number(seq) };
    };
    const writes = [...changes.filter((change) => change.leftOver).map(placed(false))]
      .concat(outputs.map(placed(true)))
      .sort((a, b) => a.run - b.run || a.seq - b.seq);
    for (const write of writes) this.writes.set(write.changeId, write);
    for (const [path, history] of groupBy(writes, (write) => write.path)) {
      let [content, first] = [await this.diskHash(path), history.length];
      while (history[first - 1]?.after === content) content = history[--first]!.before;
      if (first < history.length) this.pending.set(path, history.slice(first));
    }
  }

  paths(): string[] {
    return [...this.pending.keys()];
  }

  /**
   * The first write to take back for a step that ran live in `run`. That step worked on the real disk,
   * where all that older runs wrote was in place, reached or not.
   */
  async nextAt(path: string, run: number): Promise<PendingWrite | undefined> {
    if (!this.pending.has(path)) return undefined;
    const disk = await this.diskHash(path);
    // Once anything else has written a file, the disk is the view.
    if (this.pending.get(path)?.at(-1)?.after !== disk) this.reachAll(path);
    return this.pending.get(path)?.find((write) => write.run >= run);
  }

  /** Reaches the write if it is the next to its file, and otherwise says why not. */
  async redo(changeId: string): Promise<string | undefined> {
    const write = this.writes.get(changeId);
    if (!write) return "its edits were undone";
    if ((await this.nextAt(write.path, write.run)) !== write)
      return `its edit to ${write.path} is no longer in place`;
    this.reach(changeId);
    return undefined;
  }

  /** Along with those before it to the same file. */
  reach(changeId: string): void {
    const write = this.writes.get(changeId);
    const pending = write && this.pending.get(write.path);
    if (!pending) return;
    pending.splice(0, pending.indexOf(write) + 1);
    if (pending.length === 0) this.pending.delete(write.path);
  }

  /** Gives the ids of the writes that were pending. */
  reachAll(path: string): string[] {
    const changeIds = this.pending.get(path)?.map((write) => write.changeId) ?? [];
    this.pending.delete(path);
    return changeIds;
  }
}
