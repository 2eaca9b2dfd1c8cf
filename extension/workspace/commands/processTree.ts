import { execFile, type ChildProcess } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

/** Time to clean up after SIGTERM, such as for git to drop its locks. */
const GRACE_MS = 1000;
const POLL_MS = 20;
const execute = promisify(execFile);
let listing: Promise<ProcessEntry[]> | undefined;

/** Ends a child that leads a process group, with its descendants, even those in groups of their own. */
export async function killTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  if (process.platform === "win32") {
    // Once it has exited, its id may be another process's.
    if (child.exitCode !== null) return;
    const taskkill = path.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    await execute(taskkill, ["/pid", `${pid}`, "/T", "/F"], { windowsHide: true }).catch(() => child.kill());
    return;
  }
  const groups = new Set([pid]);
  // List first: a descendant whose parent has died can no longer be traced to us.
  await traceGroups(groups);
  for (const group of groups) send(-group, "SIGTERM");
  const deadline = performance.now() + GRACE_MS;
  while ((await traceGroups(groups)) && performance.now() < deadline) await sleep(POLL_MS);
  for (const group of groups) send(-group, "SIGKILL");
}

/** Adds the groups that members of these groups have started, and says whether any member is alive. */
async function traceGroups(groups: Set<number>): Promise<boolean> {
  const processes = await listProcesses();
  const members = new Set<number>();
  for (let known = -1; known !== members.size;) {
    known = members.size;
    for (const { pid, parent, group } of processes) {
      if (!groups.has(group) && !members.has(parent)) continue;
      members.add(pid);
      groups.add(group);
    }
  }
  return members.size > 0;
}

/** Living processes. A stop ends many commands at once, and they share one listing. */
function listProcesses(): Promise<ProcessEntry[]> {
  return (listing ??= (process.platform === "linux" ? linesFromProc() : linesFromPs())
    .then(
      (lines) => lines.flatMap(parseProcess),
      () => [],
    )
    .finally(() => (listing = undefined)));
}

function parseProcess(line: string): ProcessEntry[] {
  const [pid, state, parent, group] = line.trim().split(/\s+/);
  // Groups 0 and 1 would turn a group's signal into one for us, or for everyone.
  if (state?.startsWith("Z") || !(Number(group) > 1)) return [];
  return [{ pid: Number(pid), parent: Number(parent), group: Number(group) }];
}

// Small containers have no `ps`.
async function linesFromProc(): Promise<string[]> {
  const pids = (await fs.promises.readdir("/proc")).filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/stat`, "latin1").replace(/\(.*\)/s, "");
    } catch {
      return [];
    }
  });
}

async function linesFromPs(): Promise<string[]> {
  const { stdout } = await execute("/bin/ps", ["-A", "-o", "pid=,state=,ppid=,pgid="]);
  return stdout.split("\n");
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has already gone.
  }
}
