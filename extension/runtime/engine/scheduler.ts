import type { StepId } from "../../protocol/events";
import { Heap } from "../../base/heap";
import { Queue } from "../../base/queue";

interface Job {
  nodeId: StepId;
  lane: string;
  /** How many jobs, one after another, led to it. */
  depth: number;
  run: () => Promise<void>;
}

/** More than the jobs of any run, so that depth always outranks arrival. */
const DEPTH_RANK = 2 ** 30;

/**
 * Runs jobs up to a limit at once. Those of one lane run one at a time, first in, first out. Otherwise the
 * deepest goes first, so that a run that its budget stops has finished some items and not just begun them all.
 */
export class Scheduler {
  /** For each lane that has a job ready or running: those behind it. */
  private readonly lanes = new Map<string, Queue<Job>>();
  private readonly ready = new Heap<Job>();
  private arrivals = 0;
  private readonly running = new Set<StepId>();
  private readonly parked = new Set<StepId>();

  /** `limit` is read at each dispatch; 0 holds everything. */
  constructor(
    private readonly limit: () => number,
    private readonly onJobEnded: () => void,
  ) {}

  get idle(): boolean {
    return this.running.size === 0;
  }

  add(job: Job): void {
    const behind = this.lanes.get(job.lane);
    if (behind) return behind.push(job);
    this.lanes.set(job.lane, new Queue());
    this.makeReady(job);
    this.dispatch();
  }

  /** A job that waits for a person gives up its slot, so that the others keep working. */
  setParked(nodeId: StepId, parked: boolean): void {
    if (parked && this.running.has(nodeId)) this.parked.add(nodeId);
    else this.parked.delete(nodeId);
    this.dispatch();
  }

  dispatch(): void {
    while (this.ready.size > 0 && this.running.size - this.parked.size < this.limit()) {
      const job = this.ready.pop()!;
      this.running.add(job.nodeId);
      void job.run().finally(() => this.end(job));
    }
  }

  private makeReady(job: Job): void {
    this.ready.push(this.arrivals++ - job.depth * DEPTH_RANK, job);
  }

  private end({ nodeId, lane, depth }: Job): void {
    this.running.delete(nodeId);
    this.parked.delete(nodeId);
    const next = this.lanes.get(lane)?.shift();
    if (next) this.makeReady({ ...next, depth: Math.max(next.depth, depth + 1) });
    else this.lanes.delete(lane);
    this.dispatch();
    this.onJobEnded();
  }
}
