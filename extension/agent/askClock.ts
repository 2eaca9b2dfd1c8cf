const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Measures an ask's work against its time limit. Waits for a slot, a back-off or a person do not count. */
export class AskClock {
  #isWorking = false;
  #isPaused = false;
  #running?: { since: number; timer: NodeJS.Timeout };

  constructor(
    private leftMs = Infinity,
    private readonly onExpiry = () => {},
  ) {}

  /** For a request in flight or a tool call. */
  async count<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isWorking = true;
    this.#update();
    try {
      return await work();
    } finally {
      this.#isWorking = false;
      this.#update();
    }
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    this.#update();
  }

  #update(): void {
    if (this.#running) {
      clearTimeout(this.#running.timer);
      this.leftMs -= performance.now() - this.#running.since;
      this.#running = undefined;
    }
    if (!this.#isWorking || this.#isPaused || this.leftMs > LONGEST_TIMER_MS) return;
    const timer = setTimeout(this.onExpiry, Math.max(0, this.leftMs)).unref();
    this.#running = { since: performance.now(), timer };
  }
}
