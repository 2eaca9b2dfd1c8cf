import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER, replaceFileSync } from "../../base/files";
import { sha256 } from "../../base/hash";

/** A key, the time of writing and the SHA-256 of the bytes. A write in progress has a dot before it. */
const ENTRY_NAME = /^\.?[0-9a-f]{32}-\d{13}-[0-9a-f]{64}/;
const SHARD_NAME = /^[0-9a-f]{3}$/;
/** A key has an entry for each version of the files that its ask read. */
const ENTRIES_PER_KEY = 32;
const BLOCK_BYTES = 4096;
/** The folder is measured each time this share of its limit has been added. */
const SWEEP_SHARE = 0.1;
/** It has a byte for each block added since the last sweep, so that processes can share it with no lock. */
const TALLY = "added";

export interface CacheEntry {
  file: string;
  hash: string;
  bytes: Buffer;
}

const blocksFor = (bytes: number) => Math.ceil(bytes / BLOCK_BYTES);

export const hashOfEntry = (file: string) => file.slice(-64);

export function removeEntry(file: string): void {
  if (ENTRY_NAME.test(path.basename(file))) fs.rmSync(file, { force: true });
}

/** Immutable, checksummed files by key. It touches no file that is not named as its own are. */
export class CacheFolder {
  private sweeping = Promise.resolve();

  constructor(
    readonly folder: string,
    readonly limitBytes: number,
  ) {}

  /** Newest first, without the damaged ones. */
  *entries(key: string): Generator<CacheEntry> {
    for (const file of this.filesOf(key)) {
      const bytes = orNothing(() => fs.readFileSync(file));
      if (bytes && sha256(bytes) === hashOfEntry(file)) yield { file, hash: hashOfEntry(file), bytes };
    }
  }

  /** Undefined if the folder cannot be written, which costs a later run a request and no more. */
  add(key: string, bytes: Buffer): string | undefined {
    return orNothing(() => {
      const older = this.filesOf(key);
      // An entry from a machine whose clock is ahead must not outrank this one.
      const time = Math.max(Date.now(), Number(path.basename(older[0] ?? "").split("-")[1] ?? 0) + 1);
      const file = path.join(this.shardOf(key), `${key}-${time}-${sha256(bytes)}`);
      fs.mkdirSync(this.shardOf(key), OWNER_ONLY_FOLDER);
      replaceFileSync(file, bytes);
      older.slice(ENTRIES_PER_KEY - 1).forEach(removeEntry);
      this.countAdded(bytes.length);
      return file;
    });
  }

  /** The entries that were used longest ago are the first to go. */
  markUsed(file: string): void {
    orNothing(() => fs.utimesSync(file, new Date(), new Date()));
  }

  async size(): Promise<{ entries: number; bytes: number }> {
    const files = await this.list();
    return { entries: files.length, bytes: files.reduce((sum, file) => sum + file.bytes, 0) };
  }

  async shrinkTo(bytes: number): Promise<void> {
    let kept = 0;
    for (const entry of (await this.list()).sort((a, b) => b.usedAt - a.usedAt)) {
      if ((kept += entry.bytes) > bytes || bytes === 0) await fs.promises.rm(entry.file, { force: true });
    }
  }

  /** Resolves once any sweep that `add` started has ended. */
  async swept(): Promise<void> {
    await this.sweeping;
  }

  private countAdded(bytes: number): void {
    const tally = path.join(this.folder, TALLY);
    fs.appendFileSync(tally, ".".repeat(blocksFor(bytes)));
    if (fs.statSync(tally).size * BLOCK_BYTES <= this.limitBytes * SWEEP_SHARE) return;
    fs.rmSync(tally);
    this.sweeping = this.sweeping
      .then(() => this.shrinkTo(this.limitBytes * (1 - SWEEP_SHARE)))
      .catch(() => {});
  }

  private async list() {
    const found: { file: string; bytes: number; usedAt: number }[] = [];
    for (const shard of namesIn(this.folder).filter((name) => SHARD_NAME.test(name))) {
      for (const name of await fs.promises.readdir(path.join(this.folder, shard)).catch(() => [])) {
        const file = path.join(this.folder, shard, name);
        const stats = ENTRY_NAME.test(name) && fs.statSync(file, { throwIfNoEntry: false });
        if (stats) found.push({ file, bytes: blocksFor(stats.size) * BLOCK_BYTES, usedAt: stats.mtimeMs });
      }
    }
    return found;
  }

  private filesOf(key: string): string[] {
    const shard = this.shardOf(key);
    const names = namesIn(shard).filter((name) => name.startsWith(key) && ENTRY_NAME.test(name));
    return names
      .sort()
      .reverse()
      .map((name) => path.join(shard, name));
  }

  private shardOf(key: string): string {
    return path.join(this.folder, key.slice(0, 3));
  }
}

function namesIn(folder: string): string[] {
  // Most lookups of a first run find no folder, and an exception for each is slow.
  return (fs.existsSync(folder) && orNothing(() => fs.readdirSync(folder))) || [];
}

function orNothing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
