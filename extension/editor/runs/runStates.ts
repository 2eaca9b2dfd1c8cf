import * as vscode from "vscode";
import { messageOf } from "../../base/errors";
import type { RunState } from "../../protocol/state/runState";
import type { RunSummary } from "../../protocol/state/summary";
import type { RunDirectory } from "./runDirectory";
import type { LocatedRun } from "../services";

const SETTLED_KEPT = 8;

interface Held {
  version: string;
  state: Promise<RunState>;
  stopWatching?: () => void;
}

const versionOf = ({ status, updatedAt }: RunSummary) =>
  status === "running" ? status : `${status}@${updatedAt}`;

/** The whole state of those runs that are being looked at. A running one is kept current. */
export class RunStates {
  readonly #held = new Map<string, Held>();
  readonly #changed = new vscode.EventEmitter<{ runId: string; state?: RunState }>();
  readonly #subscription: vscode.Disposable;
  /** `state` is absent when the held one was dropped as out of date. */
  readonly onDidChange = this.#changed.event;

  constructor(
    directory: RunDirectory,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.#subscription = directory.onDidChange(() => {
      for (const [runId, { version }] of this.#held) {
        const listed = directory.get(runId);
        if (!listed || versionOf(listed.summary) !== version) this.forget(runId);
      }
    });
  }

  of(run: LocatedRun): Promise<RunState> {
    const { runId } = run.summary;
    const known = this.#held.get(runId);
    if (known?.version === versionOf(run.summary)) return known.state;
    known?.stopWatching?.();
    const settled = [...this.#held].filter(([, { stopWatching }]) => !stopWatching);
    for (const [oldId] of settled.slice(0, -SETTLED_KEPT)) this.#held.delete(oldId);
    const held = run.summary.status === "running" ? this.#watch(run) : this.#load(run);
    this.#held.set(runId, held);
    held.state.catch(() => this.#held.delete(runId));
    return held.state;
  }

  forget(runId: string): void {
    this.#held.get(runId)?.stopWatching?.();
    this.#held.delete(runId);
    this.#changed.fire({ runId });
  }

  dispose(): void {
    this.#subscription.dispose();
    this.#changed.dispose();
    for (const runId of this.#held.keys()) this.forget(runId);
  }

  #load({ runs, summary }: LocatedRun): Held {
    return { version: versionOf(summary), state: runs.load(summary.runId).then(({ state }) => state) };
  }

  #watch({ runs, summary }: LocatedRun): Held {
    let stop = () => {};
    const first = new Promise<RunState>((resolve, reject) => {
      const failed = (error: unknown) => {
        this.log.error(`Cannot follow ${summary.runId}: ${messageOf(error)}`);
        reject(error instanceof Error ? error : new Error(String(error)));
      };
      const changed = (_events: unknown, state: RunState) => {
        resolve(state);
        queueMicrotask(() => {
          held.state = Promise.resolve(state);
          this.#changed.fire({ runId: summary.runId, state });
        });
      };
      stop = runs.watch(summary.runId, changed, failed);
    });
    // The watch ends only after its first state, since a caller may still be waiting for that.
    const held: Held = {
      version: versionOf(summary),
      state: first,
      stopWatching: () => void first.then(stop, stop),
    };
    return held;
  }
}
