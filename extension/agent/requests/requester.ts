import { ModelFault, type ModelPort, type ModelReply, type ModelRequest } from "../../protocol/model";
import { BudgetKeeper } from "./budget";
import { backOffMs, type Gate, gateOf, type Pass } from "../../models/rateLimiter";
import { abortable, waitFor } from "../../base/signals";
import { Halt, type Job } from "../activeAsk";
import { Meter } from "./meter";
import type { CrewDeps } from "../ports";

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

interface Errand {
  job: Job;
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
    private readonly deps: CrewDeps,
    private readonly halt: AbortController,
    private readonly onActivity: () => void,
  ) {
    this.#budget = new BudgetKeeper(deps);
    this.#meter = new Meter(deps);
  }

  async send(errand: Errand): Promise<void> {
    const { job, model } = errand;
    job.patience.throwIfAborted();
    this.#meter.billEarlierSitting();
    const losses = { silences: 0, breaks: 0 };
    for (let failures = 0; ;) {
      const fault = await this.#attempt(errand, losses);
      if (!fault) return;
      if (losses.silences >= MAX_SILENCES) throw unusable(model, `went silent ${MAX_SILENCES} times`);
      if (losses.breaks >= MAX_BREAKS) throw unusable(model, `broke off ${MAX_BREAKS} times`);
      if (fault instanceof GivenUp) continue;
      job.waiting("provider", fault.message);
      // The gate paces throttling. A request that alone keeps failing must not ride on others' successes.
      if (fault.kind !== "throttled" && failures++ > 0) await this.#rest(job, backOffMs(failures));
    }
  }

  /** Resolves to the reason to try again, if there is one. */
  async #attempt(errand: Errand, losses: Losses): Promise<ModelFault | GivenUp | undefined> {
    const { job, model } = errand;
    const gate = gateOf(model.provider);
    await this.#budget.reserve(job.patience);
    try {
      const pass = await this.#enter(job, gate);
      try {
        job.patience.throwIfAborted();
        // Others may have spent the tokens while this one waited at the gate.
        const spent = this.#budget.halt();
        if (spent) throw spent;
        job.executing();
        await this.#exchange(errand, losses);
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
      job.retry = undefined;
      this.#budget.release();
      if (!job.stop.aborted) this.#reportLimit(job, model.provider, gate);
    }
  }

  #enter(job: Job, gate: Gate): Promise<Pass> {
    if (!gate.isOpen && !job.isWaiting)
      job.waiting("provider", "The provider is taking no more requests at once.");
    job.retry = () => gate.endPause();
    return gate.enter(job.patience);
  }

  async #exchange({ job, model, request, onReply }: Errand, losses: Losses): Promise<void> {
    const attempt = new AbortController();
    const signal = AbortSignal.any([job.stop, attempt.signal]);
    job.retry = () => attempt.abort(new GivenUp());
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
    const tab = this.#meter.open(job.nodeId, model.id, request);
    // In the tick of the stop, because the run's journal may close right after it.
    const billGivenUp = () => tab.bill();
    signal.addEventListener("abort", billGivenUp);
    try {
      const reply = await abortable(signal, () => model.send(request, signal, onActivity));
      onReply(reply);
      tab.bill(reply);
    } catch (error) {
      const kind = error instanceof ModelFault ? error.kind : "";
      const brokeOff = heard && (kind === "network" || kind === "overloaded");
      if (brokeOff) losses.breaks++;
      if (brokeOff || BILLED_FAULTS.includes(kind)) tab.bill();
      else tab.waive();
      throw error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener("abort", billGivenUp);
    }
  }

  async #rest(job: Job, ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await waitFor(job.patience, (wake) => {
      job.retry = wake;
      timer = setTimeout(wake, ms);
    }).finally(() => {
      job.retry = undefined;
      clearTimeout(timer);
    });
  }

  #reportLimit(job: Job, provider: string, { limit }: Gate): void {
    if (limit === Infinity || limit === this.#reportedLimits.get(provider)) return;
    this.#reportedLimits.set(provider, limit);
    job.record({ type: "concurrency-changed", provider, limit });
  }
}

function unusable({ name }: ModelPort, what: string): Halt {
  return new Halt("provider", `${name} ${what} on one request. Resume the run later, or with another model.`);
}
