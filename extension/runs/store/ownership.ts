import { acquireLock, type Lock } from "../../runtime/journal/lock";
import { OwnerServer } from "./ownerSocket";
import type { Store } from "./store";

/** The sole right to change a run, and the socket on which others reach its holder. */
export interface Ownership {
  store: Store;
  lock: Lock;
  server: OwnerServer;
}

export async function own(store: Store, runId: string): Promise<Ownership> {
  const server = new OwnerServer();
  const lock = await acquireLock(store.existingFolder(runId), store.home, server.accept);
  server.token = lock.token;
  return { store, lock, server };
}

export function disown({ lock, server }: Ownership): void {
  lock.release();
  server.close();
}

export async function whileOwning<Result>(
  store: Store,
  runId: string,
  work: (ownership: Ownership) => Promise<Result>,
): Promise<Result> {
  const ownership = await own(store, runId);
  return work(ownership).finally(() => disown(ownership));
}
