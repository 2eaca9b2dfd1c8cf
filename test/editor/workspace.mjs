import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = path.resolve(import.meta.dirname, "../..");
/** How long a test waits for anything. A very slow machine can raise it. */
export const PATIENCE_MS = Number(process.env.DWF_TEST_PATIENCE_MS ?? 60_000);

export function writeFiles(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
}

export function commitAll(folder) {
  const git = (...args) =>
    execFileSync(
      "git",
      ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", ...args],
      { cwd: folder },
    );
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-q", "--allow-empty", "-m", "Start");
}

/** Retries until `probe` returns something truthy without throwing, and returns that. */
export async function until(probe, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (let cause; ; await sleep(100)) {
    try {
      const value = await probe();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Never true: ${probe}`, { cause });
  }
}
