const AWAKE_MS = 0.15;
const LONGEST_REST = 1024;

/**
 * Keeps the event loop polling for a moment after a result goes out. A script's next call often follows
 * within microseconds, and waking a sleeping process takes as long as the rest of a quick step. When calls
 * do not come that soon, as on a busy machine, it sits out ever more results.
 */
export class Vigil {
  private deadline: number | undefined;
  private polling = false;
  private rest = 0;
  private restLeft = 0;

  resultSent(): void {
    if (this.restLeft-- > 0) return;
    this.deadline = performance.now() + AWAKE_MS;
    if (!this.polling) this.poll();
  }

  callReceived(): void {
    if (this.deadline !== undefined) this.end(performance.now() < this.deadline);
  }

  private end(paidOff: boolean): void {
    this.deadline = undefined;
    this.rest = this.restLeft = paidOff ? this.rest >> 1 : Math.min(LONGEST_REST, this.rest * 2 + 1);
  }

  private readonly poll = (): void => {
    if (this.deadline !== undefined && performance.now() >= this.deadline) this.end(false);
    this.polling = this.deadline !== undefined;
    if (this.polling) setImmediate(this.poll);
  };
}
