import fs from "node:fs";
import path from "node:path";
import { parseJson } from "../../base/json";
import type { StepId } from "../../protocol/events";
import { CacheFolder, removeEntry } from "../../reuse/cache/cacheFolder";
import { defaultHome } from "./store";

const DEFAULT_LIMIT_MB = 1024;

export function cacheIn(home = defaultHome()): CacheFolder {
  const { DWF_CACHE, DWF_CACHE_MB } = process.env;
  const limitMb = Number(DWF_CACHE_MB) > 0 ? Number(DWF_CACHE_MB) : DEFAULT_LIMIT_MB;
  return new CacheFolder(path.resolve(DWF_CACHE || path.join(home, "answers")), limitMb * 2 ** 20);
}

/** A run's list of the entries that it added. It is not in the journal, so a damaged run's can be removed too. */
const listIn = (runFolder: string) => path.join(runFolder, "cached");

export function listEntry(runFolder: string, nodeId: StepId, file: string): void {
  try {
    fs.appendFileSync(listIn(runFolder), `${JSON.stringify([nodeId, file])}\n`);
  } catch {
    // An entry that is not listed would outlive its run.
    removeEntry(file);
  }
}

export function listedEntries(runFolder: string): Map<StepId, string> {
  const text = fs.existsSync(listIn(runFolder)) ? fs.readFileSync(listIn(runFolder), "utf8") : "";
  return new Map(text.split("\n").map(parseJson).filter(Array.isArray) as [StepId, string][]);
}

export function removeListedEntries(runFolder: string): void {
  for (const file of listedEntries(runFolder).values()) removeEntry(file);
}
