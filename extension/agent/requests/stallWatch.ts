const NOTICE_MS = 20 * 60_000;

/** Speaks up once when asks are open and none has moved for a long time. */
export class StallWatch {
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly onStall: (silentMs: number) => void,
    private readonly ms = NOTICE_MS,
  ) {}

  start(): void {
    this.#timer ??= setTimeout(() => this.onStall(this.ms), this.ms).unref();
  }

  /** Also arms it again after it has spoken. */
  progress(): void {
    this.#timer?.refresh();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}
