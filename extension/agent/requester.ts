import { ModelFault, type ModelPort, type ModelReply, type ModelRequest } from "../protocol/model";
import { BudgetKeeper } from "./budget";
import { backOffMs, type Gate, gateOf, type Pass } from "./gate";
import { abortable, Halt, type Job, waitFor } from "./job";
import type { CrewDeps } from "./ports";
import { tokensIn } from "./tokens";

const SILENCE_MS = 300_000;
const PASSING_FAULTS = ["throttled", "overloaded", "network"];
const HALTING_FAULTS = ["quota", "signIn", "missingModel"];
/** The model did the work, so the provider bills it, though nothing usable came back. */
const BILLED_FAULTS = ["brokenToolJson", "outputLimit", "emptyReply", "filtered"];

/** Ends a request that is then made again. */
class GivenUp extends Error {}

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
  readonly #reportedLimits = new Map<string, number>();

  constructor(
    private readonly deps: CrewDeps,
    private readonly halt: AbortController,
    private readonly onActivity: () => void,
  ) {
    this.#budget = new BudgetKeeper(deps);
  }

  async send(errand: Errand): Promise<void> {
    const { job } = errand;
    for (let failures = 0; ;) {
      const fault = await this.#attempt(errand);
      if (!fault) return;
      if (fault instanceof GivenUp) continue;
      job.waiting("provider", fault.message);
      // The gate paces throttling. A request that alone keeps failing must not ride on others' successes.
      if (fault.kind !== "throttled" && failures++ > 0) await this.#rest(job, backOffMs(failures));
    }
  }

  /** Resolves to the reason to try again, if there is one. */
  async #attempt(errand: Errand): Promise<ModelFault | GivenUp | undefined> {
    const { job, model } = errand;
    const gate = gateOf(model.provider);
    let sent = false;
    await this.#budget.reserve(job.patience);
    try {
      const pass = await this.#enter(job, gate);
      try {
        job.patience.throwIfAborted();
        job.executing();
        sent = true;
        await this.#exchange(errand);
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
      this.#budget.release({ abandoned: sent && job.stop.aborted });
      if (!job.stop.aborted) this.#reportLimit(job, model.provider, gate);
    }
  }

  #enter(job: Job, gate: Gate): Promise<Pass> {
    if (!gate.isOpen && !job.isWaiting)
      job.waiting("provider", "The provider is taking no more requests at once.");
    job.retry = () => gate.endPause();
    return gate.enter(job.patience);
  }

  async #exchange({ job, model, request, onReply }: Errand): Promise<void> {
    const attempt = new AbortController();
    const signal = AbortSignal.any([job.stop, attempt.signal]);
    job.retry = () => attempt.abort(new GivenUp());
    const silence = setTimeout(job.retry, this.deps.silenceMs ?? SILENCE_MS);
    let heard = false;
    const onActivity = () => {
      if (signal.aborted) return;
      heard = true;
      silence.refresh();
      this.onActivity();
    };
    const bill = (reply?: ModelReply) => {
      const usage = reply?.usage;
      const spent = usage
        ? { tokens: usage.inputTokens + usage.outputTokens }
        : {
            tokens: tokensIn([...request.messages, ...request.tools, ...(reply ? [reply] : [])]),
            estimated: true,
          };
      job.record({ type: "usage-updated", nodeId: job.nodeId, model: model.id, ...spent });
    };
    try {
      const reply = await abortable(signal, () => model.send(request, signal, onActivity));
      onReply(reply);
      bill(reply);
    } catch (error) {
      const kind = error instanceof ModelFault ? error.kind : "";
      if (error instanceof GivenUp || BILLED_FAULTS.includes(kind) || (heard && kind === "network")) bill();
      throw error;
    } finally {
      clearTimeout(silence);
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
