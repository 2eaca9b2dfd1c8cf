// How a run's inheritance is stored: a blob of its history, and a blob for each transcript.
import fs from "node:fs";
import { sha256 } from "../../base/hash";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import type { EventBody, StepId } from "../../protocol/events";
import { hashOfEntry } from "../../reuse/cache/cacheFolder";
import { emptyChain, type FileHistory } from "../../reuse/history/chain";
import type { EarlierStep, History } from "../../reuse/history/history";
import { historyAfter } from "../../reuse/history/succession";
import { pack, transcriptOf } from "../../reuse/transcripts";
import type { Blobs } from "../../runtime/journal/blobs";
import { wholeLines } from "../../runtime/journal/format";
import type { World } from "../../workspace/world";
import type { StoredRun } from "../api";
import { historyOfFormatOne } from "./formatOne/earlierWork";
import { isStatus, upgraded } from "./formatOne/workspaceStates";
import { lookoutOn } from "./lookout";

export interface Inheritance {
  history: History;
  blobs: Blobs;
  /** Entries that no blob holds yet. They follow those of the step's blob, if it has one. */
  transcripts: Map<EarlierStep, TranscriptEntry[]>;
  /** The steps' keys, by the ids that journal format 1 gave them. */
  formerIds?: Map<string, string>;
}

export const inheritedEvent = (events: readonly EventBody[]) =>
  events.find((event) => event.type === "run-inherited");

/** A line for each step and file, since together they may be longer than a string can be. */
export function historyBytes({ steps, chain, ...rest }: History): Buffer {
  const head = { ...rest, chain: { ...chain, files: undefined }, steps: steps.length };
  return Buffer.concat(
    [head, ...steps, ...chain.files].map((part) => Buffer.from(`${JSON.stringify(part)}\n`)),
  );
}

export const partsOf = (blobs: Blobs, hash: string) =>
  wholeLines(blobs.read(hash)).map((line): unknown => JSON.parse(line.toString()));

function historyFrom([first, ...parts]: unknown[]): History {
  const { steps, chain, ...rest } = first as Omit<History, "steps"> & { steps: number };
  const files = new Map(parts.slice(steps) as [string, FileHistory][]);
  return { ...rest, steps: parts.slice(0, steps) as EarlierStep[], chain: { ...chain, files } };
}

/** What a run was given by its predecessor. */
export async function readInheritance(
  events: readonly EventBody[],
  blobs: Blobs,
  world: World,
): Promise<Inheritance> {
  const { history: hash, earlierWork, changes = [] } = inheritedEvent(events) ?? {};
  if (earlierWork)
    return { blobs, ...(await historyOfFormatOne(partsOf(blobs, earlierWork), changes, lookoutOn(world))) };
  const none = { steps: [], chain: emptyChain(), commands: [], scriptPaths: [], runIds: [] };
  return { history: hash ? historyFrom(partsOf(blobs, hash)) : none, blobs, transcripts: new Map() };
}

/** What a run leaves to its successor, as of today's workspace. */
export async function inheritanceFrom(
  { state, events }: StoredRun,
  blobs: Blobs,
  world: World,
): Promise<Inheritance> {
  const older = await readInheritance(events, blobs, world);
  const lookout = lookoutOn(world);
  const { history, transcripts } = await historyAfter(
    older.history,
    state,
    upgraded(events, state, older.formerIds),
    lookout,
  );
  const { last } = history.chain;
  if (last && isStatus(last.state)) last.state = await lookout.stateNow();
  const handedOn = new Map([...older.transcripts].map(([{ key }, entries]) => [key, entries]));
  for (const step of history.steps)
    if (!step.nodeId && handedOn.has(step.key)) transcripts.set(step, handedOn.get(step.key)!);
  return { history, blobs, transcripts };
}

/** A long result stays in the blob in which the journal first stored it. */
export function withLongTexts(entries: TranscriptEntry[], blobs: Blobs): TranscriptEntry[] {
  return entries.map((entry) => {
    if (!("textBlob" in entry) || !entry.textBlob) return entry;
    const { textBlob, ...rest } = entry;
    return { ...rest, text: JSON.parse(blobs.read(textBlob).toString()) as string };
  });
}

export const storedTranscript = (blobs: Blobs, hash: string) =>
  withLongTexts(transcriptOf(blobs.read(hash)), blobs);

export function entriesOf({ blobs, transcripts }: Inheritance, step: EarlierStep): TranscriptEntry[] {
  const stored = step.ask?.transcript;
  return (stored ? transcriptOf(blobs.read(stored)) : []).concat(transcripts.get(step) ?? []);
}

/** Puts each transcript that may be needed in `to`, as hard links where it can. One that is lost only costs its ask. */
export function storeTranscripts(
  inheritance: Inheritance,
  to: Blobs,
  cached = new Map<StepId, string>(),
): void {
  const { history, blobs: from, transcripts } = inheritance;
  for (const step of history.steps) {
    const { ask, digest = "", usage, nodeId = "" } = step;
    if (!ask || step.unfit) continue;
    const entry = cached.get(nodeId);
    if (!transcripts.has(step)) to.link(from.fileOf(ask.transcript!), ask.transcript!);
    else if (entry && isIntact(entry) && to.link(entry, hashOfEntry(entry)))
      ask.transcript = hashOfEntry(entry);
    else {
      const entries = entriesOf(inheritance, step);
      ask.transcript = to.write(pack({ usage, digest }, entries));
      ask.longTexts = entries.flatMap((each) => ("textBlob" in each && each.textBlob) || []);
    }
    for (const hash of ask.longTexts ?? []) to.link(from.fileOf(hash), hash);
    transcripts.delete(step);
  }
}

function isIntact(entry: string): boolean {
  return fs.existsSync(entry) && sha256(fs.readFileSync(entry)) === hashOfEntry(entry);
}
