import fs from "node:fs";
import path from "node:path";
import { stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import { allSettledOrThrow } from "../../base/promises";
import type { FileState } from "../../protocol/checkpoints";
import { isSameState, type WorktreeChange } from "../../protocol/worktrees";
import { FileTree } from "../checkpoints/fileTree";
import { fromBinary, ObjectStore } from "../checkpoints/objectStore";
import { StorageFailure } from "../failures";
import { CAPS } from "../limits";
import { createWorld, type World } from "../world";
import type { BaseTree } from "./baseTree";
import { Checkout, type Survey } from "./checkout";
import { type Contents, kindOfStats, ownStatsOf, place, remove } from "./disk";
import { type Copies, type Foresight, IgnoredFiles } from "./ignoredFiles";
import type { Origin } from "./origin";
import type { Keeper, Slot } from "./pool";
import { type GitCopy, PrivateGit } from "./privateGit";
import { Rehousing } from "./rehousing";
import { environmentFor, type Repoint } from "./repoint";

interface Move {
  /** Ignored files are made equal to those under this folder. Without it, they stay as they are. */
  ignoredFrom?: string;
  /** Its repository stays as it is. */
  keepsGit?: boolean;
  /** Files to leave alone, since nothing else has them. */
  spares?: string[];
}

/** What a folder is to hold. */
interface Target {
  base: BaseTree;
  changes: WorktreeChange[];
}

/** The slow looks at the disk, which need not wait for the checkpoint that a folder will move to. */
interface Looks {
  survey?: Survey;
  foresight?: Promise<Foresight | undefined>;
}

/** A worktree's files on disk, in a slot of the pool. */
export class Folder {
  readonly top: string;
  /** Turns the workspace's paths, and those of the pool's other folders, into this one's. */
  readonly repoint: Repoint;
  /** Ignored folders that were too large to copy. */
  leftOut: string[] = [];
  private readonly store: ObjectStore;
  private readonly checkout: Checkout;
  readonly rehousing: Rehousing;
  private readonly ignored: IgnoredFiles;
  private readonly git: PrivateGit;
  private known: { copies?: Copies; git?: GitCopy };
  private unstoredStamps = new Map<string, string>();
  private opened: World | undefined;

  constructor(
    readonly slot: Slot,
    private readonly origin: Origin,
    private readonly contents: Contents,
  ) {
    const { source, home } = origin;
    // Some tools name things after the project's folder.
    this.top = path.join(slot.path, "files", path.basename(source.top) || "workspace");
    this.rehousing = new Rehousing(origin, this.top, (link) =>
      slot.note({ cutOff: [...new Set(slot.notes.cutOff).add(link)] }),
    );
    this.repoint = this.rehousing.repoint;
    this.store = new ObjectStore(path.join(slot.path, "store"));
    this.checkout = new Checkout(this.store, this.top, origin);
    this.ignored = new IgnoredFiles({ store: this.store, top: this.top, home, rehousing: this.rehousing });
    this.git = new PrivateGit(this.top, source);
    this.known = { copies: slot.notes.copies, git: slot.notes.git };
  }

  /** Makes a free slot hold this state, whatever its last user left there. */
  static async fresh(
    slot: Slot,
    origin: Origin,
    contents: Contents,
    findTarget: () => Promise<Target>,
    ignoredFrom: string,
  ) {
    const found = new Folder(slot, origin, contents);
    const [finding, looking] = [findTarget(), found.look(ignoredFrom)];
    const target = await finding.catch(async (error: unknown) => {
      await (
        await looking
      ).foresight;
      throw error;
    });
    const anew = () => new Folder(slot, origin, contents).move(target, { ignoredFrom }, {});
    try {
      return await found.move(target, { ignoredFrom }, await looking).catch(async () => {
        await (
          await looking
        ).foresight;
        return slot.empty().then(anew);
      });
    } catch (error) {
      // Half a copy would hold the last of a full disk.
      await slot.empty().catch(() => {});
      throw new StorageFailure(
        `A private copy of the workspace could not be made in ${origin.pool.folder}`,
        error,
      );
    }
  }

  get world(): World {
    const { source, prefix, ripgrepPath } = this.origin;
    const root = path.join(this.top, prefix.folder);
    fs.mkdirSync(root, { recursive: true });
    const env = () => ({
      ...environmentFor({ workspace: source.top, top: this.top, slot: this.slot.path }, this.repoint),
      PWD: root,
    });
    return (this.opened ??= createWorld({ root, ripgrepPath, env: env() }));
  }

  /** Links that lead nowhere here, since they would lead to a folder that holds the workspace. */
  get cutOffLinks(): string[] {
    return (this.slot.notes.cutOff ?? []).filter((link) => this.rehousing.isCutOff(link));
  }

  /** Gives it the base's files, git state and these changes, touching only what differs. */
  async moveTo(base: BaseTree, changes: WorktreeChange[], how: Move): Promise<void> {
    await this.move({ base, changes }, how, await this.look(how.ignoredFrom));
  }

  /** What differs from these changes on top of the base. The contents are stored. */
  async differences(base: BaseTree, changes: WorktreeChange[]) {
    const { toTop, fromTop } = this.origin.prefix;
    const { touched, gone } = await new FileTree(
      this.store,
      { top: this.top },
      this.origin.pool.folder,
    ).scan();
    const recorded = new Map(changes.map((change) => [toTop(change.path), change]));
    const files = [...new Set([...touched, ...gone].map(fromBinary).concat([...recorded.keys()]))];
    const inBase = await base.statesOf(files);
    const unstored = [...this.unstoredStamps]
      .filter(([file, stamp]) => stampOf(path.join(this.top, file)) !== stamp)
      .map(([file]) => file);
    const found: WorktreeChange[] = [];
    for (const [at, file] of files.entries()) {
      const before = recorded.has(file) ? recorded.get(file)!.after : inBase[at]!;
      const original = async () =>
        recorded.has(file) ? Buffer.from(await this.contents.get(before!.hash)) : base.contentOf(file);
      const after = await this.stateOf(file, before, original);
      if (after === "too large") unstored.push(file);
      else if (!isSameState(before, after)) found.push({ path: file, before, after });
    }
    const firstChanged = found.map((change) => change.path).filter((file) => !recorded.has(file));
    await base.statesOf(firstChanged, (content) => this.contents.write(content));
    await this.contents.sync(
      found.flatMap(({ before, after }) => [before?.hash ?? [], after?.hash ?? []].flat()),
    );
    return {
      changes: found.map((change) => ({ ...change, path: fromTop(change.path) })),
      unstored: [...new Set(unstored)].map(fromTop).sort(),
    };
  }

  /** Whether it holds something that no journal has: changed ignored files, or changed git state. */
  async holdsMore(): Promise<boolean> {
    const { copies, git } = this.known;
    const [now, isGitSame] = await Promise.all([
      copies && this.ignored.look(copies, [...this.unstoredStamps.keys()]),
      this.git.isUnchanged(git),
    ]);
    this.slot.note({
      copies: now?.all === copies?.all ? now : undefined,
      git: isGitSame ? git : undefined,
      bytes: copies?.bytes,
    });
    return !isGitSame || !now || now.butCaches !== copies?.butCaches;
  }

  /** Call before anything may change it, so that its next user takes nothing for granted. */
  beginUse(): void {
    if (this.slot.notes.copies || this.slot.notes.git) this.slot.note({ copies: undefined, git: undefined });
  }

  keepFor(keeper: Keeper | undefined): void {
    this.slot.note({ keeper });
  }

  /** Whether the base has this file by its hash alone. */
  hasUnstored(file: string): boolean {
    return this.unstoredStamps.has(this.origin.prefix.toTop(file));
  }

  private async look(ignoredFrom: string | undefined): Promise<Looks> {
    if (!this.checkout.exists()) return {};
    const { copies } = this.known;
    const foreseeing = ignoredFrom && copies ? this.ignored.foresee(ignoredFrom, copies) : undefined;
    const foresight = foreseeing?.catch(() => undefined);
    return { foresight, survey: await this.checkout.survey() };
  }

  private async move({ base, changes }: Target, how: Move, { survey, foresight }: Looks): Promise<Folder> {
    const { slot, checkout, rehousing } = this;
    const { signs } = rehousing;
    const wasRepointed = slot.notes.repointed === signs.join();
    slot.note({
      copies: undefined,
      git: undefined,
      repointed: undefined,
      ...(how.ignoredFrom && { keeper: undefined }),
    });
    if (!checkout.exists()) {
      this.known = {};
      await checkout.create();
    }
    const [{ touched, hasSameLayout }, gitTrees] = await allSettledOrThrow([
      checkout.moveTo(base, survey, how.spares ?? []),
      base.gitTrees(),
    ]);
    const copy = async (from: string) => {
      const { roots, untouched } = (await foresight) ?? {};
      return this.ignored.copyFrom(from, base, this.known.copies, {
        roots: hasSameLayout ? roots : undefined,
        untouched,
      });
    };
    const repoint = async () => {
      // A file that was repointed differs from the base, so it is always among the touched.
      rehousing.repointFiles((wasRepointed && touched) || (await checkout.filesHolding(signs)));
      await rehousing.repointLinks(base);
    };
    const [git, copied] = await allSettledOrThrow([
      how.keepsGit ? this.known.git : this.git.moveTo(base, gitTrees, this.known.git),
      how.ignoredFrom ? copy(how.ignoredFrom) : undefined,
      repoint(),
    ]);
    // It is written with the next note. To lose it costs only a search.
    slot.notes.repointed = signs.join();
    this.known = { git, copies: copied };
    this.leftOut = copied?.leftOut ?? this.leftOut;
    this.unstoredStamps = new Map(base.unstored.map(([file]) => [file, stampOf(path.join(this.top, file))]));
    await this.write(changes);
    return this;
  }

  /** Removals come first, since a file may take the place of a folder, or a folder that of a file. */
  private async write(changes: WorktreeChange[]): Promise<void> {
    const fileOf = (change: WorktreeChange) => path.join(this.top, this.origin.prefix.toTop(change.path));
    for (const change of changes) if (!change.after) remove(fileOf(change));
    for (const change of changes) {
      if (!change.after) continue;
      const { hash, kind } = change.after;
      const bytes = Buffer.from(await this.contents.get(hash));
      place(
        fileOf(change),
        kind,
        this.rehousing.intoFolder(this.origin.prefix.toTop(change.path), kind, bytes),
      );
    }
  }

  /** Stores the content if it is not `expected`, which `original` gives. */
  private async stateOf(
    file: string,
    expected: FileState,
    original: () => Promise<Buffer>,
  ): Promise<FileState | "too large"> {
    const [absolute, stats] = [path.join(this.top, file), ownStatsOf(this.top, file)];
    const kind = kindOfStats(stats);
    if (!stats || !kind) return null;
    if (stats.size > CAPS.fileBytes) return "too large";
    const onDisk = kind === "link" ? fs.readlinkSync(absolute, "buffer") : fs.readFileSync(absolute);
    const bytes = this.rehousing.intoWorkspace(onDisk);
    const hash = sha256(bytes);
    if (hash === expected?.hash) return { hash, kind };
    // The way back gives one name for the workspace, and the original may have had another.
    const mayBeRepointed = expected && (kind === "link" || bytes !== onDisk);
    if (mayBeRepointed && this.rehousing.intoFolder(file, expected.kind, await original()).equals(onDisk))
      return { hash: expected.hash, kind };
    return { hash: this.contents.write(bytes), kind };
  }
}
