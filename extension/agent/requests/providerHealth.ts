import { t } from "@vscode/l10n";
import { waitFor } from "../../base/signals";
import type { ModelFault } from "../../protocol/model";
import { formatDuration } from "../../wording/words";
import { type ActiveAsk, Halt } from "../activeAsk";

export interface OutageLimits {
  /** For a server that has never answered, whose address is probably wrong. */
  atFirstMs: number;
  laterMs: number;
}

const OUTAGE_LIMITS: OutageLimits = { atFirstMs: 30_000, laterMs: 600_000 };
const MAX_REFUSED_ASKS = 3;
/** Time for an ask that is between two tries to send again. */
const SETTLING_MS = 200;
/** Time for the run's other asks to reach the provider. They may never: one can be queued behind a held ask. */
const OTHER_ASKS_MS = 5000;

/** How one model has served this session, and whether the run should stop rather than go on trying it. */
export class ProviderHealth {
  #hasAnswered = false;
  #failingSince?: number;
  /** The asks that have a request in flight or waiting to be sent. */
  #sending = 0;
  #refusedAsks = 0;
  #lastRefusal = "";
  readonly #held = new Set<{ release: () => void; stop: (halt: Halt) => void }>();
  #settling?: NodeJS.Timeout;

  constructor(
    private hasAccepted: boolean,
    private readonly openAsks: () => number,
    private readonly limits = OUTAGE_LIMITS,
  ) {}

  async whileSending(send: () => Promise<void>): Promise<void> {
    this.#sending++;
    clearTimeout(this.#settling);
    try {
      await send();
    } finally {
      if (--this.#sending === 0) this.#failingSince = undefined;
      this.#decideWhenQuiet();
    }
  }

  /** Some of a reply came. */
  accepted(): void {
    this.hasAccepted = this.#hasAnswered = true;
    this.#failingSince = undefined;
    for (const { release } of this.#held) release();
    this.#held.clear();
  }

  /** Gives the time left for trying again. Throws a `Halt` if there is none. */
  failed({ kind, message, retryAfterMs = 0 }: ModelFault): number {
    // A 5xx may come from a gateway with nothing behind it.
    this.#hasAnswered ||= kind === "throttled" || retryAfterMs > 0;
    const limit = this.#hasAnswered ? this.limits.laterMs : this.limits.atFirstMs;
    const left = (this.#failingSince ??= Date.now()) + limit - Date.now();
    if (retryAfterMs > limit)
      throw new Halt(
        "provider",
        t(
          "The provider asks for a wait of {0}. Resume the run after that. {1}",
          formatDuration(retryAfterMs),
          message,
        ),
      );
    if (left > 0) return left;
    throw new Halt(
      "provider",
      t(
        "The provider has failed for {0}. Resume the run when it is back. {1}",
        formatDuration(limit),
        message,
      ),
    );
  }

  /**
   * While the provider has accepted nothing, a refusal may be the fault of its set-up and not of the ask. A script
   * that caught it would journal it for good. So this resolves only when the script may be told, and rejects with
   * a `Halt`, which leaves the ask for a resume, if the provider turns out to refuse everything.
   */
  async holdRefusal(active: ActiveAsk, { message }: ModelFault): Promise<void> {
    if (this.hasAccepted) return;
    this.#lastRefusal = message;
    const yields = ++this.#refusedAsks < MAX_REFUSED_ASKS;
    await waitFor(active.stopWaiting, (release, stop) => {
      const held = { release, stop };
      this.#held.add(held);
      this.#decideWhenQuiet();
      active.waiting("provider", message, { yields });
      return () => this.#held.delete(held);
    });
    active.executing();
  }

  #decideWhenQuiet(): void {
    clearTimeout(this.#settling);
    if (this.#sending > 0 || this.#held.size === 0) return;
    const expectsOthers = this.#refusedAsks < MAX_REFUSED_ASKS && this.openAsks() > this.#held.size;
    this.#settling = setTimeout(
      () => {
        const message = t(
          "The provider has refused {0} asks and accepted none. Mend the cause or choose another model, then resume the run. {1}",
          this.#refusedAsks,
          this.#lastRefusal,
        );
        for (const { release, stop } of this.#held) {
          if (this.#refusedAsks < MAX_REFUSED_ASKS) release();
          else stop(new Halt("provider", message));
        }
        this.#held.clear();
      },
      expectsOthers ? OTHER_ASKS_MS : SETTLING_MS,
    );
  }
}
