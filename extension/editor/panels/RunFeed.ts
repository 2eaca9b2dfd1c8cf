import type { StepId, RunEvent } from "../../protocol/events";
import { exitCodeOf, type StepHistory, type ToPanel } from "../../protocol/panels/messages";
import { Queue } from "../../base/queue";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import { messageOf } from "../../base/errors";
import { conflictsOf } from "../../protocol/worktrees";

const BATCH_EVENTS = 1000;
const BATCH_CHARACTERS = 300_000;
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
      if (outcome.ok) {
        if (conflictsOf(outcome))
          return { ...rest, outcome: { ok: true, value: { merged: false, conflicts: [] } } };
        const exitCode = exitCodeOf(outcome);
        return { ...rest, outcome: { ok: true, value: exitCode === undefined ? undefined : { exitCode } } };
      }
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

/** Takes events until a batch is full. One that `lighten` drops still counts, since it took time. */
function batchOf(next: () => RunEvent | undefined, lighten: (event: RunEvent) => RunEvent | undefined) {
  const batch: RunEvent[] = [];
  for (let taken = 0, size = 0; taken < BATCH_EVENTS && size < BATCH_CHARACTERS; taken++) {
    const event = next();
    if (!event) break;
    const kept = lighten(event);
    if (!kept) continue;
    batch.push(kept);
    size += JSON.stringify(kept).length;
  }
  return batch;
}

/**
 * Passes a run's events to its view in bounded batches, one at a time, so that neither a long history nor
 * a burst makes a long task on either side. An ask's whole events go only while it is open.
 */
export class RunFeed {
  readonly #waiting = new Queue<RunEvent>();
  readonly #byStep = new Map<StepId, RunEvent[]>();
  /** An answer names its question, and only the question names the step. */
  readonly #askers = new Map<string, StepId>();
  #open?: { nodeId: StepId; sent: number };
  #awaitingView = false;
  #stalled = false;

  readonly #expanded = new Set<RunEvent>();

  constructor(
    private readonly post: (message: ToPanel) => void,
    private readonly readTranscript: (blob: string) => Promise<TranscriptEntry[]>,
  ) {}

  add(events: RunEvent[]): void {
    for (const event of events) this.#waiting.push(event);
    this.#send();
  }

  applied(): void {
    this.#awaitingView = false;
    this.#send();
  }

  openNode(nodeId: StepId | undefined): void {
    this.#open = nodeId === undefined ? undefined : { nodeId, sent: 0 };
    this.#send();
  }

  #send(): void {
    if (this.#awaitingView) return;
    const hasNews = this.#waiting.size > 0;
    const events = batchOf(
      () => this.#waiting.shift(),
      (event) => this.#lighten(event),
    );
    const open = this.#moreOfOpenStep();
    if (!hasNews && !open) return;
    this.#awaitingView = true;
    this.post({ type: "events", events, open });
  }

  #lighten(event: RunEvent): RunEvent | undefined {
    this.#file(event);
    // All that the reducer takes from a transcript is that a stall is over.
    if (event.type === "node-progress" && !this.#stalled) return undefined;
    if (event.type === "node-progress" || event.type === "run-stalled")
      this.#stalled = event.type === "run-stalled";
    return slim(event);
  }

  #file(event: RunEvent): void {
    if (event.type === "escalation-raised") this.#askers.set(event.questionId, event.nodeId);
    if (event.type === "permission-requested") this.#askers.set(event.requestId, event.nodeId);
    if (event.type === "escalation-resolved" || event.type === "permission-resolved") {
      const asker = this.#askers.get("questionId" in event ? event.questionId : event.requestId);
      this.#byStep.get(asker ?? "")?.push(event);
    }
    if (!("nodeId" in event)) return;
    if (event.type === "node-queued" && !this.#byStep.has(event.nodeId)) this.#byStep.set(event.nodeId, []);
    this.#byStep.get(event.nodeId)?.push(event);
  }

  /** A reused ask's conversation is in a blob, which is read only when the ask is opened. */
  async #expand(history: RunEvent[]): Promise<void> {
    const reused = history.find((event) => event.type === "node-reused");
    if (!reused?.transcript || this.#expanded.has(reused)) return;
    this.#expanded.add(reused);
    const { nodeId, seq, at } = reused;
    const entries = await this.readTranscript(reused.transcript).catch(
      (error: unknown): TranscriptEntry[] => [{ kind: "notice", text: messageOf(error) }],
    );
    const progress = entries.map((entry): RunEvent => ({
      type: "node-progress",
      nodeId,
      actorId: "",
      entry,
      seq,
      at,
    }));
    history.splice(history.indexOf(reused) + 1, 0, ...progress);
    if (this.#open?.nodeId === nodeId) this.openNode(nodeId);
  }

  #moreOfOpenStep(): StepHistory | undefined {
    const open = this.#open;
    const history = open && this.#byStep.get(open.nodeId);
    if (!history || open.sent === history.length) return undefined;
    const from = open.sent;
    void this.#expand(history);
    const events = batchOf(
      () => history[open.sent] && history[open.sent++],
      (event) => event,
    );
    return { nodeId: open.nodeId, from, events };
  }
}
