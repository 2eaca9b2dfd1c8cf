// A folder's copies of the workspace's ignored files, such as installed packages. Nothing is linked.
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { replaceFileSync, stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import { allSettledOrThrow } from "../../base/promises";
import { systemCode } from "../../base/systemErrors";
import { nulSeparated, type ObjectStore } from "../checkpoints/objectStore";
import { isTemporary } from "../files/temporaries";
import { WORKTREE_CAPS } from "../limits";
import { holdsSecret } from "../secrets/secretText";
import type { BaseTree } from "./baseTree";
import { copyFiles, PASSED_OVER } from "./copying";
import { foldersAbove, readJson, remove, statsOf } from "./disk";
import {
  CACHE,
  ignoredAmong,
  IN_PACKAGE,
  INCLUDE_FILE,
  includedAmong,
  isLinkToShared,
  needsLeave,
  PACKAGE_BYTECODE,
} from "./ignoreRules";
import type { Rehousing } from "./rehousing";
import { mayHoldPaths } from "./repoint";
import { digestOf, FOLDER_STAMP, scan, type Stamps } from "./scan";
import { isUntouchedSince, type Sighting, sightingOf } from "./sighting";

/** Keys and settings are small. A larger file is most likely a build, which tests need. */
const LONGEST_SECRET_BYTES = 2 ** 16;
const LONGEST_REPOINTED_BYTES = 2 ** 22;
const LOOKS_PER_TURN = 128;

/** What a folder's ignored files were copied from, and what they then were. */
export interface Copies {
  source: string;
  /** The rules that said what is ignored, and which secrets are copied. */
  rules: string;
  all: string;
  butCaches: string;
  bytes: number;
  /** The roots that it has, and those that were too large. */
  copied?: string[];
  leftOut: string[];
  /** When the originals and the copies were last found to have these digests. */
  sourceSeen: Sighting;
  ownSeen: Sighting;
}

export interface IgnoredSetup {
  /** Its index holds the folder's files that are not ignored. */
  store: ObjectStore;
  top: string;
  /** The store of all runs, which is never copied. */
  home: string;
  rehousing: Rehousing;
}

/** What could be found out about the originals before the folder had its next base. */
export interface Foresight {
  /** They hold for as long as the folder has the same paths and rules. */
  roots: string[];
  /** Roots that are as they were when last copied. */
  untouched: string[];
}

export class IgnoredFiles {
  constructor(private readonly setup: IgnoredSetup) {}

  async foresee(from: string, earlier: Copies): Promise<Foresight> {
    const copied = (earlier.source.startsWith(`${from} `) && earlier.copied) || [];
    const [isUntouched, roots] = await allSettledOrThrow([
      this.isUntouchedSince(earlier.sourceSeen, from, copied),
      this.rootsIn(from, []),
    ]);
    return { roots, untouched: isUntouched ? copied : [] };
  }

  /**
   * Makes them equal to those under `from`, touching only what differs. The base's unstored files are copied
   * too. `earlier` spares a look at the folder, if nothing has changed it since.
   */
  async copyFrom(
    from: string,
    base: BaseTree,
    earlier: Copies | undefined,
    foreseen: Partial<Foresight>,
  ): Promise<Copies> {
    const { unstored } = base;
    const included = stampOf(path.join(from, INCLUDE_FILE));
    const rules = `${this.ignoreRules(base)} ${included}`;
    // Other rules may hide a file that the folder's last user made.
    const known = earlier?.rules === rules ? earlier : undefined;
    const extra = unstored.map(([file]) => file);
    const roots = foreseen.roots?.concat(extra) ?? (await this.rootsIn(from, extra));
    const sourceSeen = sightingOf(from, roots, unstored);
    if (known?.sourceSeen.what === sourceSeen.what) {
      const untouched = new Set(foreseen.untouched);
      const unseen = copiedAmong(from, roots, known.leftOut).filter((root) => !untouched.has(root));
      if (await this.isUntouchedSince(known.sourceSeen, from, unseen)) return known;
    }
    const { stamps, links, bytes, leftOut } = await this.wanted(from, roots);
    const source = `${from} ${digestOf(stamps)} ${unstored.join()}`;
    const copied = copiedAmong(from, roots, leftOut);
    if (known?.source === source) return { ...known, copied, leftOut, sourceSeen };

    const listFile = this.setup.store.fileOf("copies.json");
    const listed = new Map(readJson<[string, string][]>(listFile));
    const present = await this.present(await this.rootsIn(this.setup.top, extra));
    const entryOf = (file: string, own?: string) =>
      `${stamps.get(file)} ${own} ${IN_PACKAGE.test(file) ? "" : included}`;
    const isCurrent = (file: string) =>
      stamps.has(file) && listed.get(file) === entryOf(file, present.get(file));
    for (const [file, stamp] of present) {
      if (stamp === FOLDER_STAMP ? stamps.get(file) === stamp : isCurrent(file)) continue;
      remove(path.join(this.setup.top, file));
      present.delete(file);
    }
    const missing = [...stamps.keys()].filter((file) => !present.has(file));
    const isFolder = (file: string) => stamps.get(file) === FOLDER_STAMP;
    for (const folder of new Set(missing.map((file) => (isFolder(file) ? file : path.posix.dirname(file)))))
      fs.mkdirSync(path.join(this.setup.top, folder), { recursive: true });
    await this.copyAll(
      from,
      missing.filter((file) => !isFolder(file)),
      links,
    );

    const ownRoots = await this.rootsIn(this.setup.top, extra);
    const [ownSeen, now] = [sightingOf(ownRoots), await this.present(ownRoots)];
    const list = [...now].map(([file, stamp]) => [file, entryOf(file, stamp)]);
    replaceFileSync(listFile, JSON.stringify(list));
    return { source, rules, bytes, copied, leftOut, sourceSeen, ownSeen, ...digestsOf(now) };
  }

  /** What the copies are now. */
  async look(known: Copies, unstored: string[]): Promise<Copies> {
    const { top } = this.setup;
    const roots = await this.rootsIn(top, unstored);
    const ownSeen = sightingOf(roots);
    if (known.ownSeen.what === ownSeen.what && (await this.isUntouchedSince(known.ownSeen, top, roots)))
      return known;
    return { ...known, ownSeen, ...digestsOf(await this.present(roots)) };
  }

  /** Git rewrites a `.gitignore` that differs from the base's, so its stamp shows that it did. */
  private ignoreRules({ ignoreFiles }: BaseTree): string {
    const { store, top } = this.setup;
    const stamps = ignoreFiles.map((file) => `${file} ${stampOf(path.join(top, file))}`);
    return sha256([...stamps, fs.readFileSync(store.fileOf("info", "exclude"), "utf8")].join("\0"));
  }

  private isUntouchedSince(then: Sighting, top: string, roots: string[]) {
    return isUntouchedSince(then, { top, roots, marker: this.setup.store.fileOf("marker") });
  }

  private async present(roots: string[]): Promise<Stamps> {
    const { top } = this.setup;
    const stamps: Stamps = new Map();
    for (const root of roots) for (const entry of (await scan(top, root))!.stamps) stamps.set(...entry);
    return stamps;
  }

  private async wanted(from: string, roots: string[]) {
    const { store, home } = this.setup;
    const ownStore = path.relative(from, home).replaceAll(path.sep, "/");
    const skips = (file: string) =>
      file === ownStore ||
      // It would lead git back to the repository that it belongs to.
      (file.endsWith("/.git") && statsOf(path.join(from, file))?.isDirectory() !== true) ||
      isTemporary(file) ||
      (CACHE.test(file) && !PACKAGE_BYTECODE.test(file));
    const found = {
      stamps: new Map() as Stamps,
      links: new Set<string>(),
      bytes: 0,
      leftOut: [] as string[],
    };
    for (const root of roots) {
      const rules = { skips, followsRoot: isLinkToShared(from, root) };
      const scanned =
        (await scan(from, root, { ...rules, most: WORKTREE_CAPS.copied })) ??
        ((await this.canClone(from, root)) ? await scan(from, root, rules) : undefined);
      if (!scanned) found.leftOut.push(root);
      for (const entry of scanned?.stamps ?? []) found.stamps.set(...entry);
      for (const link of scanned?.links ?? []) found.links.add(link);
      found.bytes += scanned?.bytes ?? 0;
    }
    const secrets = [...found.stamps.keys()].filter(needsLeave);
    const included = await includedAmong(store, from, secrets);
    for (const file of secrets)
      if (!included.has(file) && found.stamps.get(file) !== FOLDER_STAMP) found.stamps.delete(file);
    return found;
  }

  /** The outermost ignored paths under a folder, by this worktree's own rules. */
  private async rootsIn(folder: string, extra: string[]): Promise<string[]> {
    const { store, top } = this.setup;
    const listing = ["ls-files", "-z", "-o", "-i", "--directory", "--exclude-standard"];
    const candidates = nulSeparated((await store.bytes(listing, { workTree: folder })).toString());
    // A `.gitignore` that ignores itself, as in a Python environment, is in no checkpoint. It comes with the copy.
    const ownRules = candidates
      .filter((file) => path.posix.basename(file) === ".gitignore")
      .map((file) => file.slice(0, -".gitignore".length));
    const ignored = (await ignoredAmong(store, top, candidates)).concat(
      candidates.filter((file) => ownRules.some((folder) => file.startsWith(folder))),
    );
    const roots = new Set(ignored.map((root) => root.replace(/\/$/, "")).sort());
    return [...roots].filter((root) => !foldersAbove(root).some((above) => roots.has(above))).concat(extra);
  }

  /** Whether the file system would share the blocks of a copy, which then costs no room. */
  private async canClone(from: string, root: string): Promise<boolean> {
    const probe = this.setup.store.fileOf("clone-probe");
    try {
      const file = firstFileIn(path.join(from, root));
      if (file === undefined) return false;
      await fs.promises.copyFile(file, probe, fs.constants.COPYFILE_FICLONE_FORCE);
      return true;
    } catch {
      return false;
    } finally {
      remove(probe);
    }
  }

  private async copyAll(from: string, files: string[], links: Set<string>): Promise<void> {
    const plain: string[] = [];
    let looks = 0;
    for (const file of files) {
      const needsLook = links.has(file) || !IN_PACKAGE.test(file) || mayHoldPaths(file);
      if (needsLook && ++looks % LOOKS_PER_TURN === 0) await nextTurn();
      try {
        if (!needsLook || !(await this.dealWith(from, file))) plain.push(file);
      } catch (error) {
        if (!PASSED_OVER.test(systemCode(error) ?? "")) throw error;
      }
    }
    await copyFiles(from, this.setup.top, plain);
  }

  /** Repoints it, or leaves it out as a secret. False if it is to be copied as it is. */
  private async dealWith(from: string, file: string): Promise<boolean> {
    const { store, top, rehousing } = this.setup;
    const [source, target] = [path.join(from, file), path.join(top, file)];
    const stats = fs.lstatSync(source);
    if (stats.isSymbolicLink()) {
      const isFolder = process.platform === "win32" && fs.statSync(source).isDirectory();
      fs.symlinkSync(
        rehousing.targetOf(file, fs.readlinkSync(source), from),
        target,
        isFolder ? "junction" : "file",
      );
      return true;
    }
    const mayBeSecret = !IN_PACKAGE.test(file) && stats.size <= LONGEST_SECRET_BYTES;
    if (!mayBeSecret && !(mayHoldPaths(file) && stats.size <= LONGEST_REPOINTED_BYTES)) return false;
    const bytes = fs.readFileSync(source);
    if (mayBeSecret && holdsSecret(bytes.toString()) && !(await includedAmong(store, from, [file])).has(file))
      return true;
    const own = rehousing.intoFolder(file, "file", bytes);
    if (own !== bytes) fs.writeFileSync(target, own, { mode: stats.mode });
    return own !== bytes;
  }
}

/** The path itself, if it is a file. */
function firstFileIn(file: string): string | undefined {
  if (fs.statSync(file).isFile()) return file;
  for (const entry of fs.readdirSync(file, { withFileTypes: true })) {
    const found =
      entry.isFile() || entry.isDirectory() ? firstFileIn(path.join(file, entry.name)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** As `find` must be given them. */
function copiedAmong(from: string, roots: string[], leftOut: string[]): string[] {
  return roots
    .filter((root) => !leftOut.includes(root))
    .map((root) => (isLinkToShared(from, root) ? `${root}/` : root));
}

function digestsOf(stamps: Stamps) {
  const all = digestOf(stamps);
  const hasCaches = [...stamps.keys()].some((file) => CACHE.test(file));
  return { all, butCaches: hasCaches ? digestOf(stamps, (file) => !CACHE.test(file)) : all };
}
