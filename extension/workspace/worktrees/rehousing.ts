// What a link or a file must hold in a folder, so that it leads there and not into the workspace. And the way back.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { parseVersion } from "../checkpoints/comparing";
import { fromBinary, toBinary } from "../checkpoints/objectStore";
import { CAPS } from "../limits";
import type { BaseTree } from "./baseTree";
import { type Kind, kindOfStats, ownStatsOf, place, statsOf } from "./disk";
import type { Origin } from "./origin";
import { mayHoldPaths, type Repoint, repointer, spellingsOf } from "./repoint";

/** Nothing runs these. */
const PROSE = /\.(md|markdown|rst|log)$/i;
const LEAVES = /^\.\.(\/|$)/;
const NOWHERE = "cut off from the workspace";

export class Rehousing {
  /** Turns the workspace's paths, and those of the pool's other folders, into this one's. */
  readonly repoint: Repoint;
  /** A file that holds none of these texts needs no change. */
  readonly signs: string[];
  private readonly binarySigns: string[];
  private readonly repointSource: Repoint;

  constructor(
    private readonly origin: Origin,
    private readonly top: string,
    private readonly onCutOff: (link: string) => void,
  ) {
    const { tops, pool, source } = origin;
    this.signs = spellingsOf([...tops, pool.folder]);
    this.binarySigns = this.signs.map(toBinary);
    this.repoint = repointer(tops, top, pool.folder);
    // In source code, a workspace's path as short as `/app` is more often a route.
    this.repointSource = repointer(tops, top, pool.folder, (before, found, after) => {
      if (!/^\/[^/]+$/.test(found) || /\bcd\s+\\?["']?$/.test(before)) return true;
      const name = /^\/([\p{L}\p{N}_.~-]+)/u.exec(after)?.[1];
      return name !== undefined && statsOf(path.join(source.top, name)) !== undefined;
    });
  }

  /** The same bytes if they need no change. `file` is relative to the top. */
  intoFolder(file: string, kind: Kind, bytes: Buffer): Buffer {
    if (kind !== "link")
      return this.inText(bytes, (text) =>
        PROSE.test(file) ? text : mayHoldPaths(file) ? this.repoint(text) : this.repointSource(text),
      );
    const target = this.targetOf(file, bytes.toString());
    return target === bytes.toString() ? bytes : Buffer.from(target);
  }

  /** So that no path of the pool is merged. */
  intoWorkspace(bytes: Buffer): Buffer {
    return this.inText(bytes, this.origin.pointBack);
  }

  /** Where a link must lead from the folder, if it holds `written` under `from`. */
  targetOf(file: string, written: string, from = this.origin.source.top): string {
    const relative = path.posix.join(path.posix.dirname(file), written.replaceAll(path.sep, "/"));
    if (!path.isAbsolute(written) && !LEAVES.test(relative)) return written;
    const named = path.resolve(from, path.dirname(file), written);
    const real = realPathOf(named);
    // It may come back through other links, as after `npm link`.
    for (const each of [named, real]) if (this.repoint(each) !== each) return this.repoint(each);
    if (!holds(real, this.origin.source.top)) return path.isAbsolute(written) ? written : named;
    // Any path below it could be the workspace's.
    this.onCutOff(file);
    return path.join(path.dirname(this.top), NOWHERE);
  }

  isCutOff(link: string): boolean {
    const file = path.join(this.top, link);
    return statsOf(file)?.isSymbolicLink() === true && path.basename(fs.readlinkSync(file)) === NOWHERE;
  }

  /** For the time of the work, these files name the workspace as the journal's versions do. */
  async withWorkspacePaths<Result>(files: string[], work: () => Promise<Result>): Promise<Result> {
    this.rewrite(files, (_, bytes) => this.intoWorkspace(bytes));
    return work().finally(() => this.repointFiles(files));
  }

  async repointLinks({ store, links }: BaseTree): Promise<void> {
    const targets = await store.read(links.map(([, version]) => parseVersion(version).id));
    for (const [at, [link]] of links.entries()) {
      const target = this.intoFolder(link, "link", targets[at]!);
      if (target !== targets[at]) place(path.join(this.top, link), "link", target);
    }
  }

  repointFiles(files: string[]): void {
    this.rewrite(files, (file, bytes) => this.intoFolder(file, "file", bytes));
  }

  private rewrite(files: string[], change: (file: string, bytes: Buffer) => Buffer): void {
    for (const file of files) {
      const [absolute, stats] = [path.join(this.top, file), ownStatsOf(this.top, file)];
      if (!stats?.isFile() || stats.size > CAPS.fileBytes) continue;
      const bytes = fs.readFileSync(absolute);
      const changed = change(file, bytes);
      if (changed !== bytes) place(absolute, kindOfStats(stats)!, changed);
    }
  }

  private inText(bytes: Buffer, repoint: Repoint): Buffer {
    if (!this.signs.some((sign) => bytes.includes(sign)) || bytes.includes(0)) return bytes;
    // By lines, so that a comment in another encoding neither is spoilt nor hides a path.
    const lines = bytes.toString("latin1").split("\n");
    const repointed = lines.map((line) => {
      if (!this.binarySigns.some((sign) => line.includes(sign))) return line;
      return isUtf8(Buffer.from(line, "latin1")) ? toBinary(repoint(fromBinary(line))) : repoint(line);
    });
    return repointed.every((line, at) => line === lines[at])
      ? bytes
      : Buffer.from(repointed.join("\n"), "latin1");
  }
}

export const holds = (folder: string, file: string) =>
  path.join(file, path.sep).startsWith(path.join(folder, path.sep));

/** Of a file that need not exist. */
function realPathOf(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const folder = path.dirname(file);
    return folder === file ? file : path.join(realPathOf(folder), path.basename(file));
  }
}
