import fs from "node:fs";
import pLimit from "p-limit";
import { allSettledOrThrow } from "../../base/promises";
import type { MergeResult, WorktreeState } from "../../protocol/worktrees";
import { formatBytes } from "../../wording/words";
import { driverError, StorageFailure } from "../failures";
import { CAPS } from "../limits";
import { throwIfStopped } from "../stopping";
import type { BaseTree } from "./baseTree";
import { publishBranches } from "./branches";
import { Folder } from "./folder";
import { land, withdraw, type WorktreeJournal } from "./landing";
import { asRestoration, ontoWorkspace, pathsOf, unresolved } from "./mergePlan";
import type { Origin } from "./origin";

/** How often a merge starts over because someone saved one of its files just then. */
const MERGE_ATTEMPTS = 8;

export interface MergeOptions {
  movesOnConflict?: boolean;
  /** Throws unless these files of the workspace may be written. */
  permit?: (paths: string[]) => Promise<void>;
}

/**
 * One private copy of the workspace. The journal has its state: a checkpoint, and the changes made on top.
 * It borrows a folder from the pool while a command runs, and keeps one that holds more than the journal does.
 */
export class Worktree {
  /** Whatever changes its state or its folder takes a turn. A command does so only to start and to end. */
  readonly inTurn = pLimit(1);
  private folder: Folder | undefined;
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    readonly state: WorktreeState,
    readonly origin: Origin,
    readonly journal: WorktreeJournal,
  ) {}

  /** If this is its first use, starts it from the workspace, or from HEAD on a new branch. Call it in a turn. */
  async base(nodeId: string, branch?: string): Promise<BaseTree> {
    const { state, origin, journal } = this;
    if (state.base) return origin.baseOf(state.base);
    // Work that an amend has carried over goes on from today's workspace.
    if (state.changes.length > 0) return origin.exclusively(() => this.moveOntoWorkspace(nodeId));
    const base = await (branch ? origin.atHead(branch) : origin.now());
    journal.record({
      type: "worktree-based",
      worktree: state.name,
      nodeId,
      base: base.id,
      changes: [],
      conflicts: [],
    });
    return base;
  }

  /** The folder that it has now, if any. Call it in a turn. */
  async heldFolder(nodeId: string): Promise<Folder | undefined> {
    const { state, origin, journal } = this;
    if (!state.folder || (this.folder && fs.existsSync(this.folder.top))) return this.folder;
    const slot = this.folder?.slot ?? (await origin.pool.takeKept(state.folder, this.keeper));
    this.folder = slot && new Folder(slot, origin, journal.contents);
    if (this.folder && fs.existsSync(this.folder.top)) {
      // A kill may have left it a little ahead of the journal, or behind.
      await this.refresh(await this.base(nodeId));
      return this.folder;
    }
    const lost = state.folder;
    this.giveBack();
    journal.record({ type: "worktree-folder", worktree: state.name, nodeId });
    throw new FolderLost(state.name, lost);
  }

  /** Does work that needs real files, such as a command, once its step is on disk. Records what it changed. */
  async inFolder<Result>(nodeId: string, signal: AbortSignal, work: (folder: Folder) => Promise<Result>) {
    const { working } = await this.inTurn(async () => {
      throwIfStopped(signal);
      const opening = this.openFolder(nodeId).catch((error: unknown) => {
        // So that a resume does not take it for a command that was cut off.
        if (error instanceof StorageFailure) this.journal.record({ type: "command-withheld", nodeId });
        throw error;
      });
      const [folder] = await allSettledOrThrow([opening, this.journal.sync()]);
      const working = work(folder);
      const ended = working.catch(() => {}).then(() => void this.running.delete(ended));
      this.running.add(ended);
      return { working };
    });
    try {
      return await working;
    } finally {
      await this.inTurn(() => this.takeStock(nodeId));
    }
  }

  /** Call it in a turn, and `takeStock` afterwards. */
  async openFolder(nodeId: string): Promise<Folder> {
    const { origin, journal } = this;
    if (!(await this.heldFolder(nodeId))) {
      const slot = await origin.pool.take();
      const findTarget = async () => ({ base: await this.base(nodeId), changes: this.state.changes });
      const making = Folder.fresh(slot, origin, journal.contents, findTarget, origin.source.top);
      making.catch(slot.release);
      this.folder = await making;
      const paths = this.folder.leftOut.map(origin.prefix.fromTop);
      if (paths.length > 0) journal.record({ type: "folders-left-out", paths });
    }
    this.folder!.beginUse();
    return this.folder!;
  }

  /** Records what has changed in its folder, and gives that back unless it is still needed. Call it in a turn. */
  async takeStock(nodeId: string): Promise<void> {
    const { state, journal, folder } = this;
    if (!folder) return;
    const worktree = state.name;
    try {
      if (!fs.existsSync(folder.top)) throw new Error(`its folder ${folder.top} has gone`);
      const [{ changes, unstored }, holdsMore] = await allSettledOrThrow([
        folder.differences(await this.base(nodeId), state.changes),
        state.folder ? true : folder.holdsMore(),
      ]);
      // A later session cannot tell whether a large file of the base has changed, so none leaves the list.
      const allUnstored = [
        ...new Set([...state.unstored.filter((file) => folder.hasUnstored(file)), ...unstored]),
      ];
      if (changes.length > 0 || allUnstored.join() !== state.unstored.join())
        journal.record({ type: "worktree-changed", worktree, nodeId, changes, unstored: allUnstored });
      if (holdsMore || allUnstored.length > 0) {
        folder.keepFor({ ...this.keeper, hasOnlyCopy: allUnstored.length > 0 });
        if (!state.folder)
          journal.record({ type: "worktree-folder", worktree, nodeId, folder: folder.slot.path });
      }
    } catch (error) {
      throw new StorageFailure(`What changed in the worktree "${worktree}" could not be stored`, error);
    } finally {
      if (this.running.size > 0) folder.beginUse();
      else if (!state.folder) this.giveBack();
    }
  }

  merge(nodeId: string, { movesOnConflict = true, permit }: MergeOptions = {}): Promise<MergeResult> {
    const { state, origin, journal } = this;
    const { world } = origin;
    return this.whenQuiet(nodeId, async () => {
      if (state.unstored.length > 0) throw this.tooLarge();
      const marked = await unresolved(state, journal.contents);
      if (marked.length > 0) return { merged: false, conflicts: marked };
      await permit?.(state.changes.map((change) => change.path));
      return origin.exclusively(async () => {
        for (let attempt = 0; attempt < MERGE_ATTEMPTS; attempt++) {
          if (state.merging) await withdraw(world, journal, state);
          const work = await ontoWorkspace(world, state.changes, journal.contents);
          if (work.conflicts.length > 0) {
            if (movesOnConflict) await this.moveOntoWorkspace(nodeId, work);
            return { merged: false, conflicts: pathsOf(work.conflicts) };
          }
          const kept = state.folder;
          if (!(await land(world, journal, state, { nodeId, restorations: work.changes.map(asRestoration) })))
            continue;
          await this.free(kept);
          return { merged: true, conflicts: [] };
        }
        throw driverError(
          `The worktree "${state.name}" was not merged, because its files keep changing in the workspace. Try again.`,
        );
      });
    });
  }

  discard(nodeId: string): Promise<void> {
    const { state, journal } = this;
    return this.whenQuiet(nodeId, async () => {
      const kept = state.folder;
      await this.recover();
      journal.record({ type: "worktree-ended", worktree: state.name, nodeId, how: "discarded" });
      await this.free(kept);
    });
  }

  /** Gives the user's repository the branches that were made here. Nothing needs the folder after that. */
  publish(nodeId: string, own: string): Promise<void> {
    const { state, origin, journal } = this;
    return this.whenQuiet(nodeId, async () => {
      const folder = state.folder && (await this.heldFolder(nodeId));
      if (!folder) return;
      const places = { from: folder.top, to: origin.source.top, base: await this.base(nodeId), own };
      const published = await publishBranches(places).catch((error: unknown) => {
        throw new StorageFailure(
          `The commits in ${folder.top} could not be brought to your repository`,
          error,
        );
      });
      if (published)
        journal.record({ type: "branches-published", worktree: state.name, nodeId, ...published });
      if (state.unstored.length > 0) return;
      const kept = state.folder;
      journal.record({ type: "worktree-folder", worktree: state.name, nodeId });
      await this.free(kept);
    });
  }

  /** Takes back a merge that a kill cut off. */
  async recover(): Promise<void> {
    const { state, origin, journal } = this;
    if (state.merging) await origin.whileNoneMerges(() => withdraw(origin.world, journal, state));
  }

  /** At the end of a session. A folder that it keeps stays marked as its own. */
  async close(): Promise<void> {
    await Promise.all(this.running);
    await this.inTurn(() => this.giveBack());
  }

  private get keeper() {
    return { runId: this.origin.runId, worktree: this.state.name };
  }

  /** Waits for its commands to end, and lets none start meanwhile. */
  private whenQuiet<Result>(nodeId: string, work: () => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
      await Promise.all(this.running);
      // A command may have ended, and its own turn to record what it changed not have come yet.
      if (this.inTurn.pendingCount > 0) await this.takeStock(nodeId);
      return work();
    });
  }

  private async moveOntoWorkspace(nodeId: string, moved?: Pick<WorktreeState, "changes" | "conflicts">) {
    const { state, origin, journal } = this;
    const { changes, conflicts } =
      moved ?? (await ontoWorkspace(origin.world, state.changes, journal.contents));
    const base = await origin.nowWhileExclusive();
    const standing = moved ? conflicts : [...state.conflicts, ...conflicts];
    journal.record({
      type: "worktree-based",
      worktree: state.name,
      nodeId,
      base: base.id,
      changes,
      conflicts: standing,
    });
    await this.refresh(base);
    return base;
  }

  /** Brings the folder that it keeps to its state. What was built or committed there stays. */
  private async refresh(base: BaseTree): Promise<void> {
    const { name, changes, unstored } = this.state;
    await this.folder?.moveTo(base, changes, { keepsGit: true, spares: unstored }).catch((error: unknown) => {
      this.giveBack();
      throw new StorageFailure(`The folder of the worktree "${name}" could not be brought up to date`, error);
    });
  }

  private async free(kept: string | undefined): Promise<void> {
    const slot =
      this.folder?.slot ??
      (kept === undefined ? undefined : await this.origin.pool.takeKept(kept, this.keeper));
    this.folder = undefined;
    try {
      slot?.note({ keeper: undefined });
    } catch {
      // The folder is then free once the run has ended.
    }
    slot?.release();
  }

  private giveBack(): void {
    this.folder?.slot.release();
    this.folder = undefined;
  }

  private tooLarge(): Error {
    const { name, unstored, folder } = this.state;
    return driverError(
      `The worktree "${name}" cannot be merged: ${unstored.join(", ")} is over the limit of ${formatBytes(CAPS.fileBytes)}. ` +
        `Remove or ignore it there, or copy it by hand from ${folder}.`,
    );
  }
}

class FolderLost extends StorageFailure {
  constructor(name: string, folder: string) {
    super("", "");
    this.message =
      `The worktree "${name}" has lost its folder, ${folder}, with what its commands built or committed there. ` +
      `Its changes to other files are safe. Resume to go on with the workspace's ignored files, or amend the run to build again.`;
  }
}
