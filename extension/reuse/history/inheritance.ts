import { inTurns } from "../../base/inTurns";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { EventBody, RunEvent } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import type { Blobs } from "../../runtime/journal/blobs";
import { wholeLines } from "../../runtime/journal/format";
import type { World } from "../../workspace/world";
import { transcriptOf } from "../transcripts";
import { emptyChain, extendChain, type Fact } from "./chain";
import { Collector } from "./collect";
import { formatOneStateNow } from "./formatOne";
import { historyOfFormatOne } from "./formatOneWork";
import { type EarlierStep, type History, historyFrom } from "./history";
import { factsOfStates, type WholeState } from "./states";

/** A history, with the means to read its transcripts. */
export interface Inheritance {
  history: History;
  blobs: Blobs;
  /** Entries that no blob holds yet. They follow those of the step's blob, if it has one. */
  transcripts: Map<EarlierStep, TranscriptEntry[]>;
  /** The last state of the whole workspace that the chain has taken in. */
  lastState?: WholeState;
}

export const inheritedEvent = (events: readonly EventBody[]) =>
  events.find((event) => event.type === "run-inherited");

export function entriesOf({ blobs, transcripts }: Inheritance, step: EarlierStep): TranscriptEntry[] {
  const stored = step.ask?.transcript;
  return (stored ? transcriptOf(blobs.read(stored)) : []).concat(transcripts.get(step) ?? []);
}

export const partsOf = (blobs: Blobs, hash: string) =>
  wholeLines(blobs.read(hash)).map((line): unknown => JSON.parse(line.toString()));

/** What a run was given by its predecessor. */
export async function readInheritance(
  events: readonly EventBody[],
  blobs: Blobs,
  world: World,
): Promise<Inheritance> {
  const { history: hash, earlierWork, changes = [] } = inheritedEvent(events) ?? {};
  if (earlierWork)
    return { blobs, ...(await historyOfFormatOne(partsOf(blobs, earlierWork), changes, world)) };
  const history = hash
    ? historyFrom(partsOf(blobs, hash))
    : { steps: [], chain: emptyChain(), commands: [], scriptPaths: [], runIds: [] };
  const { checkpoint: state, now } = history.chain;
  return {
    history,
    blobs,
    transcripts: new Map(),
    lastState: state ? { state, from: now, at: now } : undefined,
  };
}

/** What a run leaves to its successor, with the chain brought up to today's workspace. */
export async function inheritanceFrom(
  run: { state: RunState; events: readonly RunEvent[] },
  blobs: Blobs,
  world: World,
): Promise<Inheritance> {
  const { state, events } = run;
  const { rehearsal, scriptPath } = state.origin!;
  const older = await readInheritance(events, blobs, world);
  const { chain, scriptPaths, runIds } = older.history;
  const collector = new Collector(state, older.history);
  if (!rehearsal) await inTurns(events, (event) => collector.read(event));
  const own = collector.finish();
  const steps = own.steps.concat(
    state.status === "completed" ? [] : unreached(older.history, own.steps, events),
  );
  const commands = [
    ...new Map(older.history.commands.concat(own.commands).map((each) => [each.key, each])).values(),
  ];

  const now = chain.now + state.seq + 1;
  const states = [older.lastState ?? [], collector.states].flat().sort((a, b) => a.at - b.at);
  const hasCommands = steps.some((step) => step.saw.some(({ seen }) => seen.kind === "command"));
  chain.checkpoint = hasCommands ? await world.checkpoints.take().catch(() => undefined) : undefined;
  const last =
    typeof states.at(-1)?.state === "object"
      ? await formatOneStateNow(world).catch(() => undefined)
      : chain.checkpoint;
  if (hasCommands) states.push({ state: last, from: now, at: now });
  const paths = new Set(
    steps.flatMap((step) => step.saw.flatMap(({ seen }) => (seen.kind === "file" ? seen.path : []))),
  );
  const seenToday: Fact[] = [];
  for (const path of paths)
    seenToday.push({
      kind: "seen",
      path,
      hash: await world.hashOf(path).catch(() => "unreadable"),
      from: now,
      at: now,
    });
  extendChain(chain, collector.facts.concat(await factsOfStates(world, states, collector.spans), seenToday));
  chain.now = now;

  const history = {
    steps,
    chain,
    commands,
    scriptPaths: [...new Set(scriptPaths.concat(scriptPath ?? []))],
    runIds: runIds.concat(state.runId),
  };
  judge(history);
  return { history, blobs, transcripts: new Map([...older.transcripts, ...collector.transcripts]) };
}

/** The steps that the run inherited and neither carried over nor ran again. */
function unreached(
  { steps, chain }: History,
  own: EarlierStep[],
  events: readonly RunEvent[],
): EarlierStep[] {
  const reached = new Map(own.map((step) => [step.key, step]));
  for (const { key, unfit } of steps) {
    // Or the cache would give the very answer that the user wanted replaced.
    if (unfit?.kind === "askedAgain" && reached.get(key)?.unfit) reached.get(key)!.unfit = unfit;
  }
  const carried = events.filter((event) => event.type === "node-reused" && event.how === "carried").length;
  const left = steps.filter((step) => !reached.has(step.key));
  for (const step of left) {
    step.unreachedSince ??= chain.now;
    step.nodeId = undefined;
    // The person was not answering about what the run has done since.
    if (step.kind === "answer" && carried < own.length) step.unfit ??= { kind: "followsChange" };
  }
  return left;
}

/** Applies the rules that need the whole history. */
function judge({ steps, chain }: History): void {
  const edited = new Set<number>();
  for (const { writes } of chain.files.values())
    for (const write of writes) if (write.changeId) edited.add(write.at);
  const lastEdit = steps
    .flatMap((step) => step.wrote)
    .reduce((last, at) => (edited.has(at) && at > last ? at : last), 0);
  for (const step of steps) {
    // Its cause may lie in what no checkpoint sees, such as a package that was missing.
    if (step.failedAt !== undefined && step.failedAt > lastEdit) step.unfit ??= { kind: "commandFailed" };
    const isStillOnDisk = ({ seen, at }: EarlierStep["saw"][number]) =>
      seen.kind === "file" && !chain.files.get(seen.path)?.writes.some((write) => write.at > at);
    if (step.kind === "read" && step.saw.every(isStillOnDisk)) step.outcome = undefined;
  }
}
