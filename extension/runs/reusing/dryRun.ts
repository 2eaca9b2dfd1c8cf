import { randomUUID } from "node:crypto";
import { projectInstructions } from "../../agent/conversation/projectInstructions";
import { sha256 } from "../../base/hash";
import type { EventBody, StepId, StepInput } from "../../protocol/events";
import { wholeSource } from "../../protocol/library";
import { kindOf, type Plan, type PlannedStep } from "../../protocol/reuse";
import { applyEvent } from "../../protocol/state/reducer";
import { emptyRunState, pathsOf, type RunState } from "../../protocol/state/runState";
import { noUsage } from "../../protocol/usage";
import { isRepeatable, type WorldCall } from "../../protocol/world";
import type { EarlierStep } from "../../reuse/history/history";
import { type Pending, Reuser, type ReuserSetup } from "../../reuse/reuser";
import { Engine } from "../../runtime/engine/engine";
import type { ReuseControls, ScriptPort } from "../../runtime/engine/ports";
import { budgetOf } from "../../runtime/engine/tokenBudget";
import type { World } from "../../workspace/world";
import type { Launch, RunsHost } from "../api";
import { unstoredArtifacts } from "../session/artifactStore";
import { inheritanceEvent } from "./lineage";
import { reuserSetup } from "./reuserSetup";
import { labelOf } from "../../wording/reuse";
import { leftOversOnDisk } from "./commandQuestions";
import type { Inheritance } from "./inheritance";
import { worktreeOf } from "../../protocol/state/worktrees";

/** A script may loop for ever. What was found until then still holds. */
const TIME_LIMIT_MS = 30_000;

export interface DryRunContext {
  host: RunsHost;
  world: World;
  launch: Launch;
  sandbox: () => ScriptPort;
}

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
  { host, world, launch, sandbox }: DryRunContext,
  amends?: { state: RunState; inheritance: Inheritance },
): Promise<DryRun> {
  const { settings, askAgain, ...rest } = launch;
  const state = emptyRunState(`dwfrun-${randomUUID()}`);
  const record = (event: EventBody) => applyEvent(state, { ...event, seq: state.seq + 1, at: 0 });
  const origin = {
    ...rest,
    workspace: host.workspace,
    scriptHash: sha256(wholeSource(launch.script)),
    resumedFrom: amends?.state.runId,
  };
  record({ type: "run-started", runId: state.runId, settings });
  record({ type: "run-launched", ...origin });
  if (amends) record(inheritanceEvent(amends.state, {}));

  const reads = new AbortController();
  let instructions: ReturnType<typeof projectInstructions> | undefined;
  const setup = reuserSetup({
    ...{ host, world, state, record, inheritance: amends?.inheritance, signal: reads.signal },
    projectInstructions: () => (instructions ??= projectInstructions(world)),
  });
  const planned = new PlannedSteps(setup);
  const stop = () => engine.end({ status: "stopped", reason: "user" });
  const engine: Engine = new Engine({
    runId: state.runId,
    history: [],
    concurrency: () => 1,
    budget: budgetOf(state, []),
    ports: {
      journal: { record, sync: absent },
      world: { perform: absent },
      agents: { answer: absent, askUser: absent },
      artifacts: unstoredArtifacts(world),
      sleep: absent,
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
  engine.attach(sandbox(), state.origin!, []);
  const timer = setTimeout(stop, TIME_LIMIT_MS);
  const { status } = await engine.settled;
  clearTimeout(timer);
  reads.abort();
  return planned.finish(status !== "stopped", world);
}

class PlannedSteps {
  private readonly steps = new Map<StepId, PlannedStep>();
  private readonly commands: [Pending, WorldCall][] = [];
  /** One of each kind that would run live, for the edits that it would wait on. */
  private readonly live = new Map<string, StepInput>();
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
    const { input } = step;
    const isInWorktree = worktreeOf(input, this.setup.state) !== undefined;
    if (!isReused && kind !== "read" && kind !== "sleep")
      this.live.set(
        `${isInWorktree} ${input.kind === "world" && [input.call.op, isRepeatable(input.call)].join()}`,
        input,
      );
    if (kind === "command" && step.input.kind === "world" && !isReused)
      this.commands.push([pending, step.input.call]);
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

  async finish(isWhole: boolean, world: World): Promise<DryRun> {
    const { carryOver, gate } = this.setup.amend ?? {};
    for (const [
      {
        key,
        step: { nodeId, site },
      },
      call,
    ] of this.commands) {
      const [step, repeated] = [this.steps.get(nodeId)!, gate?.repeated(call, key, site.id)];
      if (!repeated) continue;
      this.met.add(carryOver!.find(repeated.key)?.earlier);
      step.needsDecision = { canKeep: repeated.keepable !== undefined };
      if (step.reason?.kind === "new") step.reason = { kind: "ranBefore" };
    }
    const started = new Set(carryOver?.history.commands.map(({ key }) => key));
    const unknown = (isWhole ? [] : (carryOver?.history.steps ?? []))
      .filter((step) => !this.met.has(step))
      .map(({ key, kind, label, usage, outcome }): PlannedStep => ({
        ...{ stepId: key, kind, label, usage, fate: "unknown" },
        needsDecision: started.has(key) ? { canKeep: outcome !== undefined } : undefined,
      }));
    const inTheWay = new Set([...this.live.values()].flatMap((input) => gate?.leftOversBefore(input) ?? []));
    const leftOver = pathsOf(await leftOversOnDisk([...inTheWay], world));
    return { steps: [...this.steps.values(), ...unknown], isWhole, leftOver };
  }
}
