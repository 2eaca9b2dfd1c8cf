import { waitFor } from "../base/signals";

const DECREASE = 0.75;
const FIRST_CAUTION = 4;
const MAX_CAUTION = 16;
const FORGET_AFTER_MS = 300_000;
const FIRST_BACK_OFF_MS = 500;
const MAX_BACK_OFF_MS = 60_000;

/** Leave to make one request. One of its methods must be called, and only the first call counts. */
export interface Pass {
  served(): void;
  /** `longestBackOffMs` bounds our own pause, not the one that the provider asks for. */
  refused(retryAfterMs?: number, longestBackOffMs?: number): void;
  /** The request told nothing about the provider's load. */
  dropped(): void;
}

export function backOffMs(failures: number): number {
  return Math.min(MAX_BACK_OFF_MS, FIRST_BACK_OFF_MS * 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

/** Finds how many requests a provider takes at once: additive increase, multiplicative decrease. */
export class RateLimiter {
  limit = Infinity;
  #inFlight = 0;
  readonly #queue = new Set<(pass: Pass) => void>();
  /** Requests that were admitted together and refused together cut the limit only once. */
  #epoch = 0;
  #successes = 0;
  #failures = 0;
  /** The load last refused. Each refusal at it doubles the successes needed to try it again. */
  #ceiling = { load: Infinity, caution: 1 };
  #pause?: { until: number; timer: NodeJS.Timeout };
  #lastUsed = 0;

  get isOpen(): boolean {
    return !this.#pause && this.#inFlight < this.limit;
  }

  /** In epoch milliseconds. */
  get pausedUntil(): number | undefined {
    return this.#pause?.until;
  }

  enter(signal: AbortSignal): Promise<Pass> {
    if (this.#inFlight === 0 && Date.now() - this.#lastUsed > FORGET_AFTER_MS) {
      this.limit = this.#ceiling.load = Infinity;
    }
    return waitFor<Pass>(signal, (admit) => {
      this.#queue.add(admit);
      this.#admit();
      return () => {
        this.#queue.delete(admit);
        this.#admit();
      };
    });
  }

  endPause(): void {
    clearTimeout(this.#pause?.timer);
    this.#pause = undefined;
    this.#admit();
  }

  #admit(): void {
    for (const admit of this.#queue) {
      if (!this.isOpen) break;
      this.#queue.delete(admit);
      admit(this.#issuePass());
    }
    // A pause that nobody waits out must not keep the process alive.
    this.#pause?.timer[this.#queue.size > 0 ? "ref" : "unref"]();
  }

  #issuePass(): Pass {
    const epoch = this.#epoch;
    let hasLeft = false;
    const leave = (learn?: () => void) => {
      if (hasLeft) return;
      hasLeft = true;
      this.#inFlight--;
      this.#lastUsed = Date.now();
      learn?.();
      this.#admit();
    };
    this.#inFlight++;
    return {
      served: () => leave(() => this.#increase()),
      refused: (retryAfterMs, longestBackOffMs = Infinity) =>
        leave(() => this.#decrease(epoch, retryAfterMs, longestBackOffMs)),
      dropped: () => leave(),
    };
  }

  #increase(): void {
    this.#failures = 0;
    const limitWasReached = this.#inFlight + 1 >= this.limit;
    const caution = this.limit + 1 === this.#ceiling.load ? this.#ceiling.caution : 1;
    if (!limitWasReached || ++this.#successes < this.limit * caution) return;
    this.#successes = 0;
    this.limit++;
  }

  #decrease(epoch: number, retryAfterMs: number | undefined, longestBackOffMs: number): void {
    if (epoch === this.#epoch) {
      this.#epoch++;
      this.limit = Math.ceil(this.limit * DECREASE);
    }
    // What is still in flight is the most that the provider is known to take.
    this.limit = Math.max(1, Math.min(this.limit, this.#inFlight));
    this.#successes = 0;
    const load = this.#inFlight + 1;
    const caution = load === this.#ceiling.load ? this.#ceiling.caution * 2 : FIRST_CAUTION;
    // Where a refusal pauses everybody, a failed try is dear.
    this.#ceiling = { load, caution: retryAfterMs ? MAX_CAUTION : Math.min(MAX_CAUTION, caution) };

    // With others in flight, the next to finish is the cue to go on, so a timed pause would only idle.
    const backOff = this.#inFlight === 0 ? Math.min(backOffMs(++this.#failures), longestBackOffMs) : 0;
    this.#pauseFor(Math.max(backOff, retryAfterMs ?? 0));
  }

  #pauseFor(ms: number): void {
    const until = Date.now() + Math.ceil(ms);
    if (ms === 0 || until <= (this.#pause?.until ?? 0)) return;
    clearTimeout(this.#pause?.timer);
    this.#pause = { until, timer: setTimeout(() => this.endPause(), ms) };
  }
}

const limiters = new Map<string, RateLimiter>();

/** One for all runs in the process, since they draw on the same rate limit. */
export function rateLimiterOf(provider: string): RateLimiter {
  const limiter = limiters.get(provider) ?? new RateLimiter();
  limiters.set(provider, limiter);
  return limiter;
}
