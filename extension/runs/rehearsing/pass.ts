import { randomUUID } from "node:crypto";
import type { EventBody, RunOrigin, Settlement } from "../../protocol/events";
import type { RunSettings } from "../../protocol/settings";
import { applyEvent } from "../../protocol/state/reducer";
import { emptyRunState, type RunState } from "../../protocol/state/runState";
import { Engine } from "../../runtime/engine/engine";
import { budgetOf } from "../../runtime/engine/tokenBudget";
import type { StandIns } from "../../runtime/rehearsal/standIns";
import { spawnSandbox } from "../../runtime/sandbox/sandbox";
import type { World } from "../../workspace/world";
import type { RunsHost } from "../api";
import { outcomeOf } from "../observedWorld";
import { unstoredArtifacts } from "../session/artifactStore";

/** A script may loop for ever without taking a step. */
const TIME_LIMIT_MS = 30_000;

export interface RehearsalContext {
  host: Pick<RunsHost, "distDir" | "models">;
  world: World;
  origin: RunOrigin;
  settings: RunSettings;
  signal: AbortSignal;
}

/** One way through a script, on made-up results. */
export interface Pass {
  state: RunState;
  standIns: StandIns;
  settlement: Settlement;
}

const absent = () => Promise.reject(new Error("A rehearsal asks nobody."));

/** Rehearses in a run's own engine and sandbox, and stores nothing. */
export async function runPass(context: RehearsalContext, standIns: StandIns): Promise<Pass> {
  const { host, world, origin, settings, signal } = context;
  signal.throwIfAborted();
  const state = emptyRunState(`dwfrun-${randomUUID()}`);
  const record = (event: EventBody) => applyEvent(state, { ...event, seq: state.seq + 1, at: 0 });
  record({ type: "run-started", runId: state.runId, settings });
  record({ type: "run-launched", ...origin });
  const engine = new Engine({
    runId: state.runId,
    history: [],
    concurrency: () => settings.concurrency,
    budget: budgetOf(state, []),
    standIns,
    ports: {
      journal: { record, sync: absent },
      world: { perform: (call, stop) => outcomeOf(world.perform(call, stop)) },
      agents: { answer: absent, askUser: absent },
      artifacts: unstoredArtifacts(world),
      sleep: absent,
    },
  });
  engine.attach(spawnSandbox(host.distDir), origin, []);
  const stop = () => engine.end({ status: "stopped", reason: "timeout" });
  const timer = setTimeout(stop, TIME_LIMIT_MS);
  signal.addEventListener("abort", stop);
  const settlement = await engine.settled;
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  signal.throwIfAborted();
  return { state, standIns, settlement };
}
