import fs from "node:fs";
import path from "node:path";
import { stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import type { FileState } from "../../protocol/checkpoints";
import { isSameState, type WorktreeChange } from "../../protocol/worktrees";
import { parseVersion } from "../checkpoints/comparing";
import { FileTree } from "../checkpoints/fileTree";
import { fromBinary, ObjectStore } from "../checkpoints/objectStore";
import { StorageFailure } from "../failures";
import { CAPS } from "../limits";
import { createWorld, type World } from "../world";
import type { BaseTree } from "./baseTree";
import { type Contents, foldersAbove, kindOfStats, place, remove, statsOf } from "./disk";
import { type Copies, IgnoredFiles } from "./ignoredFiles";
import type { Origin } from "./origin";
import type { Keeper, Slot } from "./pool";
import { type GitCopy, PrivateGit } from "./privateGit";
import { environmentFor, repointer } from "./repoint";

interface Move {
  /** Ignored files are made equal to those under this folder. Without it, they stay as they are. */
  ignoredFrom?: string;
  /** Its repository stays as it is. */
  keepsGit?: boolean;
  /** Files to leave alone, since nothing else has them. */
  spares?: string[];
}

/** A worktree's files on disk, in a slot of the pool. */
export class Folder {
  readonly top: string;
  /** Turns the workspace's paths, and those of the pool's other folders, into this one's. */
  readonly repoint: (text: string) => string;
  /** Ignored folders that were too large to copy. */
  leftOut: string[] = [];
  /** Its index always holds the base, so that git finds what differs from that. */
  private readonly store: ObjectStore;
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
    const { source, tops, home, pool } = origin;
    // Some tools name things after the project's folder.
    this.top = path.join(slot.path, "files", path.basename(source.top) || "workspace");
    this.repoint = repointer(tops, this.top, pool.folder);
    this.store = new ObjectStore(path.join(slot.path, "store"));
    this.ignored = new IgnoredFiles({ store: this.store, top: this.top, home, repoint: this.repoint });
    this.git = new PrivateGit(this.top, source);
    this.known = { copies: slot.notes.copies, git: slot.notes.git };
  }

  /** Makes a free slot hold this state, whatever its last user left there. */
  static async fresh(
    slot: Slot,
    origin: Origin,
    contents: Contents,
    base: BaseTree,
    changes: WorktreeChange[],
    ignoredFrom: string,
  ) {
    const attempt = async () => {
      const folder = new Folder(slot, origin, contents);
      await folder.moveTo(base, changes, { ignoredFrom });
      return folder;
    };
    try {
      return await attempt().catch(() => slot.empty().then(attempt));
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

  /** Gives it the base's files, git state and these changes, touching only what differs. */
  async moveTo(base: BaseTree, changes: WorktreeChange[], how: Move) {
    const isWhole = this.store.exists() && fs.existsSync(this.top);
    if (!isWhole) this.known = {};
    this.slot.note({ copies: undefined, git: undefined, ...(how.ignoredFrom && { keeper: undefined }) });
    await this.checkOut(base, isWhole, how.spares ?? []);
    const work = [
      how.keepsGit ? Promise.resolve(this.known.git) : this.git.moveTo(base, this.known.git),
      how.ignoredFrom
        ? this.ignored.copyFrom(how.ignoredFrom, base, this.known.copies)
        : Promise.resolve(undefined),
    ] as const;
    // Nothing may be at work in the folder once a failure gives it back.
    await Promise.allSettled(work);
    const [git, copied] = await Promise.all(work);
    this.known = { git, copies: copied };
    this.leftOut = copied?.leftOut ?? this.leftOut;
    this.unstoredStamps = new Map(base.unstored.map(([file]) => [file, stampOf(path.join(this.top, file))]));
    await this.write(changes);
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
      const after = this.stateOf(file, before);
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

  private async checkOut(base: BaseTree, isWhole: boolean, spares: string[]): Promise<void> {
    const { store, top } = this;
    if (!isWhole) {
      remove(top);
      fs.mkdirSync(top, { recursive: true });
      await store.create();
    }
    const objects = base.store.fileOf("objects").replaceAll(path.sep, "/");
    place(store.fileOf("objects", "info", "alternates"), "file", Buffer.from(`${objects}\n`));
    const excludeFile = this.origin.source.repository?.excludeFile ?? "";
    fs.writeFileSync(
      store.fileOf("info", "exclude"),
      fs.existsSync(excludeFile) ? fs.readFileSync(excludeFile) : "",
    );
    remove(store.fileOf("index.lock"));
    const git = (args: string[], input?: Buffer) => store.git(args, { workTree: top, input });
    await git([
      "-c",
      "checkout.workers=0",
      "read-tree",
      "--reset",
      "-u",
      "--no-recurse-submodules",
      `${base.id}:files`,
    ]);
    const literal = (file: string) => this.origin.prefix.toTop(file).replace(/[*?[\\]/g, "\\$&");
    await git(["clean", "-ffdq", ...spares.map((file) => `--exclude=/${literal(file)}`)]);
    if (base.unstored.length > 0) {
      const input = Buffer.from(base.unstored.map(([file]) => `${file}\0`).join(""));
      await git(["update-index", "--skip-worktree", "-z", "--stdin"], input);
    }
    const targets = await base.store.read(base.links.map(([, version]) => parseVersion(version).id));
    for (const [at, [link]] of base.links.entries()) {
      const target = targets[at]!.toString();
      if (this.repoint(target) !== target)
        place(path.join(top, link), "link", Buffer.from(this.repoint(target)));
    }
  }

  /** Removals come first, since a file may take the place of a folder, or a folder that of a file. */
  private async write(changes: WorktreeChange[]): Promise<void> {
    const fileOf = (change: WorktreeChange) => path.join(this.top, this.origin.prefix.toTop(change.path));
    for (const change of changes) if (!change.after) remove(fileOf(change));
    for (const change of changes) {
      if (!change.after) continue;
      const { hash, kind } = change.after;
      const bytes = Buffer.from(await this.contents.get(hash));
      place(fileOf(change), kind, kind === "link" ? Buffer.from(this.repoint(bytes.toString())) : bytes);
    }
  }

  /** Stores the content if it is not `expected`. */
  private stateOf(file: string, expected: FileState): FileState | "too large" {
    const absolute = path.join(this.top, file);
    const isBehindLink = foldersAbove(file).some((folder) =>
      statsOf(path.join(this.top, folder))?.isSymbolicLink(),
    );
    const stats = isBehindLink ? undefined : statsOf(absolute);
    const kind = kindOfStats(stats);
    if (!stats || !kind) return null;
    if (stats.size > CAPS.fileBytes) return "too large";
    const read = () => fs.readFileSync(absolute);
    const bytes = kind === "link" ? Buffer.from(this.origin.pointBack(fs.readlinkSync(absolute))) : read();
    const hash = sha256(bytes);
    if (hash !== expected?.hash) this.contents.write(bytes);
    return { hash, kind };
  }
}
