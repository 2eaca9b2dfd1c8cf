import { messageOf } from "../../base/errors";
import { errorData, WorkflowError } from "../../protocol/errors";
import {
  type EngineEvent,
  type StepId,
  type Outcome,
  type RunEvent,
  type RunOrigin,
  type Settlement,
  type TokenBudget,
} from "../../protocol/events";
import type { Json } from "../../base/json";
import type { ScriptMessage } from "../../protocol/wire";
import { formatCount } from "../../wording/words";
import type { Observation } from "../../protocol/world";
import type { StandIns } from "../rehearsal/standIns";
import { Artifacts } from "./artifacts";
import { LIMITS } from "./limits";
import type { EnginePorts, ReuseControls, ReusePort, ScriptPort } from "./ports";
import { recordedResults, Replay } from "./replay";
import { Scheduler } from "./scheduler";
import { ScriptReader, type Step } from "./scriptReader";
import { isAnnounced, perform, type QueueName, queueOf, type StepContext } from "./steps";

export interface EngineSetup {
  runId: string;
  ports: EnginePorts;
  history: readonly RunEvent[];
  concurrency: () => number;
  /** For a script that reads its budget: as it was at the launch, and as it is now. */
  budget?: { first: TokenBudget; now: () => TokenBudget };
  /** Makes it a rehearsal. */
  standIns?: StandIns;
  /** For a run that may take results from the cache or from its predecessor. */
  reuse?: (engine: ReuseControls) => ReusePort;
}

type OpenStep = Step & { cancel?: AbortController };

const HALT_CODES = {
  budget: "BudgetReached",
  provider: "ProviderStop",
  command: "CommandUndecided",
  unattended: "Unanswered",
  user: "Interrupted",
  interrupted: "Interrupted",
} as const;

/** Takes one session of a run from its script's first call to its settlement. */
export class Engine {
  /** Resolves when the run has settled and its cancelled steps have wound down. */
  readonly settled: Promise<Settlement>;
  private resolveSettled!: (settlement: Settlement) => void;
  private readonly open = new Map<StepId, OpenStep>();
  private readonly artifacts: Artifacts;
  private readonly reuse: ReusePort | undefined;
  private readonly queues: Record<QueueName, Scheduler>;
  private readonly cancelReads = new AbortController();
  private child!: {
    port: ScriptPort;
    replay: Replay;
    reader: ScriptReader;
    context: StepContext;
    delivered: number;
    /** The steps that were open when it started, and so must not start again. */
    carried: Set<StepId>;
  };
  private readonly rehearsed = { steps: 0, reads: 0 };
  /** How the run will settle once the work that must not be cut off has finished. */
  private windingDown: Settlement | undefined;
  private settlement: Settlement | undefined;

  constructor(private readonly setup: EngineSetup) {
    this.settled = new Promise((resolve) => (this.resolveSettled = resolve));
    this.artifacts = new Artifacts(setup.history, setup.ports.artifacts, this.record);
    this.reuse = setup.reuse?.({
      runLive: (step) => this.runLive(step),
      settle: (step, outcome, saw) => this.settleStep(step, outcome, saw),
      isOpen: (nodeId) => !this.settlement && this.open.has(nodeId),
      dispatch: () => this.dispatch(),
      fail: (error) => this.interrupt(messageOf(error)),
    });
    // Nothing new starts until replay has caught up, so a script that strays spends nothing.
    const held = () => this.settlement !== undefined || !this.child.replay.caughtUp;
    const queue = (limit: () => number) => new Scheduler(() => (held() ? 0 : limit()), this.settleIfDrained);
    // Nor while a result may yet be reused, since that could win a race and make the rest needless.
    const whenClear = (limit: () => number) =>
      queue(() => (this.windingDown || this.reuse?.drained === false ? 0 : limit()));
    const { least, most } = LIMITS.worktreeCommandsAtOnce;
    this.queues = {
      asks: whenClear(setup.concurrency),
      commands: whenClear(() => LIMITS.commandsAtOnce),
      worktreeCommands: whenClear(() => Math.min(most, Math.max(least, setup.concurrency()))),
      // Apart from commands, since each frees a folder that one of those could use.
      merges: whenClear(() => LIMITS.commandsAtOnce),
      reads: whenClear(() => LIMITS.readsAtOnce),
      // For a person, or for a sleep to end.
      waits: whenClear(() => Infinity),
      artifacts: queue(() => 1),
    };
  }

  /** Runs the script in a new child, replaying the history. Steps in flight carry over from any earlier one. */
  attach(port: ScriptPort, origin: RunOrigin, history: readonly RunEvent[]): void {
    if (this.settlement) return port.close();
    this.child?.port.close();
    const replay = new Replay(history);
    const { artifacts, record, reuse } = this;
    const reader = new ScriptReader(origin.script, replay, artifacts, record);
    const { subagents, sites } = reader;
    const { ports, standIns } = this.setup;
    const context = { ports, artifacts, record, reuse, standIns, origin, subagents, sites };
    const recorded = recordedResults(history);
    this.child = {
      port,
      replay,
      reader,
      context,
      delivered: recorded.length,
      carried: new Set(this.open.keys()),
    };
    this.reuse?.setScriptIdle(false);
    const { code, sourceLines, calledLines } = origin.script;
    const budget = this.setup.budget?.first;
    const { parkedHoles } = replay;
    const { args, resumedFrom } = origin;
    const run = { id: this.setup.runId, resumedFrom };
    port.start(
      {
        code,
        sourceLines,
        calledLines,
        budget,
        args,
        run,
        parkedHoles,
        reportIdle: this.reuse !== undefined || standIns !== undefined,
      },
      recorded,
      {
        receive: (message) => this.receive(message),
        crashed: (message) => this.interrupt(message),
      },
    );
  }

  /** Settles at once, cancelling all work. The first settlement wins. */
  end(settlement: Settlement): void {
    if (this.settlement) return;
    this.settlement = settlement;
    this.child?.port.close();
    this.cancelReads.abort();
    for (const step of this.open.values()) step.cancel?.abort();
    this.settleIfDrained();
  }

  interrupt(message: string): void {
    this.end({ status: "stopped", reason: "interrupted", error: { code: "Interrupted", message } });
  }

  /** Call after a change of the concurrency limit. */
  dispatch(): void {
    for (const queue of Object.values(this.queues)) queue.dispatch();
  }

  setWaitingForPerson(nodeId: StepId, waiting: boolean): void {
    this.queues.asks.setParked(nodeId, waiting);
  }

  /** The script sees `Cancelled`. False if the ask is not open. */
  stopAsk(nodeId: StepId): boolean {
    const step = this.open.get(nodeId);
    if (step?.input.kind !== "ask") return false;
    step.cancel?.abort();
    this.settleStep(step, { ok: false, error: { code: "Cancelled", message: "The ask was stopped." } });
    return true;
  }

  /** Settles every waiting pass of a hole. With no value, the script runs the hole's body. */
  fillHole(holeId: string, value?: Json): void {
    for (const step of [...this.open.values()]) {
      if (step.input.kind === "hole" && step.site.id === holeId) this.settleStep(step, { ok: true, value });
    }
  }

  private readonly record = (event: EngineEvent): void => {
    if (!this.settlement) this.setup.ports.journal.record(event);
  };

  private receive(message: ScriptMessage): void {
    if (this.settlement) return;
    const { reader } = this.child;
    try {
      switch (message.type) {
        case "call": {
          const step = reader.call(message);
          return step && this.reach(step);
        }
        case "log":
          return reader.log(String(message.message));
        case "phase":
          return reader.enterPhase(String(message.name));
        case "idle":
          if (message.delivered === this.child.delivered) this.wakeRehearsedSleep();
          return this.reuse?.setScriptIdle(message.delivered === this.child.delivered);
        case "returned":
          return this.finish({ status: "completed", value: message.value });
        case "failed":
          return this.finish({ status: "errored", error: message.error });
      }
    } catch (error) {
      if (!(error instanceof WorkflowError)) throw error;
      const line = message.type === "call" ? reader.sites.get(message.siteId)?.line : undefined;
      this.end({ status: "errored", error: { ...errorData(error), line } });
    }
  }

  private reach(step: Step): void {
    const { nodeId, inputHash, phase, input } = step;
    const { replay } = this.child;
    if (replay.reach(nodeId, inputHash, input.kind)) {
      this.reuse?.replayed(step);
      return replay.caughtUp ? this.dispatch() : undefined;
    }
    if (this.child.carried.delete(nodeId)) return;
    if (this.open.size >= LIMITS.openSteps) {
      const cap = formatCount(LIMITS.openSteps);
      throw new WorkflowError(
        "DriverError",
        `A script may have ${cap} steps open at once. Await some first.`,
      );
    }
    if (this.setup.standIns && this.passesRehearsalCap(step)) return;
    this.open.set(nodeId, step);
    if (isAnnounced(step)) this.record({ type: "node-queued", nodeId, inputHash, phase, input });
    // A crash may have come between a code fill and the settlement of the passes that waited for it.
    if (step.site.kind === "hole" && !step.site.open) this.settleStep(step, { ok: true });
    else if (this.reuse) this.reuse.offer(step);
    else this.runLive(step);
  }

  private passesRehearsalCap(step: Step): boolean {
    const kind = isAnnounced(step) ? "steps" : "reads";
    if (++this.rehearsed[kind] <= LIMITS.rehearsal[kind]) return false;
    const cap = `${formatCount(LIMITS.rehearsal[kind])} ${kind}`;
    const message = `The rehearsal reached its cap of ${cap}. A loop may never end on sample answers and skipped commands.`;
    this.end({ status: "stopped", reason: "budget", error: { code: "BudgetReached", message } });
    return true;
  }

  private wakeRehearsedSleep(): void {
    const nodeId = this.setup.standIns?.wake(this.open.size);
    if (nodeId) this.settleStep(this.open.get(nodeId)!, { ok: true });
  }

  private runLive(step: Step): void {
    const { nodeId, input } = step;
    // That of the child that made the call, which a code fill may replace before it runs.
    const { context } = this.child;
    if (input.kind === "sleep" && context.standIns) return context.standIns.startSleep(nodeId, input.ms);
    if (input.kind === "hole" && !context.standIns) {
      const { name, prompt } = input;
      if (context.ports.unattended) return this.stopAtHole(name);
      return this.record({ type: "hole-reached", nodeId, holeId: step.site.id, name, prompt });
    }
    const lane = input.kind === "ask" ? input.actorId : nodeId;
    this.queues[queueOf(step)].add({
      nodeId,
      lane,
      depth: step.depth ?? 0,
      run: () => this.execute(step, context),
    });
  }

  /** Work in flight is finished first, so that a resume does not pay for it again. */
  private stopAtHole(name: string): void {
    const message = `The script came to the hole "${name}".`;
    this.windingDown ??= { status: "stopped", reason: "unattended", error: { code: "Unanswered", message } };
    this.settleIfDrained();
  }

  private async execute(step: OpenStep, context: StepContext): Promise<void> {
    if (!this.open.has(step.nodeId)) return;
    if (isAnnounced(step)) step.cancel = new AbortController();
    try {
      const result = await perform(step, context, (step.cancel ?? this.cancelReads).signal);
      if (result.kind === "settled") return this.settleStep(step, result.outcome, result.saw);
      const { reason, message, code = HALT_CODES[reason] } = result;
      this.windingDown ??= { status: "stopped", reason, error: { code, message } };
    } catch (error) {
      this.settleStep(step, { ok: false, error: errorData(error) });
    } finally {
      this.reuse?.stepLeft(step.nodeId);
    }
  }

  private settleStep(step: Step, result: Outcome, saw?: Observation[]): void {
    const { nodeId, inputHash, phase, input, site } = step;
    if (!this.open.delete(nodeId)) return;
    const outcome: Outcome = result.ok ? result : { ok: false, error: { ...result.error, line: site.line } };
    const type = "node-settled";
    const budget = this.setup.budget?.now();
    // Record first. Otherwise a crash could lose a result that the script has acted on.
    this.record(
      isAnnounced(step)
        ? { type, nodeId, outcome, saw, budget }
        : { type, nodeId, outcome, inputHash, phase, input, saw, budget },
    );
    if (this.settlement) return;
    this.reuse?.setScriptIdle(false);
    this.reuse?.stepEnded(step, outcome);
    this.child.delivered++;
    this.child.port.deliver({ nodeId, outcome, budget });
  }

  /** The script is over. Artifacts that it did not await are still published. */
  private finish(settlement: Settlement): void {
    this.child.port.close();
    this.windingDown = settlement;
    this.settleIfDrained();
  }

  private readonly settleIfDrained = (): void => {
    if (!this.settlement && !this.windingDown) return;
    const { asks, commands, worktreeCommands, merges, artifacts } = this.queues;
    const drained = [asks, commands, worktreeCommands, merges, artifacts].every((queue) => queue.idle);
    if (this.settlement) return drained ? this.resolveSettled(this.settlement) : undefined;
    if (this.windingDown!.status === "stopped" ? drained : artifacts.idle) this.end(this.windingDown!);
  };
}
