// A lock between processes that the system frees when its holder dies, so it is never stale.
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "./hash";
import { systemCode } from "./systemErrors";

type Release = () => void;

const LONGEST_PAUSE_MS = 16;
/** Node 20 pads an address to this and Node 22 does not, so unpadded, `dwf` and the editor would not meet. */
const ADDRESS_BYTES = 108;
/** Of macOS and the BSDs: `open` also takes an exclusive `flock`. */
const O_EXLOCK = 0x20;

/** The last turn queued for each name in this process. */
const queues = new Map<string, Promise<unknown>>();

/** Does the work while no other holder of `name` does, in any process. Rejects after waiting `patienceMs`. */
export function whileLocked<Result>(
  name: string,
  patienceMs: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const locked = async () => {
    const release = await lockIfFree(name, patienceMs);
    if (!release)
      throw new Error(`another run has held ${name} for ${patienceMs / 1000} seconds. It may be suspended.`);
    return work().finally(release);
  };
  const turn = (queues.get(name) ?? Promise.resolve()).then(locked, locked);
  queues.set(name, turn);
  return turn.finally(() => {
    if (queues.get(name) === turn) queues.delete(name);
  });
}

/** Holds `name` until the result is called. Undefined if another still holds it after `patienceMs`. */
export async function lockIfFree(name: string, patienceMs = 0): Promise<Release | undefined> {
  const id = `dwf-${sha256(name).slice(0, 32)}`;
  const deadline = performance.now() + patienceMs;
  for (let pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await tryLock(id);
    } catch (error) {
      if (systemCode(error) !== "EADDRINUSE" && systemCode(error) !== "EAGAIN") throw error;
    }
    if (performance.now() >= deadline) return undefined;
    await sleep(pause);
  }
}

function tryLock(id: string): Promise<Release> | Release {
  if (process.platform === "linux") return listenOn(`\0${id}`.padEnd(ADDRESS_BYTES, "\0"));
  if (process.platform === "win32") return listenOn(`\\\\.\\pipe\\${id}`);
  const { O_CREAT, O_RDWR, O_NONBLOCK } = fs.constants;
  const flags = O_CREAT | O_RDWR | O_NONBLOCK | O_EXLOCK;
  const descriptor = fs.openSync(path.join(os.tmpdir(), `${id}.lock`), flags, 0o600);
  return () => fs.closeSync(descriptor);
}

/** Only one socket can have an address, and one of this kind leaves no file behind. */
function listenOn(address: string): Promise<Release> {
  return new Promise((resolve, reject) => {
    const server = net.createServer((socket) => socket.destroy());
    server.on("error", reject).listen({ path: address, exclusive: true }, () => {
      resolve(() => void server.close());
    });
  });
}
