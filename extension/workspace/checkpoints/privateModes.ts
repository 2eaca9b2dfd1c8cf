// Git keeps only whether a file is executable. One that only its owner could read must not come back for all to read.
import fs from "node:fs";
import { replaceFileSync } from "../../base/files";
import type { ObjectStore } from "./objectStore";

const MODES_FILE = "modes.json";

/** As each file last was, whether or not it is still there. Paths are binary strings, relative to the top. */
export function privateModes(store: ObjectStore): Map<string, number> {
  try {
    return new Map(JSON.parse(fs.readFileSync(store.fileOf(MODES_FILE), "utf8")) as [string, number][]);
  } catch {
    return new Map();
  }
}

/** The caller holds the store's lock. */
export function notePrivateModes(store: ObjectStore, seen: Map<string, number | undefined>): void {
  if (seen.size === 0) return;
  const modes = privateModes(store);
  const changed = [...seen].filter(([file, mode]) => modes.get(file) !== mode);
  for (const [file, mode] of changed) {
    if (mode === undefined) modes.delete(file);
    else modes.set(file, mode);
  }
  if (changed.length > 0) replaceFileSync(store.fileOf(MODES_FILE), JSON.stringify([...modes]));
}
