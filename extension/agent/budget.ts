import { Halt, waitFor } from "./job";
import type { CrewDeps } from "./ports";

/** Counts requests before they are sent, so that those in flight cannot carry a run past its cap. */
export class BudgetKeeper {
  #reserved = 0;
  /** Requests of stopped asks: sent, and so perhaps billed, but never journalled. */
  #abandoned = 0;
  readonly #waiting = new Set<() => void>();

  constructor(private readonly deps: Pick<CrewDeps, "settings" | "usage">) {}

  /** Throws a `Halt` if the budget is spent. */
  async reserve(signal: AbortSignal): Promise<void> {
    // A reserved request may yet be refused, and then its place is free again.
    while (this.#requestsLeft() <= this.#reserved) {
      await waitFor(signal, (wake) => {
        this.#waiting.add(wake);
        return () => this.#waiting.delete(wake);
      });
    }
    this.#reserved++;
  }

  /** Call it after the request's usage, if any, has been recorded. */
  release({ abandoned }: { abandoned: boolean }): void {
    this.#reserved--;
    if (abandoned) this.#abandoned++;
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  #requestsLeft(): number {
    const { maxRequests, maxTokens } = this.deps.settings();
    const { requests, tokens, estimated } = this.deps.usage();
    const left = maxRequests - requests - this.#abandoned;
    if (left <= 0) throw spent(`its budget of ${count(maxRequests)} model requests`);
    if (tokens < maxTokens) return left;
    throw spent(`${estimated ? "about " : ""}${count(tokens)} tokens, and its budget is ${count(maxTokens)}`);
  }
}

const count = (value: number) => value.toLocaleString("en-US");

function spent(what: string): Halt {
  return new Halt("budget", `The run has used ${what}. Resume it with a larger budget to go on.`);
}
