import { randomUUID } from "node:crypto";
import type { PermissionDecision, PermissionRequest } from "../../protocol/agentEvents";
import { waitFor } from "../../base/signals";
import type { ActiveAsk } from "../activeAsk";
import type { AgentDeps } from "../ports";

export type Need = Omit<PermissionRequest, "requestId" | "nodeId">;

export class PermissionRefused extends Error {}

interface Waiter {
  active: ActiveAsk;
  need: Need;
  decide: (decision: PermissionDecision) => void;
  /** Set once it has been put to the user. */
  requestId?: string;
}

/** Puts one prompt at a time to the user for each scope, however many subagents are waiting on it. */
export class PermissionPrompts {
  /** A scope's wording is its identity: what was granted is exactly what the user read. */
  readonly #granted = new Set<string>();
  readonly #queues = new Map<string, Set<Waiter>>();

  constructor(private readonly deps: Pick<AgentDeps, "history" | "record" | "canPrompt">) {
    const scopes = new Map<string, string>();
    for (const event of deps.history) {
      if (event.type === "permission-requested") scopes.set(event.requestId, event.scope);
      const scope =
        event.type === "permission-resolved" && event.decision === "run" && scopes.get(event.requestId);
      if (scope) this.#granted.add(scope);
    }
  }

  /** Throws, in words for the model, unless the user agrees. */
  async require(active: ActiveAsk, need: Need): Promise<void> {
    if (this.#granted.has(need.scope)) return;
    if (!this.deps.canPrompt) throw refused(active, need, "nobody is there to give it");

    const queue = this.#queues.get(need.scope) ?? new Set();
    this.#queues.set(need.scope, queue);
    const decision = await waitFor<PermissionDecision>(active.stopWaiting, (decide) => {
      const waiter = { active, need, decide };
      queue.add(waiter);
      active.waiting("permission", need.subject);
      this.#promptFirst(queue);
      return () => {
        queue.delete(waiter);
        // Later, since a signal that stops the whole run has not reached the others yet.
        queueMicrotask(() => this.#promptFirst(queue));
      };
    });
    active.executing();
    if (decision === "deny") throw refused(active, need, "the user said no");
  }

  permit(requestId: string, decision: PermissionDecision): boolean {
    for (const [scope, queue] of this.#queues) {
      const [first] = queue;
      if (first?.requestId !== requestId) continue;
      this.deps.record({ type: "permission-resolved", requestId, decision });
      if (decision === "run") this.#granted.add(scope);
      for (const waiter of queue) {
        if (!isCovered(waiter, first, decision)) continue;
        queue.delete(waiter);
        waiter.decide(decision);
      }
      this.#promptFirst(queue);
      return true;
    }
    return false;
  }

  #promptFirst([first]: Set<Waiter>): void {
    if (!first || first.requestId || first.active.stopWaiting.aborted) return;
    const { active, need } = first;
    first.requestId = `dwfp-${randomUUID()}`;
    active.record({
      type: "permission-requested",
      requestId: first.requestId,
      nodeId: active.nodeId,
      ...need,
    });
  }
}

/** A prompt names one subagent and one command or path, so only "for this run" reaches beyond what it shows. */
function isCovered(waiter: Waiter, shown: Waiter, decision: PermissionDecision): boolean {
  if (decision === "once") return waiter === shown;
  return decision === "run" || waiter.need.subject === shown.need.subject;
}

function refused(active: ActiveAsk, need: Need, why: string): Error {
  active.record({ type: "permission-refused", nodeId: active.nodeId, ...need });
  return new PermissionRefused(
    `Refused: this needs permission to ${need.scope}, and ${why}. Nothing was done. Go on without it, and say in your answer what you could not do.`,
  );
}
