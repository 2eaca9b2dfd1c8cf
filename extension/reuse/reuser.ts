import type { Repeat, ReuseControls, ReusePort } from "../runtime/engine/ports";
import type { Step } from "../runtime/engine/scriptReader";
import type { EventBody, StepId, RunEvent } from "../protocol/events";
import { Queue } from "../base/queue";
import type { CommandChoices, Reason } from "../protocol/reuse";
import { reasonWords } from "../wording/reuse";
import type { RunState } from "../protocol/state/runState";
import { optionsDiffer, outcomeAs, unfitness } from "./fitness";
import { changeIdsOf, commandOf, type EarlierWork, type EarlierStep } from "./earlierWork";
import type { Matcher } from "./matcher";
import { TickHeap } from "./tickHeap";
import type { View } from "./view";

export interface ReuserSetup {
  state: RunState;
  history: readonly RunEvent[];
  work: EarlierWork;
  matcher: Matcher;
  view: View;
  choices: CommandChoices;
  /** Records the event, and shows a copied transcript to the subagents. */
  record: (event: EventBody) => void;
}

/** A step that may be reused, and how many of the earlier step's moments have held so far. */
interface Candidate {
  step: Step;
  earlier: EarlierStep;
  ticks: number[];
  /** The view's clock when the step began. */
  began: number;
}

/** One subagent's asks. After one that runs live, they all do. */
interface Lane {
  after?: string;
  live: boolean;
  deciding: boolean;
  behind: Queue<Step>;
}

/**
 * Decides, for an amended run, which steps stand for earlier ones. It goes through the candidates' moments
 * in their first order, so each is checked against the view that it met, and races keep their winners.
 */
export class Reuser implements ReusePort {
  private readonly candidates = new TickHeap<Candidate>();
  private readonly lanes = new Map<StepId, Lane>();
  private readonly reusedAs = new Map<StepId, EarlierStep | undefined>();
  private readonly recordedEntries = new Map<StepId, number>();
  private readonly mismatches = new Map<StepId, Reason>();
  private readonly liveSteps = new Set<StepId>();
  private readonly reached = new Set<StepId>();
  private readonly adopted = new Set<string>();
  private anythingRan = false;
  /** The run has waited for something other than reuse, and the disk may have changed meanwhile. */
  private waited = false;
  private scriptIsIdle = false;
  private deciding = false;
  private lastTick = { seq: 0, count: 0 };

  constructor(
    private readonly setup: ReuserSetup,
    private readonly engine: ReuseControls,
  ) {
    const byId = new Map(setup.work.steps.map((step) => [step.stepId, step]));
    for (const event of setup.history) {
      if (event.type === "node-reused") this.reusedAs.set(event.nodeId, byId.get(event.stepId));
      else if (event.type === "node-dispatched") this.anythingRan = true;
      else if (event.type === "changes-adopted") event.changeIds.forEach((id) => this.adopted.add(id));
      else if (event.type === "node-progress") {
        this.recordedEntries.set(event.nodeId, (this.recordedEntries.get(event.nodeId) ?? 0) + 1);
      }
    }
    setup.view.accept([...this.adopted]);
    setup.view.recall(setup.history, setup.state);
  }

  get drained(): boolean {
    return this.scriptIsIdle && !this.deciding && this.candidates.size === 0;
  }

  setScriptIdle(idle: boolean): void {
    this.scriptIsIdle = idle;
    if (idle && !this.deciding) this.decide().catch((error: unknown) => this.engine.fail(error));
  }

  replayed(step: Step): void {
    // A code fill replays steps that this session has dealt with.
    if (this.reached.has(step.nodeId)) return;
    this.reached.add(step.nodeId);
    const reused = this.reusedAs.get(step.nodeId);
    // A crash may have come between its settlement and this.
    this.takeOver(step, !reused?.outcome);
    if (step.input.kind === "ask") this.advanceLane(this.laneOf(step.input.actorId), reused);
  }

  offer(step: Step): void {
    this.reached.add(step.nodeId);
    if (step.input.kind !== "ask") return this.consider(step, this.setup.matcher.callFor(step));
    const lane = this.laneOf(step.input.actorId);
    lane.behind.push(step);
    this.considerNext(lane);
  }

  stepEnded(step: Step): void {
    if (!this.liveSteps.delete(step.nodeId)) return;
    this.setup.view.refresh();
    this.takeOver(step, true);
  }

  repeatOf(step: Step): Repeat | undefined {
    const earlier = this.setup.matcher.callFor(step);
    if (!earlier || !commandOf(earlier)) return undefined;
    const { each = {}, all } = this.setup.choices;
    const keep = () => {
      this.setup.record({ type: "node-reused", nodeId: step.nodeId, stepId: earlier.stepId, ticks: [] });
      return earlier.outcome!;
    };
    const reason = reasonWords(this.mismatches.get(step.nodeId) ?? { kind: "cutOff" });
    return { reason, choice: each[earlier.stepId] ?? all, keep: earlier.outcome && keep };
  }

  /** A step that has ended stands for the writes of those whose place it took. */
  private takeOver(step: Step, ranLive: boolean): void {
    const { view, matcher, state } = this.setup;
    const { nodeId, input } = step;
    if (input.kind !== "ask") {
      const earlier = matcher.callFor(step);
      return earlier && this.adopt(nodeId, changeIdsOf(earlier));
    }
    if (!ranLive) return;
    const replaced = matcher.takeReplaced(state.subagents[input.actorId]!, input.instructions);
    this.adopt(nodeId, replaced.flatMap(changeIdsOf).concat(view.takeOverwritten()));
  }

  private laneOf(actorId: StepId): Lane {
    const lane = this.lanes.get(actorId) ?? { live: false, deciding: false, behind: new Queue() };
    this.lanes.set(actorId, lane);
    return lane;
  }

  private advanceLane(lane: Lane, reused: EarlierStep | undefined): void {
    lane.after = reused?.stepId;
    lane.live ||= !reused?.outcome;
    lane.deciding = false;
  }

  private considerNext(lane: Lane): void {
    const { state, matcher } = this.setup;
    while (!lane.deciding && lane.behind.size > 0) {
      const step = lane.behind.shift()!;
      if (step.input.kind !== "ask") continue;
      const { actorId, instructions } = step.input;
      const live = lane.live || this.recordedEntries.has(step.nodeId);
      lane.deciding = true;
      this.consider(
        step,
        live
          ? undefined
          : matcher.askFor(state.subagents[actorId]!, instructions, lane.after, this.schemaOf(step)),
      );
    }
  }

  private consider(step: Step, earlier: EarlierStep | undefined): void {
    // A crash came between the decision to reuse it and the end of the copy.
    const decided = this.reusedAs.get(step.nodeId);
    if (decided) return this.copy(step, decided);
    const unfit = earlier && unfitness(earlier, this.schemaOf(step));
    if (!earlier || unfit) return this.runLive(step, unfit);
    if (optionsDiffer(earlier, step.input)) return this.runLive(step, { kind: "optionsChanged" });
    this.candidates.push(earlier.moments[0]!.tick, {
      step,
      earlier,
      ticks: [],
      began: this.setup.view.clock,
    });
  }

  private async decide(): Promise<void> {
    this.deciding = true;
    if (this.waited) this.setup.view.refresh();
    // A result makes the script busy. What it asks for next may come before the other candidates.
    while (this.scriptIsIdle && this.candidates.size > 0) {
      const candidate = this.candidates.pop()!;
      await this.passMoment(candidate);
      if (candidate.step.input.kind === "ask") this.considerNext(this.laneOf(candidate.step.input.actorId));
    }
    this.deciding = false;
    this.waited = this.drained;
    this.engine.dispatch();
  }

  private async passMoment(candidate: Candidate): Promise<void> {
    const { step, earlier, ticks, began } = candidate;
    const { view, record } = this.setup;
    // A person's answer was about the run as it then stood.
    if (step.input.kind === "question" && this.anythingRan) return this.runLive(step);
    const mismatch = await view.pass(earlier.moments[ticks.length]!, began);
    if (mismatch || !this.engine.isOpen(step.nodeId)) return this.runLive(step, mismatch);
    ticks.push(this.nextTick());
    const next = earlier.moments[ticks.length];
    if (next) return this.candidates.push(next.tick, candidate);
    const saved = earlier.kind === "ask" ? earlier.usage : undefined;
    record({
      type: "node-reused",
      nodeId: step.nodeId,
      stepId: earlier.stepId,
      ticks: ticks.slice(0, -1),
      saved,
    });
    this.copy(step, earlier);
  }

  /** Rising numbers between the last event's and the next one's. */
  private nextTick(): number {
    const { seq } = this.setup.state;
    if (this.lastTick.seq !== seq) this.lastTick = { seq, count: 0 };
    return seq + 1 - 1 / (2 + this.lastTick.count++);
  }

  private copy(step: Step, earlier: EarlierStep): void {
    const { nodeId, input } = step;
    this.reusedAs.set(nodeId, earlier);
    if (earlier.kind === "ask" && input.kind === "ask") {
      for (const entry of earlier.transcript.slice(this.recordedEntries.get(nodeId) ?? 0)) {
        this.setup.record({ type: "node-progress", nodeId, actorId: input.actorId, entry });
      }
    }
    this.adopt(nodeId, changeIdsOf(earlier));
    if (!earlier.outcome) return this.runLive(step);
    if (input.kind === "ask") this.advanceLane(this.laneOf(input.actorId), earlier);
    this.engine.settle(step, outcomeAs(earlier.outcome, this.schemaOf(step)));
  }

  private runLive(step: Step, mismatch?: Reason): void {
    if (mismatch) this.mismatches.set(step.nodeId, mismatch);
    if (step.input.kind === "ask") this.advanceLane(this.laneOf(step.input.actorId), undefined);
    const isRead = step.input.kind === "world" && step.input.call.op !== "run";
    if (!isRead) this.liveSteps.add(step.nodeId);
    this.anythingRan ||= !isRead;
    this.engine.runLive(step);
  }

  private adopt(nodeId: StepId, ids: string[]): void {
    const changeIds = ids.filter((id) => !this.adopted.has(id) && this.adopted.add(id));
    this.setup.view.accept(changeIds);
    if (changeIds.length > 0) this.setup.record({ type: "changes-adopted", nodeId, changeIds });
  }

  private schemaOf({ site }: Step) {
    return this.setup.state.origin!.script.schemas[site.id];
  }
}
