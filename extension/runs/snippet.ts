import { randomUUID } from "node:crypto";
import { Engine } from "../runtime/engine/engine";
import type { ErrorData } from "../protocol/errors";
import type { Json } from "../base/json";
import { sleepUntil } from "../base/sleepUntil";
import type { RunnableScript } from "../protocol/script";
import { formatBytes, formatDuration } from "../wording/words";
import { spawnSandbox } from "../runtime/sandbox/sandbox";
import type { World } from "../workspace/world";
import { outcomeOf } from "./observedWorld";

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_RESULT_BYTES = 256 * 1024;

export interface Trial {
  /** Compiled in the snippet dialect. */
  script: RunnableScript;
  world: Pick<World, "perform">;
  distDir: string;
  timeoutMs?: number;
  signal: AbortSignal;
  onLog: (message: string) => void;
}

export type TrialResult = { ok: true; value?: Json } | { ok: false; error: ErrorData };

const absent = () => Promise.reject(new Error("A snippet has no subagents or artifacts."));

/** Runs a snippet in a run's engine and sandbox, with no journal behind them. */
export async function evaluateSnippet(trial: Trial): Promise<TrialResult> {
  const { script, world, distDir, timeoutMs = DEFAULT_TIMEOUT_MS, signal, onLog } = trial;
  signal.throwIfAborted();
  const engine = new Engine({
    runId: `dwfeval-${randomUUID()}`,
    history: [],
    concurrency: () => 1,
    ports: {
      journal: {
        record: (event) => (event.type === "log" ? onLog(event.message) : undefined),
        sync: () => Promise.resolve(),
      },
      world: { perform: (call, stop) => outcomeOf(world.perform(call, stop)) },
      agents: { answer: absent, askUser: absent },
      artifacts: { store: absent },
      sleep: (ms, stop) => sleepUntil(Date.now() + ms, stop),
    },
  });
  const origin = { name: "snippet", workspace: "", scriptHash: "", script, args: {}, rehearsal: false };
  engine.attach(spawnSandbox(distDir), origin, []);

  const fail = (error: ErrorData) => engine.end({ status: "errored", error });
  const cancel = () => fail({ code: "Cancelled", message: "The snippet was stopped." });
  const overdue = `The snippet was stopped at its time limit of ${formatDuration(timeoutMs)}.`;
  const timer = setTimeout(() => fail({ code: "DriverError", message: overdue }), timeoutMs);
  signal.addEventListener("abort", cancel);
  const settlement = await engine.settled;
  clearTimeout(timer);
  signal.removeEventListener("abort", cancel);

  if (settlement.status !== "completed") return { ok: false, error: settlement.error! };
  const bytes = Buffer.byteLength(JSON.stringify(settlement.value ?? null));
  if (bytes <= MAX_RESULT_BYTES) return { ok: true, value: settlement.value };
  const message = `The result is ${formatBytes(bytes)}, and the limit is ${formatBytes(MAX_RESULT_BYTES)}. Return a count or a sample.`;
  return { ok: false, error: { code: "DriverError", message } };
}
