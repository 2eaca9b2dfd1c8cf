import fs from "node:fs";

/** These read /proc. */
export const notLinux = process.platform !== "linux";

function procFile(pid: number, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

export const isAlive = (pid: number) => /\) [^Z]/.test(procFile(pid, "stat"));
export const environmentOf = (pid: number) => procFile(pid, "environ").split("\0").filter(Boolean);
export const childrenOf = (pid: number) =>
  procFile(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number);
export const sandboxOf = (pid: number) =>
  childrenOf(pid).find((child) => procFile(child, "cmdline").includes("child.js"))!;
