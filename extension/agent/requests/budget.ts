import { spendingOf, spentBudgets } from "../../protocol/budget";
import { formatCount, formatMoney } from "../../wording/words";
import { waitFor } from "../../base/signals";
import { Halt } from "../activeAsk";
import type { AgentDeps } from "../ports";

/**
 * Counts requests before they are sent, so that those in flight cannot carry a run past its cap. It also
 * holds them to the run's concurrency, which asks that wake together from a wait would otherwise pass.
 */
export class BudgetKeeper {
  #reserved = 0;
  readonly #queue = new Set<{ admit: () => void; turnAway: (halt: Halt) => void }>();

  constructor(private readonly deps: Pick<AgentDeps, "settings" | "usage">) {}

  /** Rejects with a `Halt` if the budget is spent. */
  reserve(signal: AbortSignal): Promise<void> {
    return waitFor(signal, (admit, turnAway) => {
      const waiter = { admit, turnAway };
      this.#queue.add(waiter);
      this.#serve();
      return () => this.#queue.delete(waiter);
    });
  }

  /** Call it after the request's usage, if any, has been recorded. */
  release(): void {
    this.#reserved--;
    this.#serve();
  }

  /** Why no more may be sent, if the budget is spent. */
  halt(): Halt | undefined {
    const [settings, usage] = [this.deps.settings(), this.deps.usage()];
    const kinds = spentBudgets(settings, usage);
    if (kinds.length === 0) return undefined;
    const { maxRequests, maxTokens, maxCost } = settings;
    const { maxTokens: tokens, maxCost: cost } = spendingOf(usage);
    if (kinds.includes("maxCost"))
      return spent(`${formatMoney(cost)}, and its budget is ${formatMoney(maxCost)}`);
    if (kinds.includes("maxRequests"))
      return spent(`its budget of ${formatCount(maxRequests)} model requests`);
    return spent(
      `${usage.estimated ? "about " : ""}${formatCount(tokens)} tokens, and its budget is ${formatCount(maxTokens)}`,
    );
  }

  #serve(): void {
    const { maxRequests, concurrency } = this.deps.settings();
    const room = Math.min(maxRequests - this.deps.usage().requests, concurrency);
    const halt = this.halt();
    for (const waiter of this.#queue) {
      if (halt) waiter.turnAway(halt);
      else {
        // The rest wait, not halt: a reserved request may yet be refused, and then its place is free again.
        if (this.#reserved >= room) return;
        this.#reserved++;
        waiter.admit();
      }
      this.#queue.delete(waiter);
    }
  }
}

function spent(what: string): Halt {
  return new Halt("budget", `The run has used ${what}. Resume it with a larger budget to go on.`);
}
