import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../../base/hash";
import { whileLocked } from "../../base/machineLock";
import type { CheckpointDiff, CheckpointId } from "../../protocol/checkpoints";
import { StorageFailure } from "../failures";
import { GitMissing } from "../git/process";
import { findRepository } from "../git/repository";
import { atHead } from "./atHead";
import { compare, parseVersion, versionsAt } from "./comparing";
import { TooMuchToStore } from "./fileTree";
import { freeUnkept, keep, lastAlive, markAlive } from "./keeping";
import { lostWork } from "./lostWork";
import { ObjectStore, toBinary } from "./objectStore";
import { privateModes } from "./privateModes";
import { findSource, type Source } from "./source";
import { forgetLatest, takeCheckpoint } from "./taking";

/** Another run may be taking the first checkpoint of a large repository. */
const LOCK_PATIENCE_MS = 300_000;
/** Git fails if a file shrinks or goes while it is read, as under a build in another terminal. */
const ATTEMPTS = 4;
const HEARTBEAT_MS = 500;
const STOP_PATIENCE_MS = 2000;

export interface CheckpointsPlace {
  /** The workspace's own store of checkpoints. */
  folder: string;
  /** The store of all runs, which checkpoints leave out if it is in the workspace. */
  home: string;
}

/** The states of a workspace's repository: its files that are not ignored, HEAD, the index and the refs. */
export class Checkpoints {
  readonly store: ObjectStore;
  private source: { repository: string | undefined; found: Promise<Source> } | undefined;
  private next: { id: Promise<CheckpointId | undefined>; keepers: Set<string> } | undefined;
  private readonly lastKept = new Map<string, CheckpointId>();
  private readonly working = new Set<Promise<unknown>>();
  private isFirst = true;
  private impossible = false;

  constructor(
    private readonly root: string,
    private readonly place: CheckpointsPlace | undefined,
  ) {
    this.store = new ObjectStore(place?.folder ?? "");
  }

  /**
   * The disk as it is at some moment after this call. Undefined with no git, or with too much to store.
   * Unless a run keeps it, it lasts only until some run is deleted.
   */
  take(keepFor?: string): Promise<CheckpointId | undefined> {
    if (!this.place || this.impossible) return Promise.resolve(undefined);
    // Callers share the next checkpoint, never the one under way, which may have missed their last write.
    if (!this.next) {
      const keepers = new Set<string>();
      const id = this.locked(() => this.takeNow(keepers)).catch((error: unknown) => {
        if (this.next?.keepers === keepers) this.next = undefined;
        if (!(error instanceof GitMissing || error instanceof TooMuchToStore))
          throw new StorageFailure("A checkpoint of the workspace could not be taken", error);
        this.impossible = true;
        return undefined;
      });
      this.next = { id, keepers };
    }
    if (keepFor !== undefined) this.next.keepers.add(keepFor);
    return this.next.id;
  }

  /** Like a checkpoint that the run keeps, but without uncommitted work, and on a new branch. */
  atHead(runId: string, id: CheckpointId, branch: string): Promise<CheckpointId> {
    return this.locked(async () => {
      const made = await atHead(this.store, await this.findSource(), id, branch);
      keep(this.store, runId, [made]);
      return made;
    });
  }

  /** For checkpoints that a run inherits. */
  async keep(runId: string, ids: CheckpointId[]): Promise<void> {
    if (ids.length === 0) return;
    await this.locked(async () => {
      if (!this.store.exists()) return;
      const input = Buffer.from([...new Set(ids)].join("\n") + "\n");
      const found = await this.store.git(["cat-file", "--batch-check=%(objectname)"], { input });
      keep(this.store, runId, found.match(/^\w{40}$/gm) ?? []);
    });
  }

  /** Frees what only the runs that are gone had kept. */
  async freeUnkept(runExists: (runId: string) => boolean): Promise<void> {
    if (this.store.exists()) await this.locked(() => freeUnkept(this.store, runExists));
  }

  /** Marks the run as alive, now and then, for as long as the work takes. */
  async whileAlive<Result>(runId: string, work: () => Promise<Result>): Promise<Result> {
    const timer = setInterval(() => this.place && markAlive(this.store, runId), HEARTBEAT_MS).unref();
    const working = work();
    this.working.add(working);
    return working.finally(() => {
      clearInterval(timer);
      this.working.delete(working);
    });
  }

  /** Waits a moment for work that was stopped to end. Gives a time by which the run's commands had all ended. */
  async endOfWork(runId: string, lastStart: number): Promise<number> {
    if (this.working.size === 0) return Math.max(lastStart, lastAlive(this.store, runId)) + 2 * HEARTBEAT_MS;
    await Promise.race([
      Promise.allSettled(this.working),
      sleep(STOP_PATIENCE_MS, undefined, { ref: false }),
    ]);
    return Infinity;
  }

  async compare(from: CheckpointId, to: CheckpointId): Promise<CheckpointDiff> {
    return compare(this.store, await this.folder(), from, to);
  }

  /** Of a comparison that ends now: the files whose uncommitted content is neither on disk nor in git. */
  async lostWork(diff: CheckpointDiff): Promise<string[]> {
    return lostWork(this.store, await this.findSource(), await this.folder(), diff);
  }

  /** The permission bits that each file last had, if they kept others from reading it. */
  async privateModesOf(paths: string[]): Promise<Map<string, number | undefined>> {
    if (paths.length === 0) return new Map();
    const [folder, modes] = [await this.folder(), privateModes(this.store)];
    return new Map(paths.map((file) => [file, modes.get(toBinary(path.posix.join(folder, file)))]));
  }

  /** A file version's bytes, or a link's target. Undefined if it was recorded by its hash alone. */
  async contentOf(version: string): Promise<Buffer | undefined> {
    const { id, isStored } = parseVersion(version);
    return isStored ? (await this.store.read([id]))[0] : undefined;
  }

  /** The SHA-256 of each file version. One that was recorded by its hash alone gives a stand-in. */
  async hashesOf(versions: (string | null)[]): Promise<(string | null)[]> {
    const parsed = versions.map((version) => (version === null ? undefined : parseVersion(version)));
    const stored = [...new Set(parsed.flatMap((version) => (version?.isStored ? version.id : [])))];
    const hashes = await this.store.mapContents(stored, sha256);
    const byId = new Map(stored.map((id, at) => [id, hashes[at]!]));
    return parsed.map((version) => (version ? (byId.get(version.id) ?? version.id) : null));
  }

  /** The SHA-256 of each of these files in a checkpoint; null if it is not in it. */
  async hashesAt(id: CheckpointId, paths: string[]): Promise<(string | null)[]> {
    if (paths.length === 0) return [];
    return this.hashesOf(await versionsAt(this.store, await this.folder(), id, paths));
  }

  /** A command may make or remove a repository. */
  findSource(): Promise<Source> {
    const repository = findRepository(this.root);
    if (!this.source || this.source.repository !== repository)
      this.source = { repository, found: findSource(this.root) };
    return this.source.found;
  }

  private async takeNow(keepers: Set<string>): Promise<CheckpointId> {
    this.next = undefined;
    const id = await this.attempt(1);
    this.isFirst = false;
    for (const runId of keepers) {
      if (this.lastKept.get(runId) !== id) keep(this.store, runId, [id]);
      this.lastKept.set(runId, id);
    }
    return id;
  }

  private async attempt(number: number): Promise<CheckpointId> {
    try {
      const options = { home: this.place!.home, isFirst: this.isFirst };
      return await takeCheckpoint(this.store, await this.findSource(), options);
    } catch (error) {
      this.store.removeLeftovers();
      if (number === ATTEMPTS || error instanceof GitMissing || error instanceof TooMuchToStore) throw error;
      // A power cut may have damaged the index, or a command the repository.
      if (number === ATTEMPTS - 1) forgetLatest(this.store);
      this.source = undefined;
      return this.attempt(number + 1);
    }
  }

  private async folder(): Promise<string> {
    return path.relative((await this.findSource()).top, this.root).replaceAll(path.sep, "/");
  }

  private locked<Result>(work: () => Promise<Result>): Promise<Result> {
    return whileLocked(this.store.folder, LOCK_PATIENCE_MS, work);
  }
}
