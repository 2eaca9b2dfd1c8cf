// The tail is a series of append-only files. A fold closes the newest and starts another, so it
// never has to cut a file that is being written.
import fs from "node:fs";
import path from "node:path";
import { systemCode } from "../../base/systemErrors";
import { checkFormat, firstBroken, FORMAT_VERSION, JournalDamage, NEWLINE, wholeLines } from "./format";

const SEGMENT_NAME = /^tail-\d+\.log$/;
const TIME = /^\w+ \{"seq":\d+,"at":(\d+)/;
/** A sync starts within 50 ms of a write, but a busy disk can take seconds over it. */
const LONGEST_UNSYNCED_MS = 30_000;
const HEADER = /^dwf-journal (\d+)$/;

export const SEGMENT_HEADER = `dwf-journal ${FORMAT_VERSION}\n`;

export function segmentName(firstSeq: number): string {
  return `tail-${String(firstSeq).padStart(10, "0")}.log`;
}

/** Oldest first. */
export function listSegments(folder: string): string[] {
  return fs
    .readdirSync(folder)
    .filter((name) => SEGMENT_NAME.test(name))
    .sort();
}

/** A segment that was folded away since it was listed has no records. */
export async function readSegments(folder: string, names: string[]): Promise<Buffer[]> {
  let records: Buffer[] = [];
  let lostFrom = Infinity;
  for (const name of names) {
    // It follows records that a power cut lost. One that the next owner began starts right at the loss.
    if (firstSeqOf(name) > lostFrom) break;
    const { kept, isTorn } = await readSegment(folder, name);
    records = records.concat(kept);
    lostFrom = isTorn ? firstSeqOf(name) + kept.length : Infinity;
  }
  return records;
}

/** Called by a new owner. These can only follow records that were lost, and their numbers will be used again. */
export function removeSegmentsAfter(folder: string, lastSeq: number): void {
  for (const name of listSegments(folder))
    if (firstSeqOf(name) > lastSeq + 1) fs.rmSync(path.join(folder, name));
}

const firstSeqOf = (name: string) => parseInt(name.slice("tail-".length), 10);

async function readSegment(folder: string, name: string): Promise<{ kept: Buffer[]; isTorn: boolean }> {
  const bytes = readIfPresent(path.join(folder, name));
  const [header, ...records] = wholeLines(bytes);
  const isCutShort = bytes.length > 0 && bytes.at(-1) !== NEWLINE;
  if (!header) return { kept: [], isTorn: isCutShort };
  if (isUnwritten(header, records)) return { kept: [], isTorn: true };
  const version = HEADER.exec(header.toString())?.[1];
  if (version === undefined) throw new JournalDamage(`${name} does not start as a journal does`);
  checkFormat(Number(version));

  const broken = await firstBroken(records);
  if (broken === undefined) return { kept: records, isTorn: isCutShort };
  const isLast = broken === records.length - 1 && !isCutShort;
  if (isLast || isUnwritten(records[broken]!, records.slice(broken + 1)))
    return { kept: records.slice(0, broken), isTorn: true };
  throw new JournalDamage(`line ${broken + 2} of ${name} fails its checksum`);
}

/**
 * A power cut leaves zeros where a page was not yet synced, and later pages may have reached the disk. No record
 * holds a zero byte. If the journal went on for long after them, they had been synced, and this is real damage.
 */
function isUnwritten(line: Buffer, later: Buffer[]): boolean {
  if (!line.includes(0)) return false;
  const times = later.flatMap((record) => TIME.exec(record.toString("latin1", 0, 80))?.[1] ?? []);
  return times.length === 0 || Number(times.at(-1)) - Number(times[0]) <= LONGEST_UNSYNCED_MS;
}

function readIfPresent(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}
