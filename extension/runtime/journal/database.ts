import fs from "node:fs";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { syncFolder } from "../../base/files";
import { DATABASE_FILE, firstBroken, JournalDamage, wholeLines } from "./format";
import { listSegments } from "./tail";

export type DatabaseJob = { folder: string } & (
  { kind: "read"; after: number } | { kind: "fold"; segments: string[] }
);

export interface DatabaseReply {
  id: number;
  /** Each holds many lines, since one buffer crosses threads faster than many. */
  batches?: Uint8Array<ArrayBuffer>[];
  error?: string;
}

const IDLE_MS = 10_000;

const shared = new Map<string, Databases>();

/** One worker serves every workspace of the process. */
export function databasesIn(distDir: string): Databases {
  if (!shared.has(distDir)) shared.set(distDir, new Databases(distDir));
  return shared.get(distDir)!;
}

/** The main thread's side of the sql.js worker. An idle worker is ended, since WASM memory never shrinks. */
export class Databases {
  private worker: Worker | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly waiting = new Map<number, (reply: DatabaseReply) => void>();
  private lastId = 0;

  constructor(private readonly distDir: string) {}

  /** Starts the worker ahead of need, so that a short run does not wait for it at its end. */
  warmUp(): Worker {
    if (!this.worker) {
      const worker = new Worker(path.join(this.distDir, "journal.js"), {
        resourceLimits: { maxYoungGenerationSizeMb: 4 },
      });
      worker.on("message", (reply: DatabaseReply) => this.waiting.get(reply.id)?.(reply));
      worker.on("error", (error) => {
        this.worker = undefined;
        for (const [id, reply] of this.waiting) reply({ id, error: error.message });
      });
      this.worker = worker;
      this.restIfIdle();
    }
    return this.worker;
  }

  async read(folder: string, after: number): Promise<Buffer[]> {
    if (!fs.existsSync(path.join(folder, DATABASE_FILE))) return [];
    const batches = await this.send({ kind: "read", folder, after });
    const records = batches.flatMap((batch) => wholeLines(Buffer.from(batch.buffer)));
    const broken = await firstBroken(records);
    if (broken === undefined) return records;
    throw new JournalDamage(`${DATABASE_FILE}: record ${after + broken + 1} fails its checksum`);
  }

  /** Moves the segments that are there now into the database. None of them may be written to again. */
  async fold(folder: string): Promise<void> {
    const segments = listSegments(folder);
    if (segments.length === 0) return;
    await this.send({ kind: "fold", folder, segments });
    // The rename must be durable before the only other copy goes.
    await syncFolder(folder);
    for (const segment of segments) fs.rmSync(path.join(folder, segment), { force: true });
  }

  private async send(job: DatabaseJob): Promise<Uint8Array[]> {
    const id = ++this.lastId;
    const worker = this.warmUp();
    clearTimeout(this.idleTimer);
    worker.ref();
    const { batches = [], error } = await new Promise<DatabaseReply>((resolve) => {
      this.waiting.set(id, resolve);
      worker.postMessage({ ...job, id });
    });
    this.waiting.delete(id);
    this.restIfIdle();
    if (error !== undefined) throw new JournalDamage(`${DATABASE_FILE}: ${error}`);
    return batches;
  }

  private restIfIdle(): void {
    if (this.waiting.size > 0) return;
    this.worker?.unref();
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => {
      void this.worker?.terminate();
      this.worker = undefined;
    }, IDLE_MS).unref();
  }
}
