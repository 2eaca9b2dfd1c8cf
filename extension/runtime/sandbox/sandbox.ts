import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import type { ScriptListener, ScriptPort } from "../engine/ports";
import type { Delivery, ScriptMessage } from "../../protocol/wire";
import { LineSplitter } from "../../base/lines";
import { Outbox } from "./outbox";
import { endWithUs } from "../../base/reaper";
import { childInvocation, HEAP_CAP_MIB } from "./spawnOptions";

const MAX_MESSAGE_MIB = 64;
const MAX_UNREAD_MIB = 512;
const STDERR_KEPT = 8192;
const BYTES_PER_TURN = 8192;

/** Cleared for a runtime that lists the permission flags and still will not start with them. */
let usesPermissionFlags = true;

/** Tried with no script, so that no script can get itself started again with fewer limits. */
function rejectsPermissionFlags(distDir: string): boolean {
  const starts = (withFlags: boolean) => {
    const { args, env } = childInvocation(fs.realpathSync(distDir), process, withFlags);
    return spawnSync(process.execPath, args, { env, input: "", timeout: 10_000 }).status;
  };
  return Boolean(starts(true)) && starts(false) === 0;
}

/** Starts a child at once, so that it boots while the caller prepares. It runs nothing until `start`. */
export function spawnSandbox(distDir: string): ScriptPort {
  let child = spawnChild(distDir);
  /** Kept until the child first speaks, for a second child if this one cannot start. */
  let unheard: Delivery[] | undefined = usesPermissionFlags ? [] : undefined;
  return {
    start(start, recorded, listener) {
      child.start(start, recorded, {
        receive(message) {
          unheard = undefined;
          listener.receive(message);
        },
        crashed(cause) {
          if (!unheard || !rejectsPermissionFlags(distDir)) return listener.crashed(cause);
          usesPermissionFlags = false;
          child = spawnChild(distDir);
          child.start(start, [...recorded, ...unheard], listener);
          unheard = undefined;
        },
      });
    },
    deliver(delivery) {
      unheard?.push(delivery);
      child.deliver(delivery);
    },
    close: () => child.close(),
  };
}

function spawnChild(distDir: string): ScriptPort {
  const { args, env } = childInvocation(fs.realpathSync(distDir), process, usesPermissionFlags);
  // Its own process group, so that Ctrl-C reaches only the owner, which records why the run stopped.
  const child = spawn(process.execPath, args, { env, detached: process.platform !== "win32" });
  endWithUs(child);
  const splitter = new LineSplitter();

  let listener: ScriptListener | undefined;
  let crash: string | undefined;
  let stderr = "";
  let outbox: Outbox | undefined;

  function close(): void {
    listener = undefined;
    child.kill("SIGKILL");
    child.stdout.destroy();
  }

  function crashed(cause: string): void {
    crash ??= cause;
    const told = listener;
    close();
    told?.crashed(crash);
  }

  /**
   * Takes about 8 KiB, and puts the rest back for a later turn of the event loop. Otherwise a script that
   * floods the pipe would freeze the editor and block any stop request.
   */
  function oneTurnOf(chunk: Buffer): Buffer {
    if (chunk.length <= BYTES_PER_TURN) return chunk;
    const end = chunk.indexOf("\n", BYTES_PER_TURN) + 1 || chunk.length;
    child.stdout.pause().unshift(chunk.subarray(end));
    setImmediate(() => child.stdout.resume());
    return chunk.subarray(0, end);
  }

  function receive(chunk: Buffer): void {
    if (outbox && outbox.backlog > MAX_UNREAD_MIB * 2 ** 20) {
      return crashed(`The script asked for over ${MAX_UNREAD_MIB} MiB of results without awaiting any.`);
    }
    const lines = splitter.push(oneTurnOf(chunk));
    if (splitter.pendingBytes > MAX_MESSAGE_MIB * 2 ** 20) {
      return crashed(`The script sent a single value of over ${MAX_MESSAGE_MIB} MiB.`);
    }
    try {
      for (const line of lines) listener?.receive(JSON.parse(line) as ScriptMessage);
    } catch (error) {
      crashed(`The script's process sent a message that could not be handled: ${String(error)}`);
    }
  }

  child.stdout.on("data", receive);
  child.stderr.on("data", (chunk: Buffer) => (stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT)));
  // A broken pipe means that the child is gone, which "close" reports with its cause.
  child.stdin.on("error", () => {});
  child.on("error", (error) => crashed(`The script's process could not start: ${error.message}`));
  child.on("close", (code, signal) =>
    crashed(
      /heap|out of memory/i.test(stderr)
        ? `The script ran out of memory; it may use ${HEAP_CAP_MIB} MiB.`
        : `The script's process ended (${signal ?? `exit code ${code}`}). ${stderr}`.trim(),
    ),
  );

  return {
    start(start, recorded, scriptListener) {
      listener = scriptListener;
      if (crash) return crashed(crash);
      outbox = new Outbox(child.stdin, [start, ...recorded]);
    },
    deliver: (delivery) => outbox?.send(delivery),
    close,
  };
}
