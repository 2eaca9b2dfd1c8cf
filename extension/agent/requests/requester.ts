import { ModelFault, type ModelPort, type ModelReply, type ModelRequest } from "../../protocol/model";
import { BudgetKeeper } from "./budget";
import { backOffMs, type RateLimiter, rateLimiterOf, type Pass } from "../../models/rateLimiter";
import { abortable, waitFor } from "../../base/signals";
import { Halt, type ActiveAsk } from "../activeAsk";
import { Meter } from "./meter";
import type { AgentDeps } from "../ports";

const SILENCE_MS = 300_000;
/** Each of these is paid for, so one request must not spend the budget on them. */
const MAX_SILENCES = 4;
const MAX_BREAKS = 8;
const PASSING_FAULTS = ["throttled", "overloaded", "network"];
const HALTING_FAULTS = ["quota", "signIn", "missingModel"];
/** The model did the work, so the provider bills it, though nothing usable came back. */
const BILLED_FAULTS = ["brokenToolJson", "outputLimit", "emptyReply", "filtered"];

/** Ends a request that is then made again. */
class GivenUp extends Error {}

/** How often one request has come to nothing after the provider took it. */
interface Losses {
  silences: number;
  breaks: number;
}

interface Request {
  active: ActiveAsk;
  model: ModelPort;
  request: ModelRequest;
  /** Called in the same tick as the usage is recorded, so that the two reach the disk together. */
  onReply: (reply: ModelReply) => void;
}

export function haltFor(error: unknown): Halt | undefined {
  if (error instanceof Halt) return error;
  const halts = error instanceof ModelFault && HALTING_FAULTS.includes(error.kind);
  return halts ? new Halt("provider", error.message) : undefined;
}

/** Gets a reply out of a provider: within the budget, through the gate, and past every passing fault. */
export class Requester {
  readonly #budget: BudgetKeeper;
  readonly #meter: Meter;
  readonly #reportedLimits = new Map<string, number>();

  constructor(
    private readonly deps: AgentDeps,
    private readonly halt: AbortController,
    private readonly onActivity: () => void,
  ) {
    this.#budget = new BudgetKeeper(deps);
    this.#meter = new Meter(deps);
  }

  async send(outgoing: Request): Promise<void> {
    const { active, model } = outgoing;
    active.stopWaiting.throwIfAborted();
    this.#meter.billEarlierSession();
    const losses = { silences: 0, breaks: 0 };
    for (let failures = 0; ;) {
      const fault = await this.#attempt(outgoing, losses);
      if (!fault) return;
      if (losses.silences >= MAX_SILENCES) throw unusable(model, `went silent ${MAX_SILENCES} times`);
      if (losses.breaks >= MAX_BREAKS) throw unusable(model, `broke off ${MAX_BREAKS} times`);
      if (fault instanceof GivenUp) continue;
      active.waiting("provider", fault.message);
      // The gate paces throttling. A request that alone keeps failing must not ride on others' successes.
      if (fault.kind !== "throttled" && failures++ > 0) await this.#rest(active, backOffMs(failures));
    }
  }

  /** Resolves to the reason to try again, if there is one. */
  async #attempt(outgoing: Request, losses: Losses): Promise<ModelFault | GivenUp | undefined> {
    const { active, model } = outgoing;
    const limiter = rateLimiterOf(model.provider);
    await this.#budget.reserve(active.stopWaiting);
    try {
      const pass = await this.#enter(active, limiter);
      try {
        active.stopWaiting.throwIfAborted();
        // Others may have spent the tokens while this one waited at the gate.
        const spent = this.#budget.halt();
        if (spent) throw spent;
        active.executing();
        await this.#exchange(outgoing, losses);
        pass.served();
        return undefined;
      } catch (error) {
        // Before the pass is handed back, or the next in line would be sent to a spent quota.
        const halt = haltFor(error);
        if (halt) this.halt.abort(halt);
        if (error instanceof ModelFault && PASSING_FAULTS.includes(error.kind)) {
          pass.refused(error.retryAfterMs);
          return error;
        }
        pass.dropped();
        if (error instanceof GivenUp) return error;
        throw error;
      }
    } finally {
      active.retry = undefined;
      this.#budget.release();
      if (!active.stop.aborted) this.#reportLimit(active, model.provider, limiter);
    }
  }

  #enter(active: ActiveAsk, limiter: RateLimiter): Promise<Pass> {
    if (!limiter.isOpen && !active.isWaiting)
      active.waiting("provider", "The provider is taking no more requests at once.");
    active.retry = () => limiter.endPause();
    return limiter.enter(active.stopWaiting);
  }

  async #exchange({ active, model, request, onReply }: Request, losses: Losses): Promise<void> {
    const attempt = new AbortController();
    const signal = AbortSignal.any([active.stop, attempt.signal]);
    active.retry = () => attempt.abort(new GivenUp());
    // Doubled each time, or a model that thinks for long before its first word would never get through.
    const silenceMs = (this.deps.silenceMs ?? SILENCE_MS) * 2 ** losses.silences;
    const silence = setTimeout(() => {
      losses.silences++;
      attempt.abort(new GivenUp());
    }, silenceMs);
    let heard = false;
    const onActivity = () => {
      if (signal.aborted) return;
      heard = true;
      silence.refresh();
      this.onActivity();
    };
    const metered = this.#meter.open(active.nodeId, model.id, request);
    // In the tick of the stop, because the run's journal may close right after it.
    const billGivenUp = () => metered.bill();
    signal.addEventListener("abort", billGivenUp);
    try {
      const reply = await abortable(signal, () => model.send(request, signal, onActivity));
      onReply(reply);
      metered.bill(reply);
    } catch (error) {
      const kind = error instanceof ModelFault ? error.kind : "";
      const brokeOff = heard && (kind === "network" || kind === "overloaded");
      if (brokeOff) losses.breaks++;
      if (brokeOff || BILLED_FAULTS.includes(kind)) metered.bill();
      else metered.waive();
      throw error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", billGivenUp);
    }
  }

  async #rest(active: ActiveAsk, ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await waitFor(active.stopWaiting, (wake) => {
      active.retry = wake;
      timer = setTimeout(wake, ms);
    }).finally(() => {
      active.retry = undefined;
      clearTimeout(timer);
    });
  }

  #reportLimit(active: ActiveAsk, provider: string, { limit }: RateLimiter): void {
    if (limit === Infinity || limit === this.#reportedLimits.get(provider)) return;
    this.#reportedLimits.set(provider, limit);
    active.record({ type: "concurrency-changed", provider, limit });
  }
}

function unusable({ name }: ModelPort, what: string): Halt {
  return new Halt("provider", `${name} ${what} on one request. Resume the run later, or with another model.`);
}
