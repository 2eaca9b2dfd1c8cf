import type { EventBody } from "../../protocol/events";
import type { ReuseChoices } from "../../protocol/reuse";
import type { RunState } from "../../protocol/state/runState";
import { addUsage, noUsage } from "../../protocol/usage";
import { listedEntries } from "../store/cachedEntries";
import { Blobs } from "../../runtime/journal/blobs";
import type { World } from "../../workspace/world";
import type { Store } from "../store/store";
import { historyBytes, type Inheritance, inheritedEvent, partsOf, storeTranscripts } from "./inheritance";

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
    const { history, earlierWork } = inheritedEvent(await store.events(id))!;
    const [head] = partsOf(new Blobs(store.folderOf(id)), history ?? earlierWork!) as [{ runIds: string[] }];
    if (head.runIds.includes(runId)) return newestFrom(id);
  }
  return newestFrom(runId);
}

/** The event that opens a successor, less the blob of its history. */
export function inheritanceEvent({ changes, usage, inherited }: RunState, commands: ReuseChoices) {
  return {
    type: "run-inherited",
    changes,
    commands,
    spent: addUsage(inherited?.spent ?? noUsage(), usage),
  } as const;
}

/** Gives the successor all that it needs, mostly as hard links, so that the predecessor can be deleted. */
export async function handOn(
  store: Store,
  world: World,
  state: RunState,
  inheritance: Inheritance,
  successor: string,
  choices: ReuseChoices,
): Promise<EventBody> {
  const { history, blobs: from } = inheritance;
  const to = new Blobs(store.folderOf(successor));
  const contents = new Set(state.changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  for (const { work } of history.steps.flatMap((step) => (step.unfit ? [] : (step.worktree ?? []))))
    for (const { before, after } of work.ended?.changes ?? work.changes)
      for (const file of [before, after]) if (file) contents.add(file.hash);
  await to.takeFrom(from, [...contents]);
  storeTranscripts(inheritance, to, listedEntries(store.folderOf(state.runId)));
  await world.checkpoints.keep(successor, [history.chain.last?.state ?? []].flat());
  return { ...inheritanceEvent(state, choices), history: await to.put(historyBytes(history)) };
}
