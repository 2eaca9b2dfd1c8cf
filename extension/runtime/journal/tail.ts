// The tail is a series of append-only files. A fold closes the newest and starts another, so it
// never has to cut a file that is being written.
import fs from "node:fs";
import path from "node:path";
import { systemCode } from "../../base/systemErrors";
import { checkFormat, firstBroken, FORMAT_VERSION, JournalDamage, NEWLINE, wholeLines } from "./format";

const SEGMENT_NAME = /^tail-\d+\.log$/;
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
  for (const name of names) records = records.concat(await readSegment(folder, name));
  return records;
}

async function readSegment(folder: string, name: string): Promise<Buffer[]> {
  const bytes = readIfPresent(path.join(folder, name));
  const records = wholeLines(bytes);
  const header = records.shift();
  if (!header) return [];
  const version = HEADER.exec(header.toString())?.[1];
  if (version === undefined) throw new JournalDamage(`${name} does not start as a journal does`);
  checkFormat(Number(version));
  const broken = await firstBroken(records);
  if (broken === undefined) return records;
  // A torn write usually lacks its line break, but a power cut can keep the end and lose the middle.
  if (broken === records.length - 1 && bytes.at(-1) === NEWLINE) return records.slice(0, -1);
  throw new JournalDamage(`line ${broken + 2} of ${name} fails its checksum`);
}

function readIfPresent(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}
