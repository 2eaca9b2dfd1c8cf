// The tail is a series of append-only files. A fold closes the newest and starts another, so it
// never has to cut a file that is being written.
import fs from "node:fs";
import path from "node:path";
import { checkFormat, FORMAT_VERSION, isIntact, JournalDamage } from "./format";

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
export function readSegment(folder: string, name: string): string[] {
  const [header, ...records] = readIfPresent(path.join(folder, name)).split("\n");
  if (records.length === 0) return [];
  const version = HEADER.exec(header ?? "")?.[1];
  if (version === undefined) throw new JournalDamage(`${name} does not start as a journal does`);
  checkFormat(Number(version));
  // What follows the last line break is a torn write, and a power cut can also tear the line before it.
  const unfinished = records.pop();
  if (!unfinished && !isIntact(records.at(-1) ?? "")) records.pop();
  const broken = records.findIndex((record) => !isIntact(record));
  if (broken >= 0) throw new JournalDamage(`line ${broken + 2} of ${name} fails its checksum`);
  return records;
}

function readIfPresent(file: string): string {
  try {
    return fs.readFileSync(file, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}
