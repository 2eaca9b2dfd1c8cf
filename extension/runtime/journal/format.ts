import { crc32 } from "node:zlib";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import { Refusal } from "../../protocol/errors";
import { inTurns } from "../../base/inTurns";

export const FORMAT_VERSION = 3;
export const DATABASE_FILE = "journal.sqlite";
export const CHECKSUM_LENGTH = 8;
/** A tool's result of this length goes to a blob, since a fold holds the database in memory several times over. */
const LONG_RESULT_LENGTH = 8 * 1024;
/** Stands for that result among a record's `blobs`. */
export const RESULT_TEXT = "entry.text";
export const NEWLINE = 0x0a;
const JSON_START = CHECKSUM_LENGTH + 1;
const SEQ_START = JSON_START + '{"seq":'.length;

/** A journal that cannot be read. Its files are left as they are. */
export class JournalDamage extends Refusal {}

export function checkFormat(version: number): void {
  if (version > FORMAT_VERSION) {
    throw new JournalDamage(
      `it is in journal format ${version}, and this version reads up to ${FORMAT_VERSION}. Update Dynamic Workflows`,
    );
  }
}

export function isLongResult(
  entry: TranscriptEntry,
): entry is Extract<TranscriptEntry, { kind: "toolResult" | "attachment" }> {
  return (
    (entry.kind === "toolResult" || entry.kind === "attachment") && entry.text.length >= LONG_RESULT_LENGTH
  );
}

function checksum(json: string | Uint8Array): string {
  return crc32(json).toString(16).padStart(CHECKSUM_LENGTH, "0");
}

/** A record is a checksum, a space and an event's JSON, which starts with its `seq`. */
export function encodeRecord(json: string): string {
  return `${checksum(json)} ${json}`;
}

/** The lines that end in a line break. They stay bytes, since a journal can outgrow the longest string. */
export function wholeLines(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0, end; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    lines.push(bytes.subarray(start, end));
  }
  return lines;
}

export function jsonOf(record: Buffer): string {
  return record.toString("utf8", JSON_START);
}

function isIntact(record: Buffer): boolean {
  const stated = record.toString("latin1", 0, CHECKSUM_LENGTH);
  return record.length > JSON_START && stated === checksum(record.subarray(JSON_START));
}

/** The index of the first record that fails its checksum. */
export async function firstBroken(records: Buffer[]): Promise<number | undefined> {
  let broken: number | undefined;
  await inTurns(records, (record, index) => {
    if (!isIntact(record)) broken ??= index;
  });
  return broken;
}

function seqOf(record: Buffer): number {
  return parseInt(record.toString("latin1", SEQ_START, SEQ_START + 16), 10);
}

/** The records numbered above `after`, which must follow it with no gap. */
export function recordsAfter(after: number, records: Buffer[]): Buffer[] {
  let expected = after + 1;
  return records.filter((record) => {
    const seq = seqOf(record);
    if (seq <= after) return false;
    if (seq !== expected) throw new JournalDamage(`record ${expected} is missing`);
    expected++;
    return true;
  });
}
