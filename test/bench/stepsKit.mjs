import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const count = (number) => number.toLocaleString("en");

export async function medianOf(repeats, measure) {
  const samples = [];
  while (samples.length < repeats) samples.push(await measure(samples.length));
  return samples.sort((a, b) => a - b)[repeats >> 1];
}

/** Times a Node process from spawn to exit. One that outlasts `timeout` is killed and takes Infinity. */
export async function timeNode(args, { onSpawn, dies = false, nodeFlags = [], ...options } = {}) {
  const start = performance.now();
  const child = spawn(process.execPath, [...nodeFlags, ...args], {
    stdio: ["ignore", "pipe", "pipe"],
    ...options,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  onSpawn?.(child);
  const [code, signal] = await once(child, "close");
  if (child.killed) return { ms: Infinity, output };
  if (dies ? signal !== "SIGKILL" : code !== 0) {
    throw new Error(`node ${args.join(" ")} ended with ${signal ?? code}:\n${output.slice(-2000)}`);
  }
  return { ms: performance.now() - start, output };
}

/** A throwaway workspace that holds the 200-byte step.txt, with a store of its own. */
export async function inWorkspace(use) {
  const base = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-"));
  const [cwd, home] = [path.join(base, "work"), path.join(base, "home")];
  const write = (file, text) => (fs.writeFileSync(path.join(cwd, file), text), file);
  const env = { ...process.env, DWF_HOME: home };
  const dwf = (args, options) =>
    timeNode([path.join(ROOT, "dist/cli.js"), ...args], { cwd, env, ...options });
  fs.mkdirSync(cwd);
  write("step.txt", "x".repeat(200));
  try {
    return await use({ cwd, home, write, dwf });
  } finally {
    fs.rmSync(base, { recursive: true, force: true });
  }
}
