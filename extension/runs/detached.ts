// Runs that are owned by a process of their own, so that they outlive the one that started them.
import { spawn } from "node:child_process";
import path from "node:path";
import { Refusal } from "../protocol/errors";
import type { RunEvent } from "../protocol/events";
import type { ReuseChoices } from "../protocol/reuse";
import type { RunState } from "../protocol/state/runState";
import type { Launch, OwnedRun, ResumeDecision, ResumeOptions, RunListener, Runs, RunsHost } from "./api";

type Place = Pick<RunsHost, "workspace" | "distDir" | "home">;

export type Order =
  | { kind: "start"; launch: Launch }
  | { kind: "amend"; runId: string; launch: Launch; commands?: ReuseChoices }
  | { kind: "resume"; runId: string };

/** `flags` are those of `dwf run` that last for a session, such as `{ unattended: true, timeout: 600 }`. */
export type ToOwner =
  { type: "order"; order: Order; flags: object } | { type: "decided"; options: ResumeOptions };

export type FromOwner =
  /** It holds the lock of the run to resume, and waits for the terms. */
  | { type: "decide"; about: Parameters<ResumeDecision> }
  | { type: "started"; event: RunEvent; state: RunState }
  | { type: "refused"; message: string };

/**
 * The same runs, except that each start, amend and resume goes on in a `dwf` process of its own, with this one's
 * environment. Their listener is given `run-started` alone; `watch` gives the rest.
 */
export function detached(runs: Runs, host: Place, flags: object = {}): Runs {
  async function begin(order: Order, listener?: RunListener, decision: ResumeOptions | ResumeDecision = {}) {
    const { event, state } = await handOver(host, { type: "order", order, flags }, decision);
    listener?.([event], state);
    return watched(runs, state.runId);
  }
  const beginnings: Pick<Runs, "start" | "amend" | "resume"> = {
    start: (launch, listener) => begin({ kind: "start", launch }, listener),
    amend: (runId, launch, commands, listener) => begin({ kind: "amend", runId, launch, commands }, listener),
    resume: (runId, decision, listener) => begin({ kind: "resume", runId }, listener, decision),
  };
  return Object.assign(Object.create(runs) as Runs, beginnings);
}

async function handOver(host: Place, order: ToOwner, decision: ResumeOptions | ResumeDecision) {
  // It shares no stream with this process, since whoever reads those would wait for it to end.
  const owner = spawn(process.execPath, [path.join(host.distDir, "cli.js"), "own"], {
    cwd: host.workspace,
    env: { ...process.env, ...(host.home && { DWF_HOME: host.home }) },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    serialization: "advanced",
    detached: true,
    windowsHide: true,
  });
  try {
    return await new Promise<Extract<FromOwner, { type: "started" }>>((resolve, reject) => {
      owner.on("error", reject);
      owner.on("disconnect", () => reject(new Refusal("The run's own process ended before the run began.")));
      owner.on("message", (message: FromOwner) => {
        if (message.type === "started") return resolve(message);
        if (message.type === "refused") return reject(new Refusal(message.message));
        Promise.resolve(typeof decision === "function" ? decision(...message.about) : decision)
          .then((options) => owner.send({ type: "decided", options } satisfies ToOwner))
          // The refusal waits until the lock is free again, so that the user can try again at once.
          .catch((error: Error) =>
            owner
              .removeAllListeners("disconnect")
              .on("exit", () => reject(error))
              .disconnect(),
          );
      });
      owner.send(order);
    });
  } finally {
    if (owner.connected) owner.disconnect();
    owner.unref();
  }
}

/** Watching keeps this process alive, so it begins only if `settled` is asked for. */
function watched(runs: Runs, runId: string): OwnedRun {
  let settled: Promise<RunState> | undefined;
  return {
    runId,
    get settled() {
      return (settled ??= untilSettled(runs, runId));
    },
  };
}

/** Follows a run of any process until it is not running. */
export function untilSettled(runs: Runs, runId: string, listener?: RunListener): Promise<RunState> {
  return new Promise((resolve, reject) => {
    const look: RunListener = (events, state) => {
      listener?.(events, state);
      if (state.status === "running") return;
      stop();
      resolve(state);
    };
    const stop = runs.watch(runId, look, reject);
  });
}
