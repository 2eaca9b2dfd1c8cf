import { randomUUID } from "node:crypto";
import type { PermissionDecision, PermissionRequest } from "../../protocol/agentEvents";
import { waitFor } from "../../base/signals";
import type { Job } from "../activeAsk";
import type { CrewDeps } from "../ports";

export type Need = Omit<PermissionRequest, "requestId" | "nodeId">;

interface Applicant {
  job: Job;
  need: Need;
  decide: (decision: PermissionDecision) => void;
  /** Set once it has been put to the user. */
  requestId?: string;
}

/** Puts one prompt at a time to the user for each scope, however many subagents are waiting on it. */
export class PermissionDesk {
  /** A scope's wording is its identity: what was granted is exactly what the user read. */
  readonly #granted = new Set<string>();
  readonly #queues = new Map<string, Set<Applicant>>();

  constructor(private readonly deps: Pick<CrewDeps, "history" | "record" | "canPrompt">) {
    const scopes = new Map<string, string>();
    for (const event of deps.history) {
      if (event.type === "permission-requested") scopes.set(event.requestId, event.scope);
      const scope =
        event.type === "permission-resolved" && event.decision === "run" && scopes.get(event.requestId);
      if (scope) this.#granted.add(scope);
    }
  }

  /** Throws, in words for the model, unless the user agrees. */
  async require(job: Job, need: Need): Promise<void> {
    if (this.#granted.has(need.scope)) return;
    if (!this.deps.canPrompt) throw refused(need, "nobody is there to give it");

    const queue = this.#queues.get(need.scope) ?? new Set();
    this.#queues.set(need.scope, queue);
    const decision = await waitFor<PermissionDecision>(job.patience, (decide) => {
      const applicant = { job, need, decide };
      queue.add(applicant);
      job.waiting("permission", need.subject);
      this.#promptFirst(queue);
      return () => {
        queue.delete(applicant);
        // Later, since a signal that stops the whole run has not reached the others yet.
        queueMicrotask(() => this.#promptFirst(queue));
      };
    });
    job.executing();
    if (decision === "deny") throw refused(need, "the user said no");
  }

  permit(requestId: string, decision: PermissionDecision): boolean {
    for (const [scope, queue] of this.#queues) {
      const [first] = queue;
      if (first?.requestId !== requestId) continue;
      this.deps.record({ type: "permission-resolved", requestId, decision });
      if (decision === "run") this.#granted.add(scope);
      for (const applicant of queue) {
        if (decision === "once" && applicant.need.subject !== first.need.subject) continue;
        queue.delete(applicant);
        applicant.decide(decision);
      }
      this.#promptFirst(queue);
      return true;
    }
    return false;
  }

  #promptFirst([first]: Set<Applicant>): void {
    if (!first || first.requestId || first.job.patience.aborted) return;
    const { job, need } = first;
    first.requestId = `dwfp-${randomUUID()}`;
    job.record({ type: "permission-requested", requestId: first.requestId, nodeId: job.nodeId, ...need });
  }
}

function refused({ scope }: Need, why: string): Error {
  return new Error(
    `Refused: this needs permission to ${scope}, and ${why}. Nothing was done. Go on without it, and say in your answer what you could not do.`,
  );
}
