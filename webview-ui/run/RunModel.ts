import type { StepId, RunEvent } from "../../extension/protocol/events";
import type { Json } from "../../extension/base/json";
import { GraphStepFinder } from "../../extension/protocol/panels/counts";
import { applyEvent } from "../../extension/protocol/state/reducer";
import { emptyRunState } from "../../extension/protocol/state/runState";
import type { Tile } from "../graph/diagram";

/** The reducer's state, with what only the view needs beside it. Updated in place. */
export class RunModel {
  readonly state = emptyRunState("");
  steps?: GraphStepFinder;
  readonly #itemsByDashboard = new Map<string, Json[]>();
  readonly #pauses: { from: number; to: number }[] = [];

  /** When the run last did anything. An undo or an amend comes later, and is no part of its time. */
  #workedUntil = 0;

  apply(event: RunEvent): void {
    if (event.type === "run-started" && this.state.seq > 0)
      this.#pauses.push({ from: this.#workedUntil, to: event.at });
    if (event.type === "report" && event.artifactId !== undefined)
      this.itemsOf(event.artifactId).push(event.item);
    if ("script" in event) this.steps = event.script.graphs && new GraphStepFinder(event.script.graphs);
    const wasRunning = this.state.status === "running";
    applyEvent(this.state, event);
    if (wasRunning || this.state.status === "running") this.#workedUntil = this.state.updatedAt;
  }

  isAt(tile: Tile, nodeId: StepId): boolean {
    return this.steps?.keysOf(this.state.steps[nodeId]!).some((key) => tile.steps.includes(key)) ?? false;
  }

  itemsOf(artifactId: string): Json[] {
    if (!this.#itemsByDashboard.has(artifactId)) this.#itemsByDashboard.set(artifactId, []);
    return this.#itemsByDashboard.get(artifactId)!;
  }

  /** Milliseconds into the run. Time spent stopped is left out, or a night's pause would fill the timeline. */
  clock(at: number): number {
    const paused = this.#pauses.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(at, to) - from), 0);
    return at - this.state.startedAt - paused;
  }

  get elapsed(): number {
    return this.clock(
      this.state.status === "running" ? Math.max(Date.now(), this.#workedUntil) : this.#workedUntil,
    );
  }
}
