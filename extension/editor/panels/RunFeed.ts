import type { NodeId, RunEvent } from "../../protocol/events";
import type { ToPanel } from "../../protocol/panels";

const BATCH_EVENTS = 1500;
const BATCH_CHARACTERS = 500_000;
const EXCERPT = 200;

/** An event without the bulk that only an open ask shows. */
function slim(event: RunEvent): RunEvent {
  switch (event.type) {
    case "node-queued": {
      const { input } = event;
      return input.kind === "ask"
        ? { ...event, input: { ...input, instructions: input.instructions.slice(0, EXCERPT) } }
        : event;
    }
    case "node-settled": {
      const { saw, input, outcome, ...rest } = event;
      if (outcome.ok) return { ...rest, outcome: { ok: true } };
      return {
        ...rest,
        outcome: {
          ok: false,
          error: { code: outcome.error.code, message: outcome.error.message.slice(0, EXCERPT) },
        },
      };
    }
    case "node-progress":
      return { ...event, entry: { kind: "notice", text: "" } };
    case "run-launched":
      return { ...event, script: { ...event.script, code: "", sourceLines: [] } };
    default:
      return event;
  }
}

/**
 * Passes a run's events to its view in bounded batches, one at a time, so that neither a long history nor
 * a burst makes a long task on either side. An ask's whole events go only while it is open.
 */
export class RunFeed {
  readonly #waiting: RunEvent[][] = [];
  #position = 0;
  readonly #byNode = new Map<NodeId, RunEvent[]>();
  #open?: { nodeId: NodeId; sent: number };
  #awaitingView = false;
  #stalled = false;

  constructor(private readonly post: (message: ToPanel) => void) {}

  add(events: RunEvent[]): void {
    if (events.length > 0) this.#waiting.push(events);
    this.#send();
  }

  applied(): void {
    this.#awaitingView = false;
    this.#send();
  }

  openNode(nodeId: NodeId | undefined): void {
    this.#open = nodeId === undefined ? undefined : { nodeId, sent: 0 };
    this.#sendOpenNode();
  }

  #send(): void {
    if (this.#awaitingView || this.#waiting.length === 0) return;
    const batch: RunEvent[] = [];
    for (
      let taken = 0, size = 0;
      taken < BATCH_EVENTS && size < BATCH_CHARACTERS && this.#waiting[0];
      taken++
    ) {
      const event = this.#take(this.#waiting[0]);
      this.#file(event);
      // All that the reducer takes from a transcript is that a stall is over.
      if (event.type === "node-progress" && !this.#stalled) continue;
      if (event.type === "node-progress" || event.type === "run-stalled")
        this.#stalled = event.type === "run-stalled";
      batch.push(slim(event));
      size += JSON.stringify(batch.at(-1)).length;
    }
    this.#awaitingView = true;
    this.post({ type: "events", events: batch });
    this.#sendOpenNode();
  }

  #take(events: RunEvent[]): RunEvent {
    const event = events[this.#position++]!;
    if (this.#position === events.length) {
      this.#waiting.shift();
      this.#position = 0;
    }
    return event;
  }

  #file(event: RunEvent): void {
    if (!("nodeId" in event)) return;
    if (event.type === "node-queued" && !this.#byNode.has(event.nodeId)) this.#byNode.set(event.nodeId, []);
    this.#byNode.get(event.nodeId)?.push(event);
  }

  #sendOpenNode(): void {
    const open = this.#open;
    const events = open && this.#byNode.get(open.nodeId)?.slice(open.sent);
    if (!open || !events?.length) return;
    this.post({ type: "nodeEvents", nodeId: open.nodeId, from: open.sent, events });
    open.sent += events.length;
  }
}
