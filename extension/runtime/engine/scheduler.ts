import type { StepId } from "../../protocol/events";
import { Queue } from "../../base/queue";

interface Job {
  nodeId: StepId;
  lane: string;
  run: () => Promise<void>;
}

/** Runs jobs up to a limit at once. Those of one lane run one at a time, first in, first out. */
export class Scheduler {
  /** For each lane that has a job ready or running: those behind it. */
  private readonly lanes = new Map<string, Queue<Job>>();
  private readonly ready = new Queue<Job>();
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
    this.ready.push(job);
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
      const job = this.ready.shift()!;
      this.running.add(job.nodeId);
      void job.run().finally(() => this.end(job));
    }
  }

  private end({ nodeId, lane }: Job): void {
    this.running.delete(nodeId);
    this.parked.delete(nodeId);
    const next = this.lanes.get(lane)?.shift();
    if (next) this.ready.push(next);
    else this.lanes.delete(lane);
    this.dispatch();
    this.onJobEnded();
  }
}
