import { crc32 } from "node:zlib";
import { Refusal } from "../protocol/errors";

export const FORMAT_VERSION = 1;
export const DATABASE_FILE = "journal.sqlite";
export const CHECKSUM_LENGTH = 8;

/** A journal that cannot be read. Its files are left as they are. */
export class JournalDamage extends Refusal {}

export function checkFormat(version: number): void {
  if (version > FORMAT_VERSION) {
    throw new JournalDamage(
      `it is in journal format ${version}, and this version reads up to ${FORMAT_VERSION}. Update Dynamic Workflows`,
    );
  }
}

function checksum(json: string): string {
  return crc32(json).toString(16).padStart(CHECKSUM_LENGTH, "0");
}

/** A record is a checksum, a space and an event's JSON, which starts with its `seq`. */
export function encodeRecord(json: string): string {
  return `${checksum(json)} ${json}`;
}

export function jsonOf(record: string): string {
  return record.slice(CHECKSUM_LENGTH + 1);
}

export function isIntact(record: string): boolean {
  return record.length > CHECKSUM_LENGTH && record.startsWith(checksum(jsonOf(record)));
}

export function seqOf(record: string): number {
  return parseInt(record.slice(CHECKSUM_LENGTH + ' {"seq":'.length, 40), 10);
}

/** The records numbered above `after`, which must follow it with no gap. */
export function recordsAfter(after: number, records: string[]): string[] {
  const later = records.filter((record) => seqOf(record) > after);
  const gap = later.findIndex((record, index) => seqOf(record) !== after + index + 1);
  if (gap >= 0) throw new JournalDamage(`record ${after + gap + 1} is missing`);
  return later;
}
