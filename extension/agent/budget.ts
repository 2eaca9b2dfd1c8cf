import { Halt, waitFor } from "./job";
import type { CrewDeps } from "./ports";

/**
 * Counts requests before they are sent, so that those in flight cannot carry a run past its cap. It also
 * holds them to the run's concurrency, which asks that wake together from a wait would otherwise pass.
 */
export class BudgetKeeper {
  #reserved = 0;
  /** Requests of stopped asks: sent, and so perhaps billed, but never journalled. */
  #abandoned = 0;
  readonly #queue = new Set<{ admit: () => void; turnAway: (halt: Halt) => void }>();

  constructor(private readonly deps: Pick<CrewDeps, "settings" | "usage">) {}

  /** Rejects with a `Halt` if the budget is spent. */
  reserve(signal: AbortSignal): Promise<void> {
    return waitFor(signal, (admit, turnAway) => {
      const applicant = { admit, turnAway };
      this.#queue.add(applicant);
      this.#serve();
      return () => this.#queue.delete(applicant);
    });
  }

  /** Call it after the request's usage, if any, has been recorded. */
  release({ abandoned }: { abandoned: boolean }): void {
    this.#reserved--;
    if (abandoned) this.#abandoned++;
    this.#serve();
  }

  #serve(): void {
    const { maxRequests, maxTokens, concurrency } = this.deps.settings();
    const { requests, tokens, estimated } = this.deps.usage();
    const left = maxRequests - requests - this.#abandoned;
    for (const applicant of this.#queue) {
      if (left <= 0) applicant.turnAway(spent(`its budget of ${count(maxRequests)} model requests`));
      else if (tokens >= maxTokens) {
        const used = `${estimated ? "about " : ""}${count(tokens)} tokens`;
        applicant.turnAway(spent(`${used}, and its budget is ${count(maxTokens)}`));
      } else {
        // The rest wait, not halt: a reserved request may yet be refused, and then its place is free again.
        if (this.#reserved >= Math.min(left, concurrency)) return;
        this.#reserved++;
        applicant.admit();
      }
      this.#queue.delete(applicant);
    }
  }
}

const count = (value: number) => value.toLocaleString("en-US");

function spent(what: string): Halt {
  return new Halt("budget", `The run has used ${what}. Resume it with a larger budget to go on.`);
}
