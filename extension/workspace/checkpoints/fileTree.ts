import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PERMISSION_BITS, stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import { hashFile } from "../files/hash";
import { TEMPORARY_GLOB } from "../files/temporaries";
import { CAPS, CHECKPOINT_CAPS } from "../limits";
import { fromBinary, nulEnded, nulSeparated, type ObjectStore, POINTER_MODE, toBinary } from "./objectStore";
import { pointerTo, type Source } from "./source";

/** With more than this, files go straight into a pack. Loose, each would take a block of the disk. */
const PACK_FROM_FILES = 100;
const SMALL_FILE_BYTES = 2 ** 17;
const PACK_BYTES = 2 ** 25;
const FILES_PER_TURN = 128;
const READ_BY_OTHERS = 0o004;
const REMOVAL = `0 ${"0".repeat(40)}`;

export class TooMuchToStore extends Error {}

/** The files that are recorded by hash alone, with the stamp that each had. */
export type Unstored = Record<string, string>;

/** Keeps the store's index equal to the files on disk. Paths are binary strings, relative to the top. */
export class FileTree {
  /** For each file that `update` has looked at: its permission bits, if they keep others from reading it. */
  readonly privateModes = new Map<string, number | undefined>();

  constructor(
    private readonly store: ObjectStore,
    private readonly source: Source,
    /** A folder to leave out: our own store, if it is in the workspace. */
    private readonly home: string,
  ) {}

  /** Files that were added while they were not ignored, and now are. */
  async ignoredEntries(): Promise<string[]> {
    return nulSeparated(await this.git(["ls-files", "-z", "-c", "-i", ...this.excludes()]));
  }

  drop(files: string[]): Promise<void> {
    return this.setEntries(files.map((file) => `${REMOVAL}\t${file}`));
  }

  /** The files that are new or may have changed, and those that are gone. */
  async scan(): Promise<{ touched: string[]; gone: string[] }> {
    const [known, added] = await Promise.all([
      this.git(["diff-files", "-z", "--name-status", "--ignore-submodules=dirty"]),
      this.newFiles(""),
    ]);
    const [touched, gone] = [added, [] as string[]];
    const fields = nulSeparated(known);
    for (let at = 0; at < fields.length; at += 2) (fields[at] === "D" ? gone : touched).push(fields[at + 1]!);
    return { touched, gone };
  }

  isFile(file: string): boolean {
    const stats = this.statsOf(file);
    return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
  }

  /** Resolves to the files that are now recorded by hash alone. */
  async update(
    { touched, gone }: { touched: string[]; gone: string[] },
    unstored: Unstored,
  ): Promise<Unstored> {
    const entries = gone.map((file) => `${REMOVAL}\t${file}`);
    const stamps: [string, string][] = [];
    const toStore: string[] = [];
    const small: string[] = [];
    let bytes = 0;
    if (touched.length > CHECKPOINT_CAPS.files) throw new TooMuchToStore();
    for (const file of new Set(touched)) {
      const stats = this.statsOf(file);
      if (stats?.isFile())
        this.privateModes.set(file, stats.mode & READ_BY_OTHERS ? undefined : stats.mode & PERMISSION_BITS);
      const readable = stats?.isFile() && this.isReadable(file);
      if (stats?.isSymbolicLink() || (stats && readable && stats.size <= CAPS.fileBytes)) {
        if (Object.hasOwn(unstored, file)) entries.push(`${REMOVAL}\t${file}`);
        toStore.push(file);
        if (readable && stats.size <= SMALL_FILE_BYTES) small.push(file);
        bytes += stats.size;
      } else if (stats?.isFile()) {
        const stamp = stampOf(this.pathOf(file));
        stamps.push([file, stamp]);
        if (unstored[file] === stamp) continue;
        const hash = readable ? await hashFile(this.pathOf(file), stats.size) : sha256(stamp);
        entries.push(`${POINTER_MODE} ${pointerTo(hash)}\t${file}`);
      } else entries.push(`${REMOVAL}\t${file}`);
    }
    if (bytes > CHECKPOINT_CAPS.bytes) throw new TooMuchToStore();
    // To git, a folder in the place of a pointer is an unchanged submodule.
    const replaced = Object.keys(unstored).filter((file) => this.statsOf(file)?.isDirectory());
    await this.setEntries([...entries, ...replaced.map((file) => `${REMOVAL}\t${file}`)]);
    const isPacked = toStore.length > PACK_FROM_FILES;
    if (isPacked) await this.pack(small);
    const packing = isPacked ? ["-c", `core.bigFileThreshold=${SMALL_FILE_BYTES}`] : [];
    // In order, so that each entry goes at the index's end.
    toStore.sort();
    if (toStore.length > 0)
      await this.git(
        [...packing, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
        nulEnded(toStore),
      );
    return replaced.length > 0 ? this.update(await this.scan(), {}) : Object.fromEntries(stamps);
  }

  /**
   * Stores contents ahead of `update-index`, which then only hashes them. Its own way to pack makes several
   * system calls for each file, and more for one that it already has.
   */
  private async pack(files: string[]): Promise<void> {
    let [blobs, bytes] = [[] as Buffer[], 0];
    for (const [at, file] of files.entries()) {
      const content = this.contentOf(file);
      if (content) blobs.push(Buffer.from(`blob\ndata ${content.length}\n`), content);
      bytes += content?.length ?? 0;
      if (bytes > PACK_BYTES || at === files.length - 1) {
        await this.git(["fast-import", "--quiet", "--depth=0"], Buffer.concat(blobs));
        [blobs, bytes] = [[], 0];
      } else if (at % FILES_PER_TURN === FILES_PER_TURN - 1) await nextTurn();
    }
  }

  private contentOf(file: string): Buffer | undefined {
    try {
      return fs.readFileSync(this.pathOf(file));
    } catch {
      return undefined;
    }
  }

  /** Git stops at a submodule or a nested repository until the index has a file from it. */
  private async newFiles(folder: string): Promise<string[]> {
    const call = {
      workTree: path.join(this.source.top, fromBinary(folder)),
      index: folder ? "none" : "index",
    };
    const args = ["ls-files", "-z", "-o", ...(folder ? ["--exclude-standard"] : this.excludes())];
    const found = nulSeparated(await this.store.git(args, call)).map((file) => folder + file);
    const files = found.filter((file) => !file.endsWith("/"));
    const nested = found.filter((file) => file.endsWith("/")).map((each) => this.newFiles(each));
    return files.concat(...(await Promise.all(nested)));
  }

  private excludes(): string[] {
    const { top, repository } = this.source;
    const home = path.relative(top, this.home).replaceAll(path.sep, "/");
    return [
      "--exclude-standard",
      `--exclude=${TEMPORARY_GLOB}`,
      ...(home.startsWith("../") || path.isAbsolute(home)
        ? []
        : [`--exclude=/${home.replace(/[*?[\\]/g, "\\$&")}/`]),
      ...(repository && fs.existsSync(repository.excludeFile)
        ? [`--exclude-from=${repository.excludeFile}`]
        : []),
    ];
  }

  private async setEntries(entries: string[]): Promise<void> {
    if (entries.length > 0) await this.git(["update-index", "-z", "--index-info"], nulEnded(entries));
  }

  private git(args: string[], input?: Buffer): Promise<string> {
    return this.store.git(args, { workTree: this.source.top, input });
  }

  private pathOf(file: string): Buffer {
    return Buffer.from(`${toBinary(this.source.top)}/${file}`, "latin1");
  }

  private statsOf(file: string): fs.Stats | undefined {
    try {
      return fs.lstatSync(this.pathOf(file));
    } catch {
      return undefined;
    }
  }

  private isReadable(file: string): boolean {
    try {
      fs.accessSync(this.pathOf(file), fs.constants.R_OK);
      return true;
    } catch {
      return false;
    }
  }
}
