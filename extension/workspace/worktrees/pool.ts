// The folders that worktrees run their commands in. They outlive runs, and any process may take a free one.
import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER, replaceFileSync } from "../../base/files";
import { lockIfFree } from "../../base/machineLock";
import type { PoolUsage } from "../../protocol/worktrees";
import { WORKTREE_CAPS } from "../limits";
import { readJson } from "./disk";
import type { Copies } from "./ignoredFiles";
import type { GitCopy } from "./privateGit";
import { scan } from "./scan";

export interface Keeper {
  runId: string;
  worktree: string;
  /** It holds changes that are stored nowhere else. */
  hasOnlyCopy?: boolean;
}

/** What is known of a folder. A part is struck out before anything may change it, so a kill leaves no lie. */
export interface Notes {
  keeper?: Keeper;
  copies?: Copies;
  git?: GitCopy;
  /** The paths that no file of its base holds any more. */
  repointed?: string;
  /** Links that were cut off at some time. */
  cutOff?: string[];
  /** Of its ignored files, when last known. */
  bytes?: number;
}

/** One numbered place in the pool, which this process holds until `release`. */
export class Slot {
  notes: Notes;

  constructor(
    readonly path: string,
    readonly release: () => void,
  ) {
    this.notes = readJson<Notes>(this.notesFile) ?? {};
  }

  note(changes: Notes): void {
    this.notes = { ...this.notes, ...changes };
    fs.mkdirSync(this.path, OWNER_ONLY_FOLDER);
    replaceFileSync(this.notesFile, JSON.stringify(this.notes));
  }

  async empty(): Promise<void> {
    this.notes = {};
    fs.rmSync(this.notesFile, { force: true });
    const remove = () => fs.promises.rm(this.path, { recursive: true, force: true, maxRetries: 5 });
    // Some tools, such as Go's, make their folders read-only.
    await remove().catch(() => (makeWritable(this.path), remove()));
  }

  private get notesFile(): string {
    return path.join(this.path, "notes.json");
  }
}

function makeWritable(folder: string): void {
  fs.chmodSync(folder, 0o700);
  for (const entry of fs.readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) makeWritable(path.join(folder, entry.name));
}

export class Pool {
  constructor(
    readonly folder: string,
    private readonly isStillNeeded: (keeper: Keeper) => Promise<boolean>,
  ) {}

  /** The first free one. It grows rather than make a step wait. */
  async take(): Promise<Slot> {
    for (let number = 1; ; number++) {
      const slot = await this.takeIfFree(String(number));
      if (slot) return slot;
    }
  }

  /** The folder that a worktree kept in an earlier session. Undefined if it has been lost. */
  async takeKept(slotPath: string, { runId, worktree }: Keeper): Promise<Slot | undefined> {
    // Another process holds a kept folder only for as long as it takes to read its notes.
    const release = await lockIfFree(slotPath, 10_000);
    const slot = release && new Slot(slotPath, release);
    if (slot?.notes.keeper?.runId === runId && slot.notes.keeper.worktree === worktree) return slot;
    return void release?.();
  }

  async usage(): Promise<PoolUsage> {
    const usage = { path: this.folder, folders: 0, inUse: 0, bytes: 0 };
    for (const number of this.numbers()) {
      const slot = await this.takeIfFree(number);
      slot?.release();
      usage.folders++;
      usage.inUse += slot ? 0 : 1;
      usage.bytes += (await scan(this.folder, number))!.bytes;
    }
    return usage;
  }

  /** Removes the free folders that are past the limit. */
  async trim(most = WORKTREE_CAPS.pool): Promise<void> {
    const left = { ...most };
    for (const number of this.numbers()) {
      const slot = await this.takeIfFree(number);
      if (!slot) continue;
      const fits = --left.folders >= 0 && (left.bytes -= slot.notes.bytes ?? 0) >= 0;
      await (fits ? Promise.resolve() : slot.empty()).finally(slot.release);
    }
  }

  clear(): Promise<void> {
    return this.trim({ folders: 0, bytes: 0 });
  }

  private async takeIfFree(number: string): Promise<Slot | undefined> {
    const slotPath = path.join(this.folder, number);
    const release = await lockIfFree(slotPath);
    if (!release) return undefined;
    const slot = new Slot(slotPath, release);
    const { keeper } = slot.notes;
    return keeper && (await this.isStillNeeded(keeper).catch(() => true)) ? void release() : slot;
  }

  private numbers(): string[] {
    const names = fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
    return names.filter((name) => /^\d+$/.test(name)).sort((a, b) => Number(a) - Number(b));
  }
}
