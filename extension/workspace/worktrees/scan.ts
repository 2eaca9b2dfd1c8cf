import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { sha256 } from "../../base/hash";
import { statsOf } from "./disk";

const ENTRIES_PER_TURN = 2048;
export const FOLDER_STAMP = "folder";

/** A stamp for each path, which changes whenever its file does. A folder comes before what is in it. */
export type Stamps = Map<string, string>;

export interface ScanRules {
  skips?: (file: string) => boolean;
  /** The root is a link to a folder, and counts as that folder. */
  followsRoot?: boolean;
  most?: { bytes: number; files: number };
}

/** Follows no link under the root. Undefined if there is more than `most`. */
export async function scan(top: string, root: string, { skips, followsRoot, most }: ScanRules = {}) {
  const stamps: Stamps = new Map();
  const links: string[] = [];
  const waiting = [root];
  let bytes = 0;
  for (let file = waiting.pop(); file !== undefined; file = waiting.pop()) {
    const stats = skips?.(file) ? undefined : statsOf(`${top}/${file}`);
    if (stats?.isDirectory() || (stats && followsRoot && file === root)) {
      stamps.set(file, FOLDER_STAMP);
      for (const name of namesIn(`${top}/${file}`)) waiting.push(`${file}/${name}`);
    } else if (stats?.isFile() || stats?.isSymbolicLink()) {
      stamps.set(file, `${stats.ino} ${stats.size} ${stats.ctimeMs}`);
      if (stats.isSymbolicLink()) links.push(file);
      bytes += stats.size;
    }
    if (most && (bytes > most.bytes || stamps.size > most.files)) return undefined;
    if (stamps.size % ENTRIES_PER_TURN === ENTRIES_PER_TURN - 1) await nextTurn();
  }
  return { stamps, links, bytes };
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

export function digestOf(stamps: Stamps, counts: (file: string) => boolean = () => true): string {
  const lines = [];
  for (const [file, stamp] of stamps) if (counts(file)) lines.push(`${file}\0${stamp}`);
  return sha256(lines.sort().join("\0"));
}
