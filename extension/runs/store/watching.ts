import fs from "node:fs";
import type net from "node:net";
import { setImmediate as nextTurn, setTimeout as delay } from "node:timers/promises";
import { inTurns } from "../../base/inTurns";
import { connectToOwner } from "../../runtime/journal/lock";
import type { RunEvent } from "../../protocol/events";
import { applyEvent } from "../../protocol/state/reducer";
import { emptyRunState } from "../../protocol/state/runState";
import type { RunSummary } from "../../protocol/state/summary";
import type { RunListener } from "../api";
import { feedOfOwner } from "./ownerSocket";
import { interruption, newestFirst, type Store } from "./store";

const SUMMARY_FILE = /^(dwfrun-.+)\.json$/;
const LIST_DELAY_MS = 30;
const OWNER_PATIENCE_MS = 500;

const isLate = (reply: Promise<unknown>) =>
  Promise.race([reply.then(() => false), delay(OWNER_PATIENCE_MS, true, { ref: false })]);

/** Calls back with the run whose summary changed, or with none if the system does not say which. */
function watchSummaries(store: Store, signal: AbortSignal, onChange: (runId?: string) => void): void {
  store.prepare();
  fs.watch(store.summariesFolder, { signal }, (_type, name) => {
    const runId = SUMMARY_FILE.exec(name ?? "")?.[1];
    if (runId || !name) onChange(runId);
  }).on("error", () => onChange());
}

/** Follows one run through all its sessions, in any process, until the signal aborts. */
export async function followRun(store: Store, runId: string, listener: RunListener, signal: AbortSignal) {
  const folder = store.existingFolder(runId);
  const state = emptyRunState(runId);
  let wake = () => {};
  watchSummaries(store, signal, (changed) => (changed ?? runId) === runId && wake());
  signal.addEventListener("abort", () => wake());

  async function deliver(events: RunEvent[]): Promise<void> {
    const apply = (event: RunEvent) => applyEvent(state, event);
    // Once the listener holds the state, it must never find it ahead of the events that it was given.
    if (state.seq === 0) await inTurns(events, apply);
    else events.forEach(apply);
    if (events.length > 0 && !signal.aborted) listener(events, state);
    await nextTurn();
  }

  while (!signal.aborted) {
    const changed = new Promise<void>((resolve) => (wake = resolve));
    // The feed begins before the journal is read, so that nothing falls between them.
    const feed = await feedOfOwner(folder, signal);
    const begun = feed?.next();
    // An owner that is suspended or hung never answers. Its run is then shown as far as its journal goes.
    if (begun && (await isLate(begun))) await deliver(await store.events(runId, state.seq));
    const first = await begun;
    await deliver(await store.events(runId, state.seq));
    if (feed) {
      const unseen = (events: RunEvent[]) => events.filter((event) => event.seq > state.seq);
      await deliver(unseen(first?.value ?? []));
      for await (const events of feed) await deliver(unseen(events));
      continue;
    }
    if (state.status === "running" && (await store.summaryOf(runId))?.status !== "running") {
      await deliver([interruption(state)]);
    }
    await changed;
  }
}

/** Keeps a list of the runs up to date, reading only the summaries that change. */
export function followList(store: Store, listener: (runs: RunSummary[]) => void, signal: AbortSignal): void {
  const summaries = new Map<string, RunSummary | undefined>();
  const owners = new Map<string, net.Socket>();
  const stale = new Set(store.runIds());
  let timer: NodeJS.Timeout | undefined;

  function markStale(runId?: string): void {
    for (const each of runId ? [runId] : [...summaries.keys(), ...store.runIds()]) stale.add(each);
    timer ??= setTimeout(() => void refresh(), LIST_DELAY_MS);
  }

  // A killed owner writes no summary, but its socket closes.
  async function watchOwner(runId: string): Promise<void> {
    const owner = await connectToOwner(store.folderOf(runId));
    if (!owner || signal.aborted) return void (owner ? owner.socket.destroy() : markStale(runId));
    owners.set(runId, owner.socket);
    owner.socket.resume().on("close", () => owners.delete(runId) && markStale(runId));
  }

  async function reread(runId: string): Promise<void> {
    const summary = await store.summaryOf(runId).catch(() => undefined);
    summaries.set(runId, summary);
    if (summary?.status === "running" && !owners.has(runId)) await watchOwner(runId);
  }

  async function refresh(): Promise<void> {
    if (signal.aborted) return;
    const runIds = [...stale];
    stale.clear();
    await Promise.all(runIds.map(reread));
    if (!signal.aborted) listener(newestFirst(summaries.values()));
    timer = stale.size > 0 ? setTimeout(() => void refresh(), LIST_DELAY_MS) : undefined;
  }

  watchSummaries(store, signal, markStale);
  signal.addEventListener("abort", () => owners.forEach((socket) => socket.destroy()));
  timer = setTimeout(() => void refresh());
}
