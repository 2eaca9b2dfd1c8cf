// The system's `find` tells that nothing has changed several times sooner than a scan, and off our thread.
import fs from "node:fs";
import path from "node:path";
import { sha256 } from "../../base/hash";
import { runProcess } from "../commands/process";
import { querySlots } from "../limits";

/** Some file systems keep times only this finely. */
const CLOCK_SLACK_MS = 2000;
const MOST_ROOTS = 500;

/** What was about to be scanned, and when. */
export interface Sighting {
  what: string;
  at: number;
}

export function sightingOf(...what: unknown[]): Sighting {
  return { what: sha256(JSON.stringify(what)), at: Date.now() };
}

/**
 * Whether the roots under `top` are surely as they were at the sighting. Any write, rename or removal
 * moves the status time of a file or of its folder. `marker` is a file that this may overwrite.
 */
export async function isUntouchedSince(
  then: Sighting,
  { top, roots, marker }: { top: string; roots: string[]; marker: string },
): Promise<boolean> {
  if (then.at > Date.now()) return false;
  if (roots.length === 0) return true;
  if (process.platform === "win32" || roots.length > MOST_ROOTS) return false;
  const since = new Date(then.at - CLOCK_SLACK_MS);
  fs.writeFileSync(marker, "");
  fs.utimesSync(marker, since, since);
  let isChanged = false;
  const args = [...roots.map((root) => path.join(top, root)), "-cnewer", marker, "-print", "-quit"];
  const finding = runProcess(querySlots, {
    program: "find",
    args,
    cwd: top,
    stdout: () => void (isChanged = true),
  });
  return finding.then(
    ({ exitCode }) => exitCode === 0 && !isChanged,
    () => false,
  );
}
