import type { Socket } from "node:net";
import os from "node:os";
import type { LimitFunction } from "p-limit";
import { endWithUs } from "../../base/reaper";
import { KEY_VARIABLES } from "../../protocol/providers";
import { killTree } from "./processTree";
import { onStop, takeSlot, throwIfStopped } from "../stopping";

/** Takes a stream's output as it comes. If it throws, the process is ended and the run rejects with that error. */
export type Sink = (chunk: Buffer) => void;

export interface ProcessRequest {
  program: string;
  args: string[];
  cwd: string;
  shell?: boolean;
  /** Laid over ours. `undefined` withholds a variable. */
  env?: Record<string, string | undefined>;
  input?: Buffer;
  signal?: AbortSignal;
  timeoutMs?: number;
  stdout?: Sink;
  stderr?: Sink;
}

/** The last would make any Electron program start as Node. */
const WITHHELD = new Set([...KEY_VARIABLES, "ELECTRON_RUN_AS_NODE"]);
/** How long to wait, after a process exits, for pipes that something it left running still holds. */
const PIPE_GRACE_MS = 200;
/** Past this, `setTimeout` fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A stop, a timeout or a throwing sink ends the whole process tree before this settles. */
export async function runProcess(slots: LimitFunction, request: ProcessRequest) {
  const release = await takeSlot(slots, request.signal);
  return supervise(request).finally(release);
}

async function supervise(request: ProcessRequest): Promise<{ exitCode: number; timedOut: boolean }> {
  const { program, args, cwd, shell, signal, timeoutMs } = request;
  const { default: spawn } = await import("cross-spawn");
  throwIfStopped(signal);
  // To Windows, `Path` and `PATH` are one variable, and Node would keep whichever sorts first.
  const replaced = process.platform === "win32" ? Object.keys(request.env ?? {}) : [];
  const leftOut = new Set([...WITHHELD, ...replaced.map((name) => name.toUpperCase())]);
  const inherited = Object.entries(process.env).filter(([name]) => !leftOut.has(name.toUpperCase()));
  const child = spawn(program, args, {
    cwd,
    shell,
    env: { ...Object.fromEntries(inherited), ...request.env },
    stdio: [
      request.input ? "pipe" : "ignore",
      request.stdout ? "pipe" : "ignore",
      request.stderr ? "pipe" : "ignore",
    ],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  endWithUs(child);
  // One that exits before it has read everything says why in its exit code.
  child.stdin?.on("error", () => {}).end(request.input);

  let killing: Promise<void> | undefined;
  let failure: Error | undefined;
  let listening = true;
  let timedOut = false;
  const kill = () => void (killing ??= killTree(child));
  const listen = (sink: Sink | undefined) => (chunk: Buffer) => {
    try {
      if (listening && !failure) sink?.(chunk);
    } catch (error) {
      failure = error as Error;
      kill();
    }
  };
  child.stdout?.on("data", listen(request.stdout));
  child.stderr?.on("data", listen(request.stderr));
  // Not on exit: a stop must also reach what the command left running on its pipes.
  child.once("close", onStop(signal, kill));

  let timer: NodeJS.Timeout | undefined;
  if (timeoutMs !== undefined && timeoutMs <= LONGEST_TIMER_MS) {
    timer = setTimeout(() => {
      timedOut = true;
      kill();
    }, timeoutMs);
  }
  try {
    await new Promise((resolve, reject) => {
      child.on("error", reject).once("close", resolve);
      child.once("exit", () => {
        clearTimeout(timer);
        // The immediate lets a stalled event loop read what is in the pipes before we give up on them.
        timer = setTimeout(() => setImmediate(resolve), PIPE_GRACE_MS);
      });
    });
    await killing;
  } finally {
    clearTimeout(timer);
    listening = false;
    // Still drained, since closing them would kill a background server at its next log line.
    for (const pipe of [child.stdout, child.stderr]) if (pipe && !pipe.destroyed) (pipe as Socket).unref();
  }
  if (killing) throwIfStopped(signal);
  if (failure) throw failure;
  // As a shell reports death by a signal.
  const exitCode = child.exitCode ?? 128 + os.constants.signals[child.signalCode ?? "SIGKILL"];
  return { exitCode, timedOut };
}
