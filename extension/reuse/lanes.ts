import { Queue } from "../base/queue";
import type { TranscriptEntry } from "../protocol/agentEvents";
import { type EventBody, type Persona, schemaOf, type StepId } from "../protocol/events";
import type { RunState } from "../protocol/state/runState";
import type { Step } from "../runtime/engine/scriptReader";
import { type AskParts, Keys } from "./keys";
import { digestOf, isGuarded } from "./transcripts";

export interface KeyedStep {
  step: Step;
  key: string;
  /** Its result is in this run's own journal. */
  replayed: boolean;
  /** It `isBegun` if an earlier session has some of its conversation. After one live ask, all of a subagent's are. */
  ask?: { parts: AskParts; persona: Persona; isBegun: boolean; followsLive: boolean };
}

/** One subagent's asks. */
interface Lane {
  current?: { nodeId: StepId; isBegun: boolean };
  behind: Queue<{ step: Step; replayed: boolean }>;
  wentLive?: boolean;
  /** Its conversation holds something that took a permission to see. */
  isGuarded?: boolean;
}

/** Gives each step its key. An ask's covers the conversation so far, so it waits for the ask before it. */
export class Lanes {
  private readonly keys = new Keys();
  private readonly lanes = new Map<StepId, Lane>();
  private readonly reached = new Set<StepId>();
  private readonly ended = new Set<StepId>();
  /** For each ask that has not ended: the digest of its reused part, and the entries that follow that. */
  private readonly transcripts = new Map<StepId, { start?: string; entries: TranscriptEntry[] }>();

  constructor(
    private readonly state: RunState,
    history: readonly EventBody[],
    private readonly onKeyed: (keyed: KeyedStep) => void,
  ) {
    for (const event of history) this.observe(event);
  }

  observe(event: EventBody): void {
    if (event.type !== "node-progress" && !(event.type === "node-reused" && event.digest)) return;
    const transcript = this.transcripts.get(event.nodeId) ?? { entries: [] };
    this.transcripts.set(event.nodeId, transcript);
    if (event.type === "node-progress") transcript.entries.push(event.entry);
    else transcript.start = event.digest;
  }

  add(step: Step, replayed: boolean): void {
    // A code fill replays steps that this session has dealt with.
    if (this.reached.has(step.nodeId)) return;
    this.reached.add(step.nodeId);
    const { input } = step;
    if (input.kind !== "ask")
      return this.onKeyed({ step, key: this.keys.of(input, this.schemaOf(step)), replayed });
    const lane = this.lanes.get(input.actorId) ?? { behind: new Queue() };
    this.lanes.set(input.actorId, lane);
    lane.behind.push({ step, replayed });
    this.advance(lane);
  }

  /** For an ask that was carried over, since its entries do not pass through here. */
  noteGuarded({ input }: Step): void {
    if (input.kind === "ask") this.lanes.get(input.actorId)!.isGuarded = true;
  }

  /** Gives the transcript if this session made all of it, and the cache may hold it. */
  end({ nodeId, input }: Step): { entries: TranscriptEntry[]; digest: string } | undefined {
    const lane = input.kind === "ask" && this.lanes.get(input.actorId);
    if (!lane) return undefined;
    // It was stopped while it waited for its turn.
    if (lane.current?.nodeId !== nodeId) return void this.ended.add(nodeId);
    const { isBegun } = lane.current;
    const closed = this.close(lane, input.actorId);
    const whole = isBegun || lane.isGuarded ? undefined : closed;
    this.advance(lane);
    return whole;
  }

  private advance(lane: Lane): void {
    while (!lane.current && lane.behind.size > 0) {
      const { step, replayed } = lane.behind.shift()!;
      const { nodeId } = step;
      const input = step.input as Extract<Step["input"], { kind: "ask" }>;
      const subagent = this.state.subagents[input.actorId]!;
      const { key, parts } = this.keys.ofAsk(subagent, input, this.schemaOf(step));
      const isBegun = this.transcripts.has(nodeId);
      const ask = { parts, persona: subagent.persona, isBegun, followsLive: lane.wentLive === true };
      lane.current = { nodeId, isBegun };
      const isOver = replayed || this.ended.delete(nodeId);
      this.onKeyed({ step, key, replayed: isOver, ask });
      if (isOver) this.close(lane, input.actorId);
    }
  }

  private close(lane: Lane, actorId: StepId) {
    const { nodeId } = lane.current!;
    const { start, entries } = this.transcripts.get(nodeId) ?? { entries: [] };
    this.transcripts.delete(nodeId);
    const digest = digestOf(entries, start);
    this.keys.endAsk(actorId, digest);
    // Format 1 copied a reused ask's entries.
    lane.wentLive ||= start ? entries.length > 0 : !this.state.steps[nodeId]?.reused;
    lane.isGuarded ||= entries.some(isGuarded);
    lane.current = undefined;
    return start ? undefined : { entries, digest };
  }

  private schemaOf({ nodeId, input }: Step) {
    return schemaOf(this.state.origin!.script, nodeId, input);
  }
}
