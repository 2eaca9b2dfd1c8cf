import { t } from "@vscode/l10n";
import { Engine } from "../../runtime/engine/engine";
import type { ScriptPort } from "../../runtime/engine/ports";
import { budgetOf } from "../../runtime/engine/tokenBudget";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import type { EventBody, RunEvent, Settlement, StopReason } from "../../protocol/events";
import { withEstimate } from "../../protocol/forecast";
import type { RunState } from "../../protocol/state/runState";
import { StandIns } from "../../runtime/rehearsal/standIns";
import { spawnSandbox } from "../../runtime/sandbox/sandbox";
import { sha256 } from "../../base/hash";
import { sleepUntil } from "../../base/sleepUntil";
import type { World } from "../../workspace/world";
import type { Pass } from "../rehearsing/pass";
import type { SessionReuse } from "../reusing/sessionReuse";
import type { ControlRequest, OwnedRun, RunsHost } from "../api";
import { artifactStore } from "./artifactStore";
import { endCutOffCommands } from "./cutOffCommands";
import { LazyAgentPool } from "./lazyAgentPool";
import { observedWorld } from "../observedWorld";
import { wholeSource } from "../../protocol/library";
import { hasAsks } from "../../protocol/script";
import { limitProblems, limitsOf, withChanges } from "../../protocol/settings";
import type { Recorder } from "./recorder";
import type { Store } from "../store/store";
import { SessionWorktrees } from "../worktrees/sessionWorktrees";

export interface SessionSetup {
  host: RunsHost;
  store: Store;
  /** It has recorded this session's `run-started`. */
  recorder: Recorder;
  history: readonly RunEvent[];
  sandbox: ScriptPort;
  world: World;
  reuse?: SessionReuse;
}

type RequestOf<Kind> = Extract<ControlRequest, { kind: Kind }>;

/** A run while this process owns it: from a start or resume to its settlement. */
export class Session implements OwnedRun {
  readonly runId: string;
  readonly settled: Promise<RunState>;
  private readonly host: RunsHost;
  private readonly store: Store;
  private readonly recorder: Recorder;
  private readonly engine: Engine;
  private readonly agents: LazyAgentPool;
  private readonly stopped = new AbortController();

  constructor({ host, store, recorder, history, sandbox, world, reuse }: SessionSetup) {
    const { state } = recorder;
    this.runId = state.runId;
    this.host = host;
    this.store = store;
    this.recorder = recorder;
    const worktrees = new SessionWorktrees({ host, store, world }, recorder, (...request) =>
      this.agents.isPermitted(...request),
    );
    this.agents = new LazyAgentPool({
      worldOf: worktrees.worldOf,
      host,
      world,
      recorder,
      history,
      reusedEntries: reuse?.entriesOf,
      onWaitingForPerson: (nodeId, waiting) => this.engine.setWaitingForPerson(nodeId, waiting),
    });
    const journal = {
      runId: this.runId,
      record: (event: EventBody) => recorder.record(event),
      sync: recorder.sync,
    };
    const interrupt = (message: string) => this.interrupt(message);
    const standIns = state.origin!.rehearsal ? new StandIns() : undefined;
    this.engine = new Engine({
      runId: this.runId,
      history,
      concurrency: () => state.settings.concurrency,
      budget: budgetOf(state, history),
      standIns,
      reuse: reuse && ((engine) => reuse.create(engine, this.agents.projectInstructions)),
      ports: {
        journal,
        world: worktrees.around(observedWorld(world, state, journal, interrupt), interrupt),
        artifacts: artifactStore(store.folderOf(this.runId), world),
        agents: {
          answer: (ask, signal) => worktrees.withBranch(ask, (told) => this.agents.answer(told, signal)),
          askUser: (question, signal) => this.agents.askUser(question, signal),
        },
        sleep(ms, signal, nodeId) {
          const began = state.steps[nodeId]!.timeline.find(({ status }) => status === "running")!;
          return sleepUntil(began.at + ms, signal);
        },
        canPrompt: host.canPrompt,
        unattended: host.unattended,
      },
    });
    recorder.onFailure = interrupt;
    this.engine.attach(sandbox, state.origin!, history);
    this.settled = this.engine.settled.then(async (settlement) => {
      this.agents.loaded?.dispose();
      await worktrees.close();
      // If this fails, as on a full disk, the next to own the run tries again.
      await endCutOffCommands(world, recorder).catch(() => {});
      await reuse?.finish();
      // After a resume, the stand-ins know only the rest of the pass.
      const pass = standIns && history.length === 0 ? { state, standIns, settlement } : undefined;
      const ending = standIns ? await this.withForecast(settlement, world, pass) : settlement;
      recorder.record({ type: "run-settled", runId: this.runId, ...ending });
      await recorder.close();
      return state;
    });
  }

  /** A rehearsal that was stopped has no forecast, and one whose other passes are cut off keeps its own result. */
  private async withForecast(settlement: Settlement, world: World, pass: Pass | undefined) {
    if (settlement.status === "stopped" && settlement.reason !== "budget") return settlement;
    const { origin, settings } = this.recorder.state;
    const { signal } = this.stopped;
    const { forecastOf } = await import("../rehearsing/forecast");
    return forecastOf({ host: this.host, world, origin: origin!, settings, signal }, pass).then(
      (found) => ({ ...(pass ? found.settlement : settlement), ...withEstimate(found.forecast) }),
      () => settlement,
    );
  }

  interrupt(message: string): void {
    this.stopped.abort();
    this.engine.interrupt(message);
  }

  readonly control = async (request: ControlRequest): Promise<void> => {
    if (request.kind === "stop") return this.stop(request.reason);
    if (this.recorder.state.status !== "running") throw new Refusal("The run has just ended.");
    const orRefuse = (done: boolean | undefined, refusal: string) => {
      if (!done) throw new Refusal(refusal);
    };
    switch (request.kind) {
      case "answer":
        return orRefuse(
          this.agents.answerQuestion(request.questionId, request.answer),
          "That question is not open.",
        );
      case "permit":
        return orRefuse(
          this.agents.loaded?.permit(request.requestId, request.decision),
          "That request is not open.",
        );
      case "stopAsk":
        return orRefuse(this.engine.stopAsk(request.nodeId), "That ask is not open.");
      case "retryAsk":
        return orRefuse(
          this.agents.loaded?.retryAsk(request.nodeId),
          "That ask is not waiting for its model.",
        );
      case "retune":
        return this.retune(request.settings);
      case "fillValue":
        return this.fillWithValue(request);
      case "fillCode":
        return this.fillWithCode(request);
    }
  };

  private async stop(reason: StopReason): Promise<void> {
    this.stopped.abort();
    this.engine.end({ status: "stopped", reason });
    await this.settled;
  }

  private retune(changes: RequestOf<"retune">["settings"]): void {
    const settings = withChanges(this.recorder.state.settings, limitsOf(changes));
    const [problem] = limitProblems(settings);
    if (problem) throw new Refusal(problem.message);
    this.recorder.record({ type: "run-caps-changed", settings });
    this.engine.dispatch();
  }

  private async fillWithValue({ holeId, value }: RequestOf<"fillValue">): Promise<void> {
    const { conform, describeViolations } = await import("../../base/validate");
    const fitted = conform(this.originAtOpenHole(holeId).script.schemas[holeId] ?? {}, value);
    if (fitted.violations.length === 0) return this.engine.fillHole(holeId, fitted.value);
    throw new Refusal(`The value does not fit the hole's type.\n${describeViolations(fitted.violations)}`);
  }

  /** The script starts again in a new child and replays, while the asks in flight go on. */
  private async fillWithCode({ holeId, baseHash, script }: RequestOf<"fillCode">): Promise<void> {
    const { state } = this.recorder;
    const known = this.originAtOpenHole(holeId).script.models;
    const added = script.models.filter((id) => !known.includes(id));
    if (added.length > 0) throw new Refusal(`A fill may name no new model (9011): ${added.join(", ")}.`);
    if (hasAsks(script) && !state.origin!.rehearsal && !state.settings.model && known.length === 0)
      throw new Refusal(
        "The fill asks subagents, and this run has no model. Stop it, and resume it with one.",
      );
    const history: RunEvent[] = [];
    // Steps go on settling during the read, and the new child must be given every one.
    while (history.length < state.seq) {
      for (const event of await this.store.events(this.runId, history.length)) history.push(event);
    }
    if (this.originAtOpenHole(holeId).scriptHash !== baseHash) {
      throw new Refusal("Another fill has changed the script. Fill this hole again.");
    }
    this.recorder.record({ type: "hole-filled", holeId, script, scriptHash: sha256(wholeSource(script)) });
    try {
      this.engine.attach(spawnSandbox(this.host.distDir), state.origin!, history);
      this.engine.fillHole(holeId);
    } catch (error) {
      this.interrupt(messageOf(error));
    }
  }

  private originAtOpenHole(holeId: string) {
    const { holes, origin } = this.recorder.state;
    if (holes.some((hole) => hole.holeId === holeId)) return origin!;
    throw new Refusal(`The run is not waiting at ${holeId} (hole_not_waiting).`).inPlainWords(
      t("That run is no longer waiting at this hole."),
    );
  }
}
