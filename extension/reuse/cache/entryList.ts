// A run's list of the entries that it added to the cache. It is beside the journal, not in it, so that
// deleting a run whose journal is damaged still removes them.
import fs from "node:fs";
import path from "node:path";
import { parseJson } from "../../base/json";
import type { StepId } from "../../protocol/events";
import { removeEntry } from "./cacheFolder";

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
