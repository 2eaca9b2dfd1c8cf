import { randomUUID } from "node:crypto";
import { projectInstructions } from "../../agent/conversation/projectInstructions";
import { sha256 } from "../../base/hash";
import type { EventBody, StepId } from "../../protocol/events";
import type { Plan, PlannedStep } from "../../protocol/reuse";
import { applyEvent } from "../../protocol/state/reducer";
import { emptyRunState, pathsOf, type RunState } from "../../protocol/state/runState";
import { noUsage } from "../../protocol/usage";
import { isRepeatable } from "../../protocol/world";
import type { EarlierStep } from "../../reuse/history/history";
import type { Inheritance } from "../../reuse/history/inheritance";
import { liveCommand, type Pending, Reuser, type ReuserSetup } from "../../reuse/reuser";
import { kindOf, labelOf } from "../../reuse/stepNames";
import { Engine } from "../../runtime/engine/engine";
import { LIMITS } from "../../runtime/engine/limits";
import type { ArtifactPort, ReuseControls } from "../../runtime/engine/ports";
import type { World } from "../../workspace/world";
import type { Launch, RunsHost } from "../api";
import { inheritanceEvent } from "./lineage";
import { reuserSetup } from "./sessionReuse";
import { spawnSandbox } from "../../runtime/sandbox/sandbox";

/** A script may loop for ever. What was found until then still holds. */
const TIME_LIMIT_MS = 30_000;

export interface DryRun extends Plan {
  /** The files with left-over edits that a command which it reached would wait on. */
  leftOver: string[];
}

export const SKIPPED: DryRun = { steps: [], isWhole: false, isSkipped: true, leftOver: [] };

const absent = () => Promise.reject(new Error("A dry run starts no live step."));

/**
 * Runs the script on reused results and on reads, in a run's own engine and reuser. A step that would run
 * live is noted and never settles, which ends its branch. Nothing is stored, asked or started.
 */
export async function dryRun(
  host: RunsHost,
  world: World,
  launch: Launch,
  amends?: { state: RunState; inheritance: Inheritance },
): Promise<DryRun> {
  const { settings, askAgain, ...rest } = launch;
  const state = emptyRunState(`dwfrun-${randomUUID()}`);
  const record = (event: EventBody) => applyEvent(state, { ...event, seq: state.seq + 1, at: 0 });
  const origin = {
    ...rest,
    workspace: host.workspace,
    scriptHash: sha256(launch.script.source),
    resumedFrom: amends?.state.runId,
  };
  record({ type: "run-started", runId: state.runId, settings });
  record({ type: "run-launched", ...origin });
  if (amends) record(inheritanceEvent(amends.state, {}));

  const reads = new AbortController();
  let instructions: Promise<string> | undefined;
  const setup = reuserSetup({
    ...{
      host,
      world,
      state,
      record,
      inheritance: amends?.inheritance,
      choices: {},
      undo: absent,
      signal: reads.signal,
    },
    projectInstructions: () => (instructions ??= projectInstructions(world)),
  });
  const planned = new PlannedSteps(setup);
  const stop = () => engine.end({ status: "stopped", reason: "user" });
  const engine: Engine = new Engine({
    runId: state.runId,
    history: [],
    concurrency: () => 1,
    ports: {
      journal: { record, sync: absent },
      world: { perform: absent },
      agents: { answer: absent, askUser: absent },
      artifacts: unstoredArtifacts(world),
    },
    reuse(controls) {
      const runLive: ReuseControls["runLive"] = (step) =>
        void (step.input.kind === "artifact" && controls.runLive(step));
      return new Reuser(
        { ...setup, history: [], onDecided: planned.add, onDrained: stop },
        { ...controls, runLive },
      );
    },
  });
  engine.attach(spawnSandbox(host.distDir), state.origin!, []);
  const timer = setTimeout(stop, TIME_LIMIT_MS);
  const { status } = await engine.settled;
  clearTimeout(timer);
  reads.abort();
  return planned.finish(status !== "stopped");
}

/** It fails where publishing would, since the script may catch that. */
function unstoredArtifacts(world: World): ArtifactPort {
  return {
    async store(_name, source) {
      if (source.kind === "file") await world.readBytes(source.path, LIMITS.artifactFileBytes);
      return {};
    },
  };
}

class PlannedSteps {
  private readonly steps = new Map<StepId, PlannedStep>();
  private readonly commands: Pending[] = [];
  private readonly met = new Set<EarlierStep | undefined>();

  constructor(private readonly setup: Pick<ReuserSetup, "state" | "amend" | "fresh">) {}

  readonly add: NonNullable<ReuserSetup["onDecided"]> = (pending, reuse) => {
    const { step, key: stepId, earlier } = pending;
    const kind = kindOf(step.input);
    // A new read costs nothing, and is no news.
    if (kind === "read" && !earlier) return;
    const isReused = reuse && reuse.how !== "merged";
    const reason = pending.reason ?? { kind: kind === "ask" && this.setup.fresh ? "fresh" : "new" };
    this.met.add(earlier);
    if (kind === "command" && !isReused) this.commands.push(pending);
    this.steps.set(step.nodeId, {
      stepId,
      kind,
      label: labelOf(step.input, this.setup.state.subagents),
      ...(isReused
        ? { fate: reuse.how === "cached" || earlier?.ended ? "reuse" : "continue" }
        : { fate: "again", reason }),
      cached: reuse?.how === "cached" || undefined,
      usage: reuse?.saved ?? earlier?.usage ?? noUsage(),
    });
  };

  async finish(isWhole: boolean): Promise<DryRun> {
    const { carryOver, gate } = this.setup.amend ?? {};
    for (const pending of this.commands) {
      const [command, step] = [liveCommand(pending), this.steps.get(pending.step.nodeId)!];
      const repeated = gate?.repeated(command);
      if (!repeated) continue;
      this.met.add(carryOver!.find(repeated.key)?.earlier);
      step.needsWord = { canKeep: gate!.keepable(command) !== undefined };
      if (step.reason?.kind === "new") step.reason = { kind: "ranBefore" };
    }
    const started = new Set(carryOver?.history.commands.map(({ key }) => key));
    const unknown = (isWhole ? [] : (carryOver?.history.steps ?? []))
      .filter((step) => !this.met.has(step))
      .map(({ key, kind, label, usage, outcome }): PlannedStep => ({
        ...{ stepId: key, kind, label, usage, fate: "unknown" },
        needsWord: started.has(key) ? { canKeep: outcome !== undefined } : undefined,
      }));
    const waits = this.commands.some((pending) => !isRepeatable(liveCommand(pending).call));
    const leftOver = waits && gate ? pathsOf(await gate.unseenLeftOvers()) : [];
    return { steps: [...this.steps.values(), ...unknown], isWhole, leftOver };
  }
}
