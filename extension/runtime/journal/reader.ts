import path from "node:path";
import type { RunEvent } from "../../protocol/events";
import { Blobs } from "./blobs";
import type { Databases } from "./database";
import { JournalDamage, jsonOf, recordsAfter, RESULT_TEXT } from "./format";
import { inTurns } from "../../base/inTurns";
import { listSegments, readSegments } from "./tail";

const LOST_RESULT = "[This text was lost from the run's records. If it was a file's, read that again.]";

/** A run's events after `after`. Safe while its owner appends and folds. `brief` leaves long reads in their blobs. */
export async function readJournal(
  folder: string,
  databases: Databases,
  after = 0,
  detail?: "brief",
): Promise<RunEvent[]> {
  try {
    // The tail first. A segment is removed only once the database has it, so this order misses nothing.
    const tail = await readSegments(folder, listSegments(folder));
    const folded = recordsAfter(after, await databases.read(folder, after));
    return await decode(folded.concat(recordsAfter(after + folded.length, tail)), new Blobs(folder), detail);
  } catch (error) {
    throw error instanceof JournalDamage ? unreadable(folder, error) : error;
  }
}

export function unreadable(folder: string, { message }: Error): JournalDamage {
  return new JournalDamage(
    `Cannot open run ${path.basename(folder)}: ${message}. Its files are untouched, in ${folder}`,
  );
}

type StoredEvent = RunEvent & { blobs?: Record<string, string> };

async function decode(records: Buffer[], blobs: Blobs, detail?: "brief"): Promise<RunEvent[]> {
  const events: RunEvent[] = [];
  // A large file that was read many times is held once.
  const values = new Map<string, unknown>();

  async function valueIn(hash: string): Promise<unknown> {
    if (!values.has(hash)) values.set(hash, JSON.parse((await blobs.get(hash)).toString()));
    return values.get(hash);
  }

  /** A power cut can keep a record and lose its blob. A run can go on without one result's text. */
  async function resultIn(hash: string, entry: object): Promise<object> {
    if (detail === "brief" && "saw" in entry && blobs.has(hash)) return { text: "", textBlob: hash };
    return valueIn(hash).then(
      (text) => ({ text }),
      () => ({ text: LOST_RESULT, shown: undefined }),
    );
  }

  async function restoreBlobs(event: StoredEvent, hashes: Record<string, string>): Promise<void> {
    for (const [field, hash] of Object.entries(hashes)) {
      if (field === RESULT_TEXT && "entry" in event)
        Object.assign(event.entry, await resultIn(hash, event.entry));
      else Object.assign(event, { [field]: await valueIn(hash) });
    }
    delete event.blobs;
  }

  await inTurns(records, (record) => {
    const event = JSON.parse(jsonOf(record)) as StoredEvent;
    events.push(event);
    return event.blobs && restoreBlobs(event, event.blobs);
  });
  return events;
}
