import type { AgentEvent } from "../../protocol/agentEvents";
import type { ModelReply, ModelRequest } from "../../protocol/model";
import type { AgentDeps } from "../ports";
import { tokensIn } from "../../models/tokens";

type Sent = Extract<AgentEvent, { type: "request-sent" }>;

/** One request's place in the run's usage. Only the first call of either method counts. */
export interface OpenRequest {
  bill(reply?: ModelReply): void;
  waive(): void;
}

/** Journals a request before it is sent, so that it counts even if the process dies while it is in flight. */
export class Meter {
  /** By node, since an ask has one request at a time. */
  readonly #cutOff = new Map<string, Sent>();

  constructor(private readonly deps: Pick<AgentDeps, "history" | "record">) {
    for (const event of deps.history) {
      if (event.type === "request-sent") this.#cutOff.set(event.nodeId, event);
      if (event.type === "usage-updated" || event.type === "request-refused")
        this.#cutOff.delete(event.nodeId);
    }
  }

  billEarlierSession(): void {
    for (const sent of this.#cutOff.values()) this.deps.record(usageOf(sent));
    this.#cutOff.clear();
  }

  open(nodeId: string, model: string, { messages, tools }: ModelRequest): OpenRequest {
    const sent: Sent = { type: "request-sent", nodeId, model, tokens: tokensIn([...messages, ...tools]) };
    this.deps.record(sent);
    let isOpen = true;
    const close = (event: AgentEvent) => {
      if (isOpen) this.deps.record(event);
      isOpen = false;
    };
    return {
      bill: (reply) => close(usageOf(sent, reply)),
      waive: () => close({ type: "request-refused", nodeId }),
    };
  }
}

function usageOf({ nodeId, model, tokens }: Sent, reply?: ModelReply): AgentEvent {
  const spent = reply?.usage
    ? { tokens: reply.usage.inputTokens + reply.usage.outputTokens }
    : { tokens: tokens + tokensIn(reply ? [reply] : []), estimated: true };
  return { type: "usage-updated", nodeId, model, ...spent };
}
