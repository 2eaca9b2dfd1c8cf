// Each run lists the checkpoints that it needs, in a file of its own. The caller holds the store's lock.
import fs from "node:fs";
import { OWNER_ONLY_FOLDER } from "../../base/files";
import type { CheckpointId } from "../../protocol/checkpoints";
import type { ObjectStore } from "./objectStore";
import { forgetLatest, latestId } from "./taking";

const KEPT = "kept";

export function keep(store: ObjectStore, runId: string, ids: CheckpointId[]): void {
  fs.mkdirSync(store.fileOf(KEPT), OWNER_ONLY_FOLDER);
  // A line end comes first, so that an id which a full disk cut short does not spoil the next.
  fs.appendFileSync(store.fileOf(KEPT, runId), ids.map((id) => `\n${id}`).join(""), { flush: true });
}

/** While a run's commands are under way it marks the time, so that after a kill it is known when they ended. */
export function markAlive(store: ObjectStore, runId: string): void {
  fs.utimes(store.fileOf(KEPT, runId), new Date(), new Date(), () => {});
}

export function lastAlive(store: ObjectStore, runId: string): number {
  return fs.statSync(store.fileOf(KEPT, runId), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Frees all that only the runs which are gone had kept. */
export async function freeUnkept(store: ObjectStore, runExists: (runId: string) => boolean): Promise<void> {
  const keepers = fs.existsSync(store.fileOf(KEPT)) ? fs.readdirSync(store.fileOf(KEPT)) : [];
  const [staying, gone] = [keepers.filter(runExists), keepers.filter((runId) => !runExists(runId))];
  if (staying.length === 0)
    return fs.promises.rm(store.folder, { recursive: true, force: true, maxRetries: 5 });

  const idsOf = (runId: string) =>
    fs.readFileSync(store.fileOf(KEPT, runId), "latin1").match(/\w{40}/g) ?? [];
  const kept = new Set(staying.flatMap(idsOf));
  if (gone.flatMap(idsOf).some((id) => !kept.has(id))) {
    if (!kept.has(latestId(store) ?? "")) forgetLatest(store);
    const refs = [...kept].map((id) => `${id} refs/kept/${id}\n`);
    fs.writeFileSync(store.fileOf("packed-refs"), refs.join(""));
    // Pruning comes first since it needs no room, and a full disk is a reason to delete a run.
    await store.git(["prune", "--expire=now"]);
    await store.git(["repack", "-a", "-d", "-n", "-q", "--window=0", "--no-write-bitmap-index"]);
  }
  for (const runId of gone) fs.rmSync(store.fileOf(KEPT, runId));
}
