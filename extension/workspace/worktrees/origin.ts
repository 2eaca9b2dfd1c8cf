import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { OWNER_ONLY_FOLDER } from "../../base/files";
import { whileLocked } from "../../base/machineLock";
import type { CheckpointId } from "../../protocol/checkpoints";
import type { Source } from "../checkpoints/source";
import { driverError, StorageFailure } from "../failures";
import type { World } from "../world";
import { BaseTree, Prefix } from "./baseTree";
import type { Pool } from "./pool";
import { repointer } from "./repoint";

const MERGE_PATIENCE_MS = 300_000;
const HALF_MERGE = { looks: 50, pauseMs: 100 };
/** Each holds the name of every file, and a run may have as many bases as it has worktrees. */
const BASES_REMEMBERED = 4;

export interface OriginSetup {
  /** The real workspace. */
  world: World;
  /** The path that the user opened it by, which may pass through a link. */
  openedRoot: string;
  ripgrepPath: string;
  home: string;
  pool: Pool;
  runId: string;
  /** The other runs that have begun to write a merge and not ended it, and the way to take those of dead runs back. */
  halfMerges?: { ofOthers(): string[]; takeBack(): Promise<void> };
}

/** The workspace, as all the worktrees of a session start from it and merge into it. */
export class Origin {
  readonly world: World;
  readonly ripgrepPath: string;
  readonly home: string;
  readonly pool: Pool;
  readonly runId: string;
  readonly prefix: Prefix;
  /** The names of the top of its repository. */
  readonly tops: string[];
  /** Turns the path of any folder of the pool into the workspace's. */
  readonly pointBack: (text: string) => string;
  private readonly bases = new Map<CheckpointId, Promise<BaseTree>>();
  private nextBase: Promise<BaseTree> | undefined;

  private constructor(
    private readonly setup: OriginSetup,
    readonly source: Source,
  ) {
    ({
      world: this.world,
      ripgrepPath: this.ripgrepPath,
      home: this.home,
      pool: this.pool,
      runId: this.runId,
    } = setup);
    const folder = path.relative(source.top, this.world.root);
    this.prefix = new Prefix(folder.replaceAll(path.sep, "/"));
    const opened = path.resolve(setup.openedRoot, path.relative(this.world.root, source.top));
    this.tops = fs.realpathSync.native(opened) === source.top ? [source.top, opened] : [source.top];
    this.pointBack = repointer([], source.top, this.pool.folder);
  }

  static async open(setup: OriginSetup): Promise<Origin> {
    fs.mkdirSync(setup.home, OWNER_ONLY_FOLDER);
    return new Origin(setup, await setup.world.checkpoints.findSource());
  }

  /** One merge at a time, among all runs. */
  whileNoneMerges<Result>(work: () => Promise<Result>): Promise<Result> {
    return whileLocked(`the merges into ${this.source.top}`, MERGE_PATIENCE_MS, work);
  }

  /** The same, once the half merge of any other run that was killed has been taken back. */
  async exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const { halfMerges } = this.setup;
    const blocked = (cause: unknown) =>
      new StorageFailure("Half of another run's merge is in the workspace", cause);
    for (let look = 0; look < HALF_MERGE.looks; look++) {
      const done = await this.whileNoneMerges(async () =>
        halfMerges?.ofOthers().length ? undefined : { result: await work() },
      );
      if (done) return done.result;
      // Another process may be about to take it back.
      if (look > 0) await sleep(HALF_MERGE.pauseMs);
      await halfMerges!.takeBack().catch((error: unknown) => Promise.reject(blocked(error)));
    }
    throw blocked(`${halfMerges!.ofOthers().join(", ")} has not taken it back`);
  }

  /** The workspace now, and never with half a merge in it. Callers that come together share one checkpoint. */
  now(): Promise<BaseTree> {
    return (this.nextBase ??= this.exclusively(() => {
      this.nextBase = undefined;
      return this.nowWhileExclusive();
    }).catch((error: unknown) => {
      this.nextBase = undefined;
      throw error;
    }));
  }

  async atHead(branch: string): Promise<BaseTree> {
    return this.baseOf(await this.world.checkpoints.atHead(this.runId, (await this.now()).id, branch));
  }

  async nowWhileExclusive(): Promise<BaseTree> {
    const id = await this.world.checkpoints.take(this.runId);
    if (id) return this.baseOf(id);
    throw driverError(
      (await this.world.checkpointObstacle()) === "noGit"
        ? "A private copy of the workspace needs git, which is not installed or not on the PATH. Install git, and try again."
        : "The workspace has too many files for a private copy of it. List generated folders in .gitignore, and try again.",
    );
  }

  baseOf(id: CheckpointId): Promise<BaseTree> {
    const base = this.bases.get(id) ?? BaseTree.read(this.world.checkpoints.store, id);
    base.catch(() => this.bases.delete(id));
    this.bases.delete(id);
    this.bases.set(id, base);
    if (this.bases.size > BASES_REMEMBERED) this.bases.delete(this.bases.keys().next().value!);
    return base;
  }
}
