// A run's owner is whoever listens on the socket that its newest lock file names. The system closes
// that socket when the process dies, so a dead owner shows at once and a suspended one keeps its run.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { t } from "@vscode/l10n";
import { messageOf } from "../../base/errors";
import { Refusal } from "../../protocol/errors";
import { systemCode } from "../../base/systemErrors";
import { OWNER_ONLY_FOLDER } from "../../base/files";

const LOCK_NAME = /^lock-(\d+)\.json$/;
const NOBODY_LISTENS = ["ENOENT", "ENOTDIR", "ENOTSOCK", "ECONNREFUSED", "ECONNRESET"];
const LONGEST_SOCKET_PATH = 100;

interface LockFile {
  pid: number;
  socket: string;
  /** Any local user can open a Windows pipe, but only this one can read the store. */
  token: string;
}

export interface Lock {
  token: string;
  release(): void;
}

/** The lock could not be made, as on a full disk. It says nothing about whether the run has an owner. */
export class LockUnwritable extends Refusal {}

export interface OwnerConnection extends Pick<LockFile, "pid" | "token"> {
  socket: net.Socket;
}

function newestGeneration(folder: string): number {
  return Math.max(0, ...fs.readdirSync(folder).map((name) => Number(LOCK_NAME.exec(name)?.[1] ?? 0)));
}

const lockPath = (folder: string, generation: number) => path.join(folder, `lock-${generation}.json`);

function readLock(folder: string, generation: number): LockFile | undefined {
  try {
    return JSON.parse(fs.readFileSync(lockPath(folder, generation), "utf8")) as LockFile;
  } catch (error) {
    // There is none, or a power cut emptied it. Either way, nobody holds it.
    if (error instanceof SyntaxError || systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

async function connect(lock: LockFile | undefined): Promise<OwnerConnection | undefined> {
  if (!lock) return undefined;
  const socket = net.connect(lock.socket);
  try {
    await once(socket, "connect");
  } catch (error) {
    // A busy socket, or running out of file descriptors here, does not prove that the owner is dead.
    if (NOBODY_LISTENS.includes(systemCode(error) ?? "")) return undefined;
  }
  return { pid: lock.pid, token: lock.token, socket: socket.on("error", () => {}) };
}

export function connectToOwner(folder: string): Promise<OwnerConnection | undefined> {
  return connect(fs.existsSync(folder) ? readLock(folder, newestGeneration(folder)) : undefined);
}

export async function hasOwner(folder: string): Promise<boolean> {
  const owner = await connectToOwner(folder);
  owner?.socket.destroy();
  return owner !== undefined;
}

function newSocketPath(home: string): string {
  const name = `dwf-${randomBytes(8).toString("hex")}`;
  if (process.platform === "win32") return `\\\\.\\pipe\\${name}`;
  const inStore = path.join(home, "sockets", name);
  if (Buffer.byteLength(inStore) > LONGEST_SOCKET_PATH) return path.join(os.tmpdir(), name);
  fs.mkdirSync(path.dirname(inStore), OWNER_ONLY_FOLDER);
  return inStore;
}

/**
 * Each owner creates the next numbered lock file, and none is ever removed. So of two processes that
 * find the same dead owner, exactly one wins.
 */
export async function acquireLock(
  folder: string,
  home: string,
  onConnection: (socket: net.Socket) => void,
): Promise<Lock> {
  const token = randomBytes(16).toString("hex");
  const server = net.createServer((socket) => onConnection(socket.on("error", () => {})));
  const draft = path.join(folder, `.lock-${token}`);
  try {
    const mine: LockFile = { pid: process.pid, socket: newSocketPath(home), token };
    await once(server.listen(mine.socket), "listening");
    fs.writeFileSync(draft, JSON.stringify(mine), { mode: 0o600 });
    for (;;) {
      const generation = newestGeneration(folder);
      const held = readLock(folder, generation);
      const owner = await connect(held);
      owner?.socket.destroy();
      if (owner)
        throw new Refusal(
          `Run ${path.basename(folder)} is running, in process ${owner.pid}. Stop it first.`,
        ).inPlainWords(
          t("That run is working, or something else is being done with it. Try again after that."),
        );
      if (!link(draft, lockPath(folder, generation + 1))) continue;
      if (held && process.platform !== "win32") fs.rmSync(held.socket, { force: true });
      return { token, release: () => server.close() };
    }
  } catch (error) {
    server.close();
    if (error instanceof Refusal) throw error;
    throw new LockUnwritable(`Cannot lock run ${path.basename(folder)}: ${messageOf(error)}`);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** Creates a file whole, or not at all if it exists. */
function link(draft: string, file: string): boolean {
  try {
    fs.linkSync(draft, file);
    return true;
  } catch (error) {
    if (systemCode(error) === "EEXIST") return false;
    throw error;
  }
}
