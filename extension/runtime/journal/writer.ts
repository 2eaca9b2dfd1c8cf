import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import type { EventBody, RunEvent } from "../../protocol/events";
import { Blobs } from "./blobs";
import type { Databases } from "./database";
import { syncFolder } from "../../base/files";
import { DATABASE_FILE, encodeRecord, isLongResult, RESULT_TEXT } from "./format";
import { removeSegmentsAfter, SEGMENT_HEADER, segmentName } from "./tail";

const SYNC_DELAY_MS = 50;
const LARGE_VALUE_LENGTH = 128 * 1024;
const SMALLEST_FOLD_BYTES = 8 * 2 ** 20;

export interface WriterOptions {
  folder: string;
  lastSeq: number;
  databases: Databases;
  /** Called if a sync that nobody awaits fails. */
  onFailure: (error: unknown) => void;
  smallestFoldBytes?: number;
}

interface Segment {
  fd: number;
  /** Its name in the folder has been synced. */
  listed: boolean;
}

/** The owner's end of a run's journal. After one failed write it takes no more, so it never has a gap. */
export class JournalWriter {
  readonly blobs: Blobs;
  private seq: number;
  private segment: Segment | undefined;
  private readonly closedSegments: Segment[] = [];
  private tailBytes = 0;
  private foldAtBytes = 0;
  private folding: Promise<void> | undefined;
  private unsyncedBlobs: string[] = [];
  private syncTimer: NodeJS.Timeout | undefined;
  private lastSync: Promise<void> = Promise.resolve();
  private nextSync: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(private readonly options: WriterOptions) {
    this.seq = options.lastSeq;
    removeSegmentsAfter(options.folder, options.lastSeq);
    this.blobs = new Blobs(options.folder);
    this.planFold();
  }

  /** Returns once the record would survive a killed process. */
  append(body: EventBody): RunEvent {
    if (this.failure) throw this.failure.error;
    const event: RunEvent = { seq: this.seq + 1, at: Date.now(), ...body };
    try {
      const line = encodeRecord(this.encode(event)) + "\n";
      const header = this.segment ? "" : SEGMENT_HEADER;
      // An earlier file of this name can hold only a torn record.
      this.segment ??= {
        fd: fs.openSync(path.join(this.options.folder, segmentName(event.seq)), "w", 0o600),
        listed: false,
      };
      fs.writeFileSync(this.segment.fd, header + line);
      this.tailBytes += line.length;
    } catch (error) {
      this.failure = { error };
      throw error;
    }
    this.seq++;
    this.syncTimer ??= setTimeout(() => void this.sync().catch(this.options.onFailure), SYNC_DELAY_MS);
    if (this.tailBytes > this.foldAtBytes) this.folding ??= this.fold();
    return event;
  }

  /** Resolves once all that was appended would survive a power cut. Callers share syncs. */
  async sync(): Promise<void> {
    if (this.failure) throw this.failure.error;
    return this.flush();
  }

  /** Leaves the whole journal in its SQLite file, unless the disk has no room for that. */
  async close(): Promise<void> {
    await this.folding;
    await this.fold();
  }

  private flush(): Promise<void> {
    if (this.nextSync) return this.nextSync;
    this.nextSync = this.lastSync.then(() => {
      this.nextSync = undefined;
      return this.syncFiles();
    });
    this.lastSync = this.nextSync.catch((error: unknown) => void (this.failure ??= { error }));
    return this.nextSync;
  }

  /** Oldest first, so that a power cut leaves no record without those before it, or without its blobs. */
  private async syncFiles(): Promise<void> {
    clearTimeout(this.syncTimer);
    this.syncTimer = undefined;
    const [closed, open] = [this.closedSegments.splice(0), this.segment];
    try {
      await this.blobs.sync(this.unsyncedBlobs.splice(0));
      for (const segment of open ? [...closed, open] : closed) {
        await promisify(fs.fdatasync)(segment.fd);
        if (!segment.listed) await syncFolder(this.options.folder);
        segment.listed = true;
      }
    } finally {
      for (const { fd } of closed) fs.closeSync(fd);
    }
  }

  private async fold(): Promise<void> {
    const { folder, databases, onFailure } = this.options;
    if (this.segment) this.closedSegments.push(this.segment);
    this.segment = undefined;
    this.tailBytes = 0;
    const synced = this.flush().catch(onFailure);
    // A failed fold loses nothing: its segments stay, and the next fold takes them.
    await databases.fold(folder).catch(() => {});
    await synced;
    this.planFold();
    this.folding = undefined;
  }

  /** Folding only when the tail has outgrown the file keeps the total work linear. */
  private planFold(): void {
    const { folder, smallestFoldBytes = SMALLEST_FOLD_BYTES } = this.options;
    const stored = fs.statSync(path.join(folder, DATABASE_FILE), { throwIfNoEntry: false })?.size ?? 0;
    this.foldAtBytes = Math.max(smallestFoldBytes, stored);
  }

  private encode(event: RunEvent): string {
    if (event.type === "node-progress" && isLongResult(event.entry)) {
      const hash = this.blobs.write(JSON.stringify(event.entry.text));
      this.unsyncedBlobs.push(hash);
      const entry = { ...event.entry, text: undefined };
      return JSON.stringify({ ...event, entry, blobs: { [RESULT_TEXT]: hash } });
    }
    const json = JSON.stringify(event);
    if (json.length <= LARGE_VALUE_LENGTH) return json;
    const slim: Record<string, unknown> = { ...event };
    const blobs: Record<string, string> = {};
    for (const [field, value] of Object.entries(event)) {
      const fieldJson = JSON.stringify(value) ?? "";
      if (fieldJson.length <= LARGE_VALUE_LENGTH / 2) continue;
      this.unsyncedBlobs.push((blobs[field] = this.blobs.write(fieldJson)));
      slim[field] = undefined;
    }
    return JSON.stringify({ ...slim, blobs });
  }
}
