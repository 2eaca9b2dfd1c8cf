import fs from "node:fs";
import path from "node:path";
import pLimit from "p-limit";
import type { BlobStore } from "../../protocol/world";
import { sha256 } from "../../base/hash";
import { OWNER_ONLY_FOLDER, replaceFileSync, syncFile, syncFolder } from "../../base/files";
import { JournalDamage } from "./format";

const SYNCS_AT_ONCE = 3;

export class Blobs implements BlobStore {
  private readonly folder: string;

  constructor(runFolder: string) {
    this.folder = path.join(runFolder, "blobs");
  }

  /** Safe from a killed process at once, and from a power cut after `sync`. */
  write(content: string | Uint8Array): string {
    const hash = sha256(content);
    const file = this.fileOf(hash);
    if (fs.statSync(file, { throwIfNoEntry: false })?.size !== Buffer.byteLength(content)) {
      fs.mkdirSync(this.folder, OWNER_ONLY_FOLDER);
      replaceFileSync(file, content);
    }
    return hash;
  }

  async sync(hashes: string[]): Promise<void> {
    await pLimit(SYNCS_AT_ONCE).map(new Set(hashes), (hash) => syncFile(this.fileOf(hash)));
    if (hashes.length > 0) await syncFolder(this.folder);
  }

  async put(bytes: Uint8Array): Promise<string> {
    const hash = this.write(bytes);
    await this.sync([hash]);
    return hash;
  }

  /** Takes another run's synced blobs, as hard links, which outlive that run's deletion. */
  async takeFrom(other: Blobs, hashes: string[]): Promise<void> {
    fs.mkdirSync(this.folder, OWNER_ONLY_FOLDER);
    for (const hash of hashes) {
      if (!fs.existsSync(other.fileOf(hash))) throw damaged(hash);
      if (!fs.existsSync(this.fileOf(hash))) fs.linkSync(other.fileOf(hash), this.fileOf(hash));
    }
    await syncFolder(this.folder);
  }

  /** Shares a file whose bytes have this hash, such as an entry of the cache. False if it cannot be linked. */
  link(file: string, hash: string): boolean {
    try {
      fs.mkdirSync(this.folder, OWNER_ONLY_FOLDER);
      fs.linkSync(file, this.fileOf(hash));
      return true;
    } catch {
      return false;
    }
  }

  /** A power cut leaves a blob that was not synced missing or empty. */
  has(hash: string): boolean {
    return Boolean(fs.statSync(this.fileOf(hash), { throwIfNoEntry: false })?.size);
  }

  read(hash: string): Buffer {
    const bytes = fs.existsSync(this.fileOf(hash)) && fs.readFileSync(this.fileOf(hash));
    if (!bytes || sha256(bytes) !== hash) throw damaged(hash);
    return bytes;
  }

  async get(hash: string): Promise<Buffer> {
    const bytes = await fs.promises.readFile(this.fileOf(hash)).catch(() => undefined);
    if (!bytes || sha256(bytes) !== hash) throw damaged(hash);
    return bytes;
  }

  fileOf(hash: string): string {
    return path.join(this.folder, path.basename(hash));
  }
}

const damaged = (hash: string) => new JournalDamage(`blobs/${hash} is missing or altered`);
