import type { AgentEvent, WaitingFor } from "../protocol/agentEvents";
import type { AskResult } from "../protocol/ask";
import { AskClock } from "./askClock";

/** Why a session can go no further. Every ask that meets it is left for a resume. */
export class Halt extends Error {
  constructor(
    readonly reason: Extract<AskResult, { kind: "halted" }>["reason"],
    message: string,
  ) {
    super(message);
  }
}

/** One ask being worked on: its signals and its voice in the journal. */
export class ActiveAsk {
  /** Aborts when the ask is stopped or the agent pool halts. It ends waits, but not work in flight. */
  readonly stopWaiting: AbortSignal;
  /** Set while there is a request to give up or a back-off to cut short. */
  retry?: () => void;
  #status = "";

  constructor(
    readonly nodeId: string,
    readonly stop: AbortSignal,
    halt: AbortSignal,
    private readonly sink: (event: AgentEvent) => void,
    readonly clock = new AskClock(),
  ) {
    this.stopWaiting = AbortSignal.any([stop, halt]);
  }

  get isWaiting(): boolean {
    return this.#status !== "";
  }

  record(event: AgentEvent): void {
    this.stop.throwIfAborted();
    this.sink(event);
  }

  waiting(
    waitingFor: WaitingFor,
    detail?: string,
    more: { retryAt?: number; yields?: boolean; sent?: true } = {},
  ): void {
    const status = `${waitingFor} ${detail} ${more.retryAt}`;
    if (this.#status === status) return;
    this.#status = status;
    // A provider that has the request and is silent uses up the ask's time.
    this.clock.setPaused(waitingFor !== "provider");
    this.record({ type: "node-waiting", nodeId: this.nodeId, waitingFor, detail, ...more });
  }

  executing(): void {
    if (!this.isWaiting) return;
    this.#status = "";
    this.clock.setPaused(false);
    this.record({ type: "node-executing", nodeId: this.nodeId });
  }
}
