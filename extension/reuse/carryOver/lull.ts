import type { StepId } from "../../protocol/events";

/** Runs work while no ask is at work in the workspace. */
export class Lull {
  private readonly atWork = new Set<StepId>();
  private wake: (() => void) | undefined;
  /** No step may start meanwhile. */
  isWanted = false;

  constructor(private readonly onOver: () => void) {}

  enter(nodeId: StepId): void {
    this.atWork.add(nodeId);
  }

  leave(nodeId: StepId): void {
    if (this.atWork.delete(nodeId) && this.atWork.size === 0) this.wake?.();
  }

  /** One caller at a time. */
  readonly during = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    this.isWanted = true;
    try {
      if (this.atWork.size > 0) await new Promise<void>((wake) => (this.wake = wake));
      return await work();
    } finally {
      this.isWanted = false;
      this.onOver();
    }
  };
}
