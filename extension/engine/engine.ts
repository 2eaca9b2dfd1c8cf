import type { AskResult } from "../protocol/ask";
import { errorData, type ErrorData, WorkflowError } from "../protocol/errors";
import {
  type EngineEvent,
  type NodeId,
  type Outcome,
  type RunEvent,
  type RunOrigin,
  type Settlement,
  siteOf,
} from "../protocol/events";
import type { Json } from "../protocol/json";
import type { ScriptMessage } from "../protocol/wire";
import { formatCount } from "../protocol/wording";
import type { Observation } from "../protocol/world";
import { Artifacts } from "./artifacts";
import { LIMITS } from "./limits";
import type { EnginePorts, ScriptPort } from "./ports";
import { recordedResults, Replay } from "./replay";
import { sampleOf } from "./samples";
import { Scheduler } from "./scheduler";
import { ScriptReader, type Step } from "./scriptReader";

export interface EngineSetup {
  runId: string;
  ports: EnginePorts;
  history: readonly RunEvent[];
  concurrency: () => number;
}

type StepResult = AskResult & { saw?: Observation[] };
type OpenStep = Step & { cancel?: AbortController };
type Queues = Record<"asks" | "commands" | "reads" | "artifacts" | "people", Scheduler>;

const REPLAY_BATCH = 256;

/** Takes one sitting of a run from its script's first call to its settlement. */
export class Engine {
  /** Resolves when the run has settled and its cancelled steps have wound down. */
  readonly settled: Promise<Settlement>;
  private resolveSettled!: (settlement: Settlement) => void;
  private readonly open = new Map<NodeId, OpenStep>();
  private readonly artifacts: Artifacts;
  private readonly queues: Queues;
  private readonly cancelReads = new AbortController();
  private child!: { port: ScriptPort; origin: RunOrigin; replay: Replay; reader: ScriptReader };
  private rehearsedSteps = 0;
  /** How the run will settle once the work that must not be cut off has finished. */
  private windingDown: Settlement | undefined;
  private settlement: Settlement | undefined;

  constructor(private readonly setup: EngineSetup) {
    this.settled = new Promise((resolve) => (this.resolveSettled = resolve));
    this.artifacts = new Artifacts(setup.history, setup.ports.artifacts, this.record);
    // Nothing new starts until replay has caught up, so a script that strays spends nothing.
    const held = () => this.settlement !== undefined || !this.child.replay.caughtUp;
    const queue = (limit: () => number) => new Scheduler(() => (held() ? 0 : limit()), this.settleIfDrained);
    const unlessWindingDown = (limit: () => number) => queue(() => (this.windingDown ? 0 : limit()));
    this.queues = {
      asks: unlessWindingDown(setup.concurrency),
      commands: unlessWindingDown(() => LIMITS.commandsAtOnce),
      reads: unlessWindingDown(() => LIMITS.readsAtOnce),
      people: unlessWindingDown(() => Infinity),
      artifacts: queue(() => 1),
    };
  }

  /** Runs the script in a new child, replaying the history. Steps in flight carry over from any earlier one. */
  attach(port: ScriptPort, origin: RunOrigin, history: readonly RunEvent[]): void {
    if (this.settlement) return port.close();
    this.child?.port.close();
    const replay = new Replay(history);
    this.child = {
      port,
      origin,
      replay,
      reader: new ScriptReader(origin.script, replay, this.artifacts, this.record),
    };
    const { script, args, resumedFrom } = origin;
    const run = { id: this.setup.runId, resumedFrom };
    port.start(
      { code: script.code, sourceLines: script.sourceLines, args, run, parkedHoles: replay.parkedHoles },
      {
        receive: (message) => this.receive(message),
        crashed: (message) =>
          this.end({ status: "stopped", reason: "interrupted", error: { code: "Interrupted", message } }),
      },
    );
    // Sent ahead of the calls that they answer, so that replay costs no round trips.
    const results = recordedResults(history);
    for (let i = 0; i < results.length; i += REPLAY_BATCH) port.deliver(results.slice(i, i + REPLAY_BATCH));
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

  /** Call after a change of the concurrency limit. */
  dispatch(): void {
    for (const queue of Object.values(this.queues)) queue.dispatch();
  }

  setWaitingForPerson(nodeId: NodeId, waiting: boolean): void {
    this.queues.asks.setParked(nodeId, waiting);
  }

  /** The script sees `Cancelled`. False if the ask is not open. */
  stopAsk(nodeId: NodeId): boolean {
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
    const { replay, origin } = this.child;
    if (replay.reach(nodeId, inputHash, input.kind)) return replay.caughtUp ? this.dispatch() : undefined;
    if (this.open.has(nodeId)) return;
    if (this.open.size >= LIMITS.openSteps) {
      const cap = formatCount(LIMITS.openSteps);
      throw new WorkflowError(
        "DriverError",
        `A script may have ${cap} steps open at once. Await some first.`,
      );
    }
    const queue = queueOf(step);
    if (origin.rehearsal && isAnnounced(step) && ++this.rehearsedSteps > LIMITS.rehearsalSteps) {
      const cap = formatCount(LIMITS.rehearsalSteps);
      const message = `The rehearsal reached its cap of ${cap} steps. A loop may never end on sample answers.`;
      return this.end({ status: "stopped", reason: "budget", error: { code: "BudgetReached", message } });
    }
    this.open.set(nodeId, step);
    if (isAnnounced(step)) this.record({ type: "node-queued", nodeId, inputHash, phase, input });
    if (input.kind === "hole" && !origin.rehearsal) return this.park(step, input);
    const lane = input.kind === "ask" ? input.actorId : nodeId;
    const { actors } = this.child.reader;
    this.queues[queue].add({ nodeId, lane, run: () => this.execute(step, actors) });
  }

  private park(step: Step, { name, prompt }: { name: string; prompt?: string }): void {
    // A crash may have come between a code fill and the settlement of the passes that waited for it.
    if (step.site.kind === "hole" && !step.site.open) return this.settleStep(step, { ok: true });
    this.record({ type: "hole-reached", nodeId: step.nodeId, holeId: step.site.id, name, prompt });
  }

  private async execute(step: OpenStep, actors: ScriptReader["actors"]): Promise<void> {
    if (!this.open.has(step.nodeId)) return;
    try {
      if (isAnnounced(step)) {
        step.cancel = new AbortController();
        this.record({ type: "node-dispatched", nodeId: step.nodeId });
        if (this.settlement) return;
      }
      const result = await this.perform(step, actors, (step.cancel ?? this.cancelReads).signal);
      if (result.kind === "settled") return this.settleStep(step, result.outcome, result.saw);
      const code = result.reason === "budget" ? "BudgetReached" : "ProviderStop";
      this.windingDown ??= {
        status: "stopped",
        reason: result.reason,
        error: { code, message: result.message },
      };
    } catch (error) {
      this.settleStep(step, { ok: false, error: errorData(error) });
    }
  }

  private async perform(
    step: Step,
    actors: ScriptReader["actors"],
    signal: AbortSignal,
  ): Promise<StepResult> {
    const { nodeId, site, input } = step;
    const { crew, world, journal } = this.setup.ports;
    const { origin, reader } = this.child;
    const schema = origin.script.schemas[site.id];
    const gave = (value: Json, saw?: Observation[]): StepResult => ({
      kind: "settled",
      outcome: { ok: true, value },
      saw,
    });
    if (origin.rehearsal && isAnnounced(step)) {
      const turn = Number(nodeId.slice(site.id.length + 1));
      return gave(input.kind === "world" ? { exitCode: 0, stdout: "", stderr: "" } : sampleOf(schema, turn));
    }
    switch (input.kind) {
      case "ask": {
        const actorSite = reader.sites.get(siteOf(input.actorId));
        const submit = actorSite?.kind === "actor" ? actorSite.submit : ({ kind: "generic" } as const);
        const actor = actors.get(input.actorId)!;
        return crew.answer({ nodeId, actor, instructions: input.instructions, schema, submit }, signal);
      }
      case "question": {
        const { kind, ...question } = input;
        return crew.askUser({ nodeId, ...question }, signal);
      }
      case "world": {
        // The intent must be on disk first, or a resume could repeat the command without knowing.
        if (input.call.op === "run") await journal.sync();
        signal.throwIfAborted();
        const { value, saw } = await world.perform(input.call, signal);
        return gave(value, saw);
      }
      case "artifact": {
        const kind = site.kind === "artifact" && site.artifactKind === "file" ? "file" : "markdown";
        return gave(await this.artifacts.publish(nodeId, input.artifactId, kind, step.args));
      }
      case "hole":
        throw new Error("Only a fill settles a hole.");
    }
  }

  private settleStep(step: Step, result: Outcome, saw?: Observation[]): void {
    const { nodeId, inputHash, phase, input, site } = step;
    if (!this.open.delete(nodeId)) return;
    const outcome: Outcome = result.ok ? result : { ok: false, error: atLine(result.error, site.line) };
    const call = isAnnounced(step) ? undefined : { inputHash, phase, input };
    // Record first. Otherwise a crash could lose a result that the script has acted on.
    this.record({ type: "node-settled", nodeId, outcome, ...call, saw });
    if (!this.settlement) this.child.port.deliver([{ nodeId, outcome }]);
  }

  /** The script is over. Artifacts that it did not await are still published. */
  private finish(settlement: Settlement): void {
    this.child.port.close();
    this.windingDown = settlement;
    this.settleIfDrained();
  }

  private readonly settleIfDrained = (): void => {
    if (!this.settlement && !this.windingDown) return;
    const { asks, commands, artifacts } = this.queues;
    const drained = asks.idle && commands.idle && artifacts.idle;
    if (this.settlement) return drained ? this.resolveSettled(this.settlement) : undefined;
    if (this.windingDown!.status === "stopped" ? drained : artifacts.idle) this.end(this.windingDown!);
  };
}

function queueOf({ input }: Step): keyof Queues {
  if (input.kind === "world") return input.call.op === "run" ? "commands" : "reads";
  return input.kind === "ask" ? "asks" : input.kind === "artifact" ? "artifacts" : "people";
}

/** Reads and artifacts are quick and safe to repeat, so only their results are recorded. */
function isAnnounced(step: Step): boolean {
  const queue = queueOf(step);
  return queue !== "reads" && queue !== "artifacts";
}

function atLine(error: ErrorData, line: number): ErrorData {
  return { ...error, line };
}
