import { priced } from "../../models/prices";
import { BYTES_PER_TOKEN, tokensIn } from "../../models/tokens";
import type { AgentEvent } from "../../protocol/agentEvents";
import type { ModelInfo, ModelReply, ModelRequest } from "../../protocol/model";
import type { RequestUsage } from "../../protocol/usage";
import type { AgentDeps } from "../ports";

type Sent = Extract<AgentEvent, { type: "request-sent" }>;

/** One request's place in the run's usage. Only the first call of `bill` or `waive` counts. */
export interface OpenRequest {
  /** What has come is paid for, even if the reply never ends. */
  received(piece: string): void;
  bill(reply?: ModelReply): void;
  waive(): void;
}

/** Journals a request before it is sent, so that it counts even if the process dies while it is in flight. */
export class Meter {
  /** By step, since an ask has one request at a time. */
  readonly #cutOff = new Map<string, Sent>();
  readonly #servedBy = new Set<string>();

  constructor(private readonly deps: Pick<AgentDeps, "history" | "record">) {
    for (const event of deps.history) {
      if (event.type === "request-sent") this.#cutOff.set(event.nodeId, event);
      const answered =
        event.type === "node-progress" && event.entry.kind === "reply" && this.#cutOff.get(event.nodeId);
      if (answered) this.#servedBy.add(answered.model);
      if (event.type === "usage-updated" && !event.estimated) this.#servedBy.add(event.model);
      if (event.type === "usage-updated" || event.type === "request-refused")
        this.#cutOff.delete(event.nodeId);
    }
  }

  /** Whether the model replied in an earlier session of the run. */
  wasServedBy(model: string): boolean {
    return this.#servedBy.has(model);
  }

  billEarlierSession(): void {
    for (const { tokens, costUsd, ...sent } of this.#cutOff.values())
      this.deps.record(usageEvent(sent, { ...counted(tokens, 0), costUsd }, true));
    this.#cutOff.clear();
  }

  open(nodeId: string, { id: model, price }: ModelInfo, { messages, tools }: ModelRequest): OpenRequest {
    const tokens = tokensIn([...messages, ...tools]);
    let receivedBytes = 0;
    const estimate = (reply?: ModelReply) => {
      const output = Math.max(tokensIn(reply ? [reply] : []), Math.ceil(receivedBytes / BYTES_PER_TOKEN));
      return priced(counted(tokens, output), price);
    };
    this.deps.record({ type: "request-sent", nodeId, model, tokens, costUsd: estimate().costUsd });
    let isOpen = true;
    const close = (event: AgentEvent) => {
      if (isOpen) this.deps.record(event);
      isOpen = false;
    };
    return {
      received: (piece) => void (receivedBytes += Buffer.byteLength(piece)),
      bill: (reply) => close(usageEvent({ nodeId, model }, reply?.usage ?? estimate(reply), !reply?.usage)),
      waive: () => close({ type: "request-refused", nodeId }),
    };
  }
}

function counted(inputTokens: number, outputTokens: number): RequestUsage {
  return { inputTokens, cachedTokens: 0, outputTokens };
}

function usageEvent(
  { nodeId, model }: Pick<Sent, "nodeId" | "model">,
  usage: RequestUsage,
  estimated: boolean,
): AgentEvent {
  const tokens = usage.inputTokens + usage.cachedTokens + usage.outputTokens;
  return { type: "usage-updated", nodeId, model, tokens, ...usage, estimated: estimated || undefined };
}
