import { t } from "@vscode/l10n";
import { abortable, waitFor } from "../../base/signals";
import { backOffMs, type Pass, type RateLimiter, rateLimiterOf } from "../../models/rateLimiter";
import { ModelFault, type ModelPort } from "../../protocol/model";
import { type ActiveAsk, Halt } from "../activeAsk";
import type { AgentDeps } from "../ports";
import { attempt, GivenUp, type Request, Silence } from "./attempt";
import { BudgetKeeper } from "./budget";
import { Meter } from "./meter";
import { ProviderHealth } from "./providerHealth";

const SILENCE_MS = 300_000;
/** Each of these is paid for, so one request must not spend the budget on them. */
const MAX_SILENCES = 4;
const MAX_BREAKS = 8;
const PASSING_FAULTS = ["throttled", "overloaded", "network"];
const HALTING_FAULTS = ["quota", "signIn", "missingModel"];

/** How one request has fared so far. */
interface Tries {
  silences: number;
  breaks: number;
  failures: number;
}

/** Why a request is to be sent again, and how long it rests first. */
interface Setback {
  cause?: string;
  restMs: number;
}

export function haltFor(error: unknown): Halt | undefined {
  if (error instanceof Halt) return error;
  const halts = error instanceof ModelFault && HALTING_FAULTS.includes(error.kind);
  return halts ? new Halt("provider", error.message) : undefined;
}

/** Gets a reply out of a provider: within the budget and the rate limit, and past every passing fault. */
export class Requester {
  readonly #budget: BudgetKeeper;
  readonly #meter: Meter;
  readonly #health = new Map<string, ProviderHealth>();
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
    const limiter = rateLimiterOf(model.provider);
    const tries = { silences: 0, breaks: 0, failures: 0 };
    await this.healthOf(model).whileSending(async () => {
      for (let setback; (setback = await this.#try(outgoing, limiter, tries));) {
        const { cause, restMs } = setback;
        const retryAt = Math.max(Date.now() + restMs, limiter.pausedUntil ?? 0);
        const isTimed = restMs > 0 || limiter.pausedUntil || limiter.isOpen;
        if (cause) active.waiting("provider", cause, { retryAt: isTimed ? retryAt : undefined });
        if (restMs > 0) await rest(active, restMs, limiter);
      }
    });
  }

  healthOf({ id }: ModelPort): ProviderHealth {
    const health =
      this.#health.get(id) ??
      new ProviderHealth(this.#meter.wasServedBy(id), this.deps.openAsks, this.deps.outageLimits);
    this.#health.set(id, health);
    return health;
  }

  /** Undefined once the reply has come. */
  async #try(outgoing: Request, limiter: RateLimiter, tries: Tries): Promise<Setback | undefined> {
    const { active, model } = outgoing;
    const health = this.healthOf(model);
    await this.#budget.reserve(active.stopWaiting);
    let pass: Pass | undefined;
    let fault: unknown;
    try {
      pass = await enter(active, limiter);
      active.stopWaiting.throwIfAborted();
      // Others may have spent the tokens while this one waited for the rate limit.
      const spent = this.#budget.halt();
      if (spent) throw spent;
      active.executing();
      // Doubled each time, or a model that thinks for long before its first word would never get through.
      const silenceMs = (this.deps.silenceMs ?? SILENCE_MS) * 2 ** tries.silences;
      await attempt(outgoing, this.#meter, silenceMs, () => {
        health.accepted();
        this.onActivity();
      });
      pass.served();
      return undefined;
    } catch (error) {
      try {
        const setback = this.#setbackFrom(error, model, tries, pass);
        if (setback) return setback;
        fault = error;
      } catch (halt) {
        fault = halt;
      }
      // Before the pass is handed back, or the next in line would be sent to a spent quota.
      const halt = haltFor(fault);
      if (halt) this.halt.abort(halt);
    } finally {
      pass?.dropped();
      active.retry = undefined;
      this.#budget.release();
      if (!active.stop.aborted) this.#reportLimit(active, model.provider, limiter);
    }
    const isGenuine = fault instanceof ModelFault && !haltFor(fault) && fault.isGenuine;
    if (isGenuine && !(await abortable(active.stop, () => isGenuine))) return { restMs: 0 };
    throw fault;
  }

  /** Undefined if trying again would not help. Throws a `Halt` if the provider has had its chances. */
  #setbackFrom(error: unknown, model: ModelPort, tries: Tries, pass?: Pass): Setback | undefined {
    if (error instanceof GivenUp) return { restMs: 0 };
    if (!(error instanceof ModelFault)) return undefined;
    const isPassing = PASSING_FAULTS.includes(error.kind);
    if (error.billed && !isPassing) this.healthOf(model).accepted();
    if (!isPassing) return undefined;
    const timeLeft = this.healthOf(model).failed(error);
    const advice = t("Resume the run later, or with another model.");
    if (error instanceof Silence) {
      if (++tries.silences < MAX_SILENCES) return { cause: error.message, restMs: 0 };
      throw new Halt(
        "provider",
        t("{0} went silent {1} times on one request. {2}", model.name, MAX_SILENCES, advice),
      );
    }
    if (error.billed && ++tries.breaks >= MAX_BREAKS)
      throw new Halt(
        "provider",
        t("{0} broke off {1} times on one request. {2}", model.name, MAX_BREAKS, advice),
      );
    pass?.refused(error.retryAfterMs, timeLeft);
    // The limiter paces throttling. A request that alone keeps failing must not ride on others' successes.
    const rests = error.kind !== "throttled" && tries.failures++ > 0;
    return { cause: error.message, restMs: rests ? Math.min(backOffMs(tries.failures), timeLeft) : 0 };
  }

  #reportLimit(active: ActiveAsk, provider: string, { limit }: RateLimiter): void {
    if (limit === Infinity || limit === this.#reportedLimits.get(provider)) return;
    this.#reportedLimits.set(provider, limit);
    active.record({ type: "concurrency-changed", provider, limit });
  }
}

function enter(active: ActiveAsk, limiter: RateLimiter): Promise<Pass> {
  if (!limiter.isOpen && !active.isWaiting)
    active.waiting("provider", t("The provider is taking no more requests at once."), {
      retryAt: limiter.pausedUntil,
    });
  active.retry = () => limiter.endPause();
  return limiter.enter(active.stopWaiting);
}

async function rest(active: ActiveAsk, ms: number, limiter: RateLimiter): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await waitFor(active.stopWaiting, (wake) => {
    active.retry = () => {
      limiter.endPause();
      wake();
    };
    timer = setTimeout(wake, ms);
  }).finally(() => {
    active.retry = undefined;
    clearTimeout(timer);
  });
}
