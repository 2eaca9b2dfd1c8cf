import { Blobs } from "../runtime/journal/blobs";
import { wholeLines } from "../runtime/journal/format";
import type { EventBody } from "../protocol/events";
import type { CommandChoices } from "../protocol/reuse";
import { addUsage, noUsage } from "../protocol/usage";
import { collectWork } from "../reuse/collectWork";
import { withEditsTrusted } from "../reuse/commandEdits";
import type { EarlierStep, EarlierWork } from "../reuse/earlierWork";
import type { StoredRun } from "./api";
import type { Store } from "./store/store";

export const inheritance = (events: readonly EventBody[]) =>
  events.find((event) => event.type === "run-inherited");

/** A line for each step, since together they may be longer than a string can be. */
function bytesOf({ steps, ...rest }: EarlierWork): Buffer {
  return Buffer.concat([rest, ...steps].map((part) => Buffer.from(`${JSON.stringify(part)}\n`)));
}

export async function readWork(blobs: Blobs, hash: string): Promise<EarlierWork> {
  const parts = wholeLines(await blobs.get(hash)).map((line): unknown => JSON.parse(line.toString()));
  const [rest, ...steps] = parts as [Omit<EarlierWork, "steps">, ...EarlierStep[]];
  return { ...rest, steps };
}

export async function workOf(blobs: Blobs, { state, events }: StoredRun): Promise<EarlierWork> {
  const inherited = inheritance(events);
  return collectWork(state, events, inherited && (await readWork(blobs, inherited.earlierWork)));
}

/** An amend builds on this run, since it holds the latest answers and made the latest edits. */
export async function newestSuccessor(store: Store, runId: string): Promise<string> {
  if (!(await store.summaryOf(runId))?.successor) return runId;
  // Links alone would not do, since a run in the middle may have been deleted.
  const runs = await store.list();
  const successors = new Map(runs.map((run) => [run.resumedFrom, run.damage ? undefined : run.runId]));
  const newestFrom = (id: string): string => {
    const next = successors.get(id);
    return next === undefined ? id : newestFrom(next);
  };
  const stored = new Set(runs.map((run) => run.runId));
  for (const { runId: id, resumedFrom, damage } of runs) {
    if (id === runId) break;
    if (!resumedFrom || stored.has(resumedFrom) || damage) continue;
    const { earlierWork } = inheritance(await store.events(id))!;
    if ((await readWork(new Blobs(store.folderOf(id)), earlierWork)).runIds.includes(runId))
      return newestFrom(id);
  }
  return newestFrom(runId);
}

/** Copies all that the successor needs into its own folder, so that the predecessor can be deleted. */
export async function inherit(
  store: Store,
  run: StoredRun,
  successor: string,
  commands: CommandChoices,
): Promise<EventBody> {
  const { runId, changes, usage, inherited } = run.state;
  const [from, to] = [new Blobs(store.folderOf(runId)), new Blobs(store.folderOf(successor))];
  const contents = new Set(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  await to.takeFrom(from, [...contents]);
  const work = await workOf(from, run);
  const earlierWork = await to.put(bytesOf(commands.trustEdits ? withEditsTrusted(work) : work));
  return {
    type: "run-inherited",
    earlierWork,
    changes,
    commands,
    spent: addUsage(inherited?.spent ?? noUsage(), usage),
  };
}
