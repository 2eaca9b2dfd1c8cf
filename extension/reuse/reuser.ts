import { Heap } from "../base/heap";
import { Queue } from "../base/queue";
import type { AskResult } from "../protocol/ask";
import type { EventBody, EventOf, Outcome, RunEvent, StepId } from "../protocol/events";
import { kindOf, type Reason, type ReuseEvent } from "../protocol/reuse";
import { leftOverChanges, type RunState } from "../protocol/state/runState";
import type { Observation } from "../protocol/world";
import type { AskPerson, ReuseControls, ReusePort } from "../runtime/engine/ports";
import type { Step } from "../runtime/engine/scriptReader";
import type { CacheEntry } from "./cache/cacheFolder";
import type { CachedAsks, Lookup } from "./cache/cachedAsks";
import type { CarryOver } from "./carryOver/carryOver";
import type { CommandGate } from "./carryOver/commandGate";
import { Lull } from "./carryOver/lull";
import type { EarlierStep } from "./history/history";
import { type KeyedStep, Lanes } from "./lanes";
import type { Today } from "./today";
import { CarriedWorktrees } from "./carryOver/carriedWorktrees";
import { worktreeOf } from "../protocol/state/worktrees";

type Reuse = Omit<Extract<ReuseEvent, { type: "node-reused" }>, "type" | "nodeId">;
type Candidate = NonNullable<ReturnType<CarryOver["find"]>>;

/** A step on its way to being reused or run. */
export interface Pending extends KeyedStep {
  /** The earlier step that it matches, or whose place it has. */
  earlier?: EarlierStep;
  /** Why it is not carried over. */
  reason?: Reason;
}

export interface ReuserSetup {
  state: RunState;
  /** This run's earlier sessions. */
  history: readonly RunEvent[];
  today(): Today;
  record(event: EventBody): void;
  cache: CachedAsks;
  /** Take nothing from the cache. */
  fresh?: boolean;
  amend?: { carryOver: CarryOver; gate: CommandGate };
  /** Absent in a dry run, which stores and starts nothing. */
  session?: {
    keep(entry: CacheEntry): void;
    onCaching(nodeId: StepId, file: Promise<string | undefined>): void;
    clear?(command: Pending, askPerson: AskPerson | undefined, lull: Lull): Promise<AskResult | undefined>;
  };
  /** For a dry run: each step as it is decided, with how it was reused if it was. */
  onDecided?(pending: Pending, reuse?: Reuse): void;
  onDrained?(): void;
}

const LOOKUPS_AT_ONCE = 64;
/** How many new reads the first live step waits for. A script that polls would otherwise never start it. */
const READS_BEFORE_LIVE = 256;

/**
 * Takes each step to carry-over, then to the cache, and only then lets it run. Up to the first live step its
 * order depends on nothing but the script and the results, so a dry run and the real one go the same way.
 */
export class Reuser implements ReusePort {
  private readonly lanes: Lanes;
  private readonly worktrees: CarriedWorktrees;
  private readonly candidates = new Heap<Pending & Candidate>();
  private readonly misses = new Queue<Pending>();
  private readonly live = new Map<StepId, Pending>();
  private readonly publishing = new Set<StepId>();
  private readonly reused = new Map<StepId, EventOf<"node-reused">>();
  private readonly lull = new Lull(() => this.setScriptIdle(this.scriptIsIdle));
  private readsLeft = READS_BEFORE_LIVE;
  /** No step has run live yet. */
  private isOpening = true;
  private scriptIsIdle = false;
  private deciding = false;

  constructor(
    private readonly setup: ReuserSetup,
    private readonly engine: ReuseControls,
  ) {
    this.worktrees = new CarriedWorktrees(setup.state);
    this.lanes = new Lanes(setup.state, setup.history, (keyed) => this.consider(keyed));
    for (const event of setup.history) {
      if (event.type === "node-reused") this.reused.set(event.nodeId, event);
      setup.amend?.carryOver.observe(event);
    }
  }

  get drained(): boolean {
    return (
      this.scriptIsIdle &&
      !this.deciding &&
      !this.lull.isWanted &&
      this.candidates.size + this.misses.size + this.publishing.size === 0
    );
  }

  setScriptIdle(idle: boolean): void {
    this.scriptIsIdle = idle;
    if (idle && !this.deciding) this.decide().catch((error: unknown) => this.engine.fail(error));
  }

  /** Takes in the events of this session's live steps. */
  observe(event: EventBody): void {
    this.lanes.observe(event);
    const { amend, state } = this.setup;
    if (amend && event.type === "node-dispatched") {
      const step = state.steps[event.nodeId]!;
      if (step.input.kind === "ask" && !this.isInWorktree(step)) this.lull.enter(event.nodeId);
    }
    const found = amend?.carryOver.observe(event) ?? [];
    if (found.length === 0 || !("nodeId" in event) || this.isInWorktree(state.steps[event.nodeId]!)) return;
    // The step would have made these edits itself, so to undo them as left over would undo its work.
    const changes = state.changes.filter(({ path }) => found.includes(path));
    const changeIds = leftOverChanges({ changes }).map(({ changeId }) => changeId);
    if (changeIds.length > 0) this.setup.record({ type: "changes-adopted", nodeId: event.nodeId, changeIds });
  }

  replayed(step: Step): void {
    if (step.input.kind !== "artifact") this.lanes.add(step, true);
  }

  offer(step: Step): void {
    if (step.input.kind !== "artifact") return this.lanes.add(step, false);
    if (this.isOpening) this.publishing.add(step.nodeId);
    this.engine.runLive(step);
  }

  stepEnded(step: Step, outcome: Outcome): void {
    const { nodeId } = step;
    const { cache, session, amend, state } = this.setup;
    const pending = this.live.get(nodeId);
    this.live.delete(nodeId);
    this.publishing.delete(nodeId);
    if (pending) amend?.carryOver.refresh();
    if (pending?.ask) amend?.carryOver.noteReplaced(pending.ask.parts.place);
    const whole = this.lanes.end(step);
    if (!whole || !outcome.ok || !pending?.ask || !session || this.isInWorktree(step)) return;
    const head = { value: outcome.value, usage: state.steps[nodeId]!.usage, digest: whole.digest };
    session.onCaching(nodeId, cache.add(pending.key, pending.ask.persona, head, whole.entries));
  }

  stepLeft(nodeId: StepId): void {
    this.lull.leave(nodeId);
  }

  async beforeCommand(step: Step, askPerson: AskPerson | undefined): Promise<AskResult | undefined> {
    const pending = this.live.get(step.nodeId);
    return pending && this.setup.session?.clear?.(pending, askPerson, this.lull);
  }

  private consider(keyed: KeyedStep): void {
    const { step, key, ask } = keyed;
    const { carryOver } = this.setup.amend ?? {};
    // An ask that an earlier session began has its conversation already.
    if (keyed.replayed || (ask && (ask.isBegun || this.reused.has(step.nodeId)))) return this.recall(keyed);
    const candidate = ask?.followsLive ? undefined : carryOver?.find(key);
    if (candidate) {
      carryOver!.lookAhead(candidate);
      return this.candidates.push(candidate.rank, { ...keyed, ...candidate });
    }
    const pending = { ...keyed, ...(ask && carryOver?.compare(ask.parts)) };
    this.miss(
      ask?.followsLive ? { ...pending, reason: pending.reason ?? { kind: "followsRerun" } } : pending,
    );
  }

  /** Brings what this session knows up to what an earlier one decided. */
  private recall(keyed: KeyedStep): void {
    const { step, key, ask, replayed } = keyed;
    const { carryOver, gate } = this.setup.amend ?? {};
    const reused = this.reused.get(step.nodeId);
    const earlier = carryOver?.find(reused?.stepId)?.earlier;
    if (earlier?.ask?.guarded) this.lanes.noteGuarded(step);
    if (earlier) carryOver.take(earlier);
    else if (ask && replayed && !reused) carryOver?.noteReplaced(ask.parts.place);
    if (reused?.how !== "carried") carryOver?.noteStray();
    if (step.input.kind === "world") gate?.account(step.input.call, earlier?.key ?? key);
    if (!replayed) this.runLive(keyed);
  }

  private miss(pending: Pending): void {
    const { input } = pending.step;
    this.setup.amend?.carryOver.noteStray();
    const mayBeCached =
      pending.ask && !pending.ask.followsLive && !this.setup.fresh && pending.reason?.kind !== "askedAgain";
    const mayBeLookedUp = mayBeCached || (kindOf(input) === "read" && this.isOpening);
    // Those lookups are made on the workspace.
    if (mayBeLookedUp && !this.isInWorktree(pending.step)) this.misses.push(pending);
    else this.runLive(pending);
  }

  private async decide(): Promise<void> {
    this.deciding = true;
    // A result makes the script busy. What it asks for next may come before the other candidates.
    while (this.scriptIsIdle && this.publishing.size === 0 && this.candidates.size + this.misses.size > 0) {
      await (this.candidates.size > 0 ? this.carry(this.candidates.pop()!) : this.lookUp());
    }
    this.deciding = false;
    if (!this.drained) return;
    this.isOpening = false;
    // The run now waits for something else, and the workspace may change meanwhile.
    this.setup.amend?.carryOver.refresh();
    this.setup.onDrained?.();
    this.engine.dispatch();
  }

  private async carry(candidate: Pending & Candidate): Promise<void> {
    const { step, earlier } = candidate;
    const { carryOver, gate } = this.setup.amend!;
    const { input, nodeId } = step;
    if (input.kind === "world" && earlier.kind === "read" && !earlier.worktree) {
      const { outcome, saw, reason } = await carryOver.read(input.call, candidate);
      if (reason) carryOver.noteStray();
      if (reason && saw) return this.settle({ ...candidate, reason }, undefined, outcome, saw);
      carryOver.take(earlier);
      return this.settle(
        { ...candidate, reason },
        { how: reason ? "merged" : "carried", stepId: earlier.key },
        outcome,
        saw,
      );
    }
    const { undos } = carryOver;
    const reason =
      (await carryOver.objection(this.worktrees.asSeenFromStart(candidate, input))) ??
      this.worktrees.objection(candidate);
    if (carryOver.undos !== undos) return this.candidates.push(candidate.rank, candidate);
    if (reason || !this.engine.isOpen(nodeId)) return this.miss({ ...candidate, reason });
    const { key: stepId, changeIds, ask, digest, usage } = earlier;
    carryOver.take(earlier);
    if (ask?.guarded) this.lanes.noteGuarded(step);
    if (input.kind === "world") gate.account(input.call, stepId);
    if (changeIds.length > 0) this.setup.record({ type: "changes-adopted", nodeId, changeIds });
    const reuse: Reuse = {
      how: "carried",
      stepId,
      ...(ask && { transcript: ask.transcript, digest, saved: usage }),
      ...(earlier.worktree && { worktree: earlier.worktree.name, work: earlier.worktree.work }),
    };
    if (earlier.outcome) return this.settle(candidate, reuse, earlier.outcome);
    carryOver.noteStray();
    this.note(candidate, reuse);
    this.runLive(candidate, true);
  }

  /** Looks at many at once, and gives their results in the order in which the script asked. */
  private async lookUp(): Promise<void> {
    const { cache, session } = this.setup;
    const today = this.setup.today();
    const batch = Array.from({ length: Math.min(this.misses.size, LOOKUPS_AT_ONCE) }, () =>
      this.misses.shift()!,
    );
    const results = batch.map((pending) => {
      const { input } = pending.step;
      if (pending.ask) return cache.find(pending.key, pending.ask.persona, today);
      const mayWait = this.live.size === 0 || this.readsLeft-- > 0;
      return input.kind === "world" && mayWait ? today.read(input.call) : Promise.resolve<Lookup>({});
    });
    for (const [index, result] of (await Promise.all(results)).entries()) {
      const pending = batch[index]!;
      if ("outcome" in result) this.settle(pending, undefined, result.outcome, result.saw);
      else if (!result.hit) this.runLive({ ...pending, reason: pending.reason ?? result.reason });
      else {
        const { hash: transcript, digest, usage: saved, value, saw } = result.hit;
        session?.keep(result.hit);
        this.settle(pending, { how: "cached", transcript, digest, saved }, { ok: true, value }, saw);
      }
    }
  }

  private isInWorktree({ input }: Pick<Step, "input">): boolean {
    return worktreeOf(input, this.setup.state) !== undefined;
  }

  private settle(pending: Pending, reuse: Reuse | undefined, outcome: Outcome, saw?: Observation[]): void {
    if (!this.engine.isOpen(pending.step.nodeId)) return;
    this.note(pending, reuse);
    this.engine.settle(pending.step, outcome, saw);
  }

  private note(pending: Pending, reuse: Reuse | undefined): void {
    if (reuse) {
      const event = { type: "node-reused", nodeId: pending.step.nodeId, ...reuse } as const;
      this.lanes.observe(event);
      this.setup.record(event);
    }
    this.setup.onDecided?.(pending, reuse);
  }

  private runLive(pending: Pending, isNoted = false): void {
    const { nodeId, input } = pending.step;
    if (!this.engine.isOpen(nodeId)) return;
    if (kindOf(input) !== "read") this.live.set(nodeId, pending);
    if (kindOf(input) !== "read") this.worktrees.noteLive(input);
    if (!isNoted) this.note(pending, undefined);
    this.engine.runLive(pending.step);
  }
}
