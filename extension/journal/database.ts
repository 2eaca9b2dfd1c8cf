import fs from "node:fs";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { syncFolder } from "./files";
import { DATABASE_FILE, JournalDamage } from "./format";

export type DatabaseJob = { folder: string } & (
  { kind: "read"; after: number } | { kind: "fold"; segments: string[] }
);

export interface DatabaseReply {
  id: number;
  /** Joined by line breaks: one string crosses threads faster than many. */
  records?: string;
  error?: string;
}

const IDLE_MS = 10_000;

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
      const worker = new Worker(path.join(this.distDir, "journal.js"));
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

  async read(folder: string, after: number): Promise<string[]> {
    if (!fs.existsSync(path.join(folder, DATABASE_FILE))) return [];
    const records = await this.send({ kind: "read", folder, after });
    return records ? records.split("\n") : [];
  }

  /** Moves closed segments of the tail into the database. */
  async fold(folder: string, segments: string[]): Promise<void> {
    await this.send({ kind: "fold", folder, segments });
    // The rename must be durable before the only other copy goes.
    await syncFolder(folder);
    for (const segment of segments) fs.rmSync(path.join(folder, segment), { force: true });
  }

  private async send(job: DatabaseJob): Promise<string | undefined> {
    const id = ++this.lastId;
    const worker = this.warmUp();
    clearTimeout(this.idleTimer);
    worker.ref();
    const { records, error } = await new Promise<DatabaseReply>((resolve) => {
      this.waiting.set(id, resolve);
      worker.postMessage({ ...job, id });
    });
    this.waiting.delete(id);
    this.restIfIdle();
    if (error !== undefined) throw new JournalDamage(`${DATABASE_FILE}: ${error}`);
    return records;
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
