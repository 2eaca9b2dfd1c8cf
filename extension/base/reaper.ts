// A process that is killed runs no handlers, and a child that spins never reads its pipe. A shell
// that waits on a pipe of ours still sees us go, and then acts on the last line it read: it kills
// the groups there, and removes the files after the bar.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

const SCRIPT =
  'while read -r line; do last=$line; done; kill -s KILL -- ${last%%|*}; eval "set -- ${last#*|}"; [ $# = 0 ] || rm -f -- "$@"';

const groups = new Set<number>();
const files = new Set<string>();
let reaper: Socket | undefined;

/**
 * Ends a detached child's process group with this process, however that ends. Windows needs no help:
 * there, Node's children end with it.
 */
export function endWithUs(child: ChildProcess): void {
  const { pid } = child;
  if (process.platform === "win32" || pid === undefined) return;
  groups.add(-pid);
  tellReaper();
  child.once("close", () => {
    groups.delete(-pid);
    tellReaper();
  });
}

/** Has a temporary file removed if this process dies. Returns the way to call that off. */
export function removeIfWeDie(file: string): () => void {
  if (process.platform === "win32" || file.includes("\n")) return () => {};
  const quoted = `'${file.replaceAll("'", `'\\''`)}'`;
  files.add(quoted);
  tellReaper();
  return () => void (files.delete(quoted) && tellReaper());
}

function tellReaper(): void {
  (reaper ??= startReaper())?.write(`${[...groups].join(" ")}|${[...files].join(" ")}\n`);
}

function startReaper(): Socket | undefined {
  const shell = spawn("/bin/sh", ["-c", SCRIPT], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: { PATH: process.env.PATH },
  });
  const forget = () => (reaper = undefined);
  shell.on("error", forget).on("exit", forget).unref();
  return (shell.stdin as Socket | undefined)?.on("error", () => {}).unref();
}
