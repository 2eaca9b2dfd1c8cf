// A process that is killed runs no handlers, and a child that spins never reads its pipe. A shell
// that waits on a pipe of ours still sees us go, and then kills the groups on the last line it read.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";

const SCRIPT = "while read -r line; do groups=$line; done; kill -s KILL -- $groups";

const groups = new Set<number>();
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

function tellReaper(): void {
  (reaper ??= startReaper())?.write([...groups].join(" ") + "\n");
}

function startReaper(): Socket | undefined {
  const shell = spawn("/bin/sh", ["-c", SCRIPT], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    cwd: "/",
    env: {},
  });
  const forget = () => (reaper = undefined);
  shell.on("error", forget).on("exit", forget).unref();
  return (shell.stdin as Socket | undefined)?.on("error", () => {}).unref();
}
