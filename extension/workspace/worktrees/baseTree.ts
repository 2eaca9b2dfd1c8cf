import path from "node:path";
import { sha256 } from "../../base/hash";
import type { CheckpointId, FileState } from "../../protocol/checkpoints";
import { kindOf, parseVersion } from "../checkpoints/comparing";
import { nulSeparated, type ObjectStore } from "../checkpoints/objectStore";

const FEW_FILES = 8;
const REMEMBERED = { files: 128, bytesEach: 128 * 1024 };
/** By git's id. One tool call looks at a file several times, and each look would start git. */
const remembered = new Map<string, Buffer>();

async function readRemembering(store: ObjectStore, ids: string[]): Promise<Buffer[]> {
  const known = ids.map((id) => remembered.get(id));
  const read = await store.read(ids.filter((_, at) => !known[at]));
  return ids.map((id, at) => {
    const content = known[at] ?? Buffer.from(read.shift()!);
    remembered.delete(id);
    if (content.length <= REMEMBERED.bytesEach) remembered.set(id, content);
    if (remembered.size > REMEMBERED.files) remembered.delete(remembered.keys().next().value!);
    return content;
  });
}

export interface GitTrees {
  indexTree: string;
  refsTree: string;
}

/** The files of a checkpoint. Paths are relative to the top of what it covers. */
export class BaseTree {
  /** Links, and files that were recorded by hash alone, with their versions. */
  readonly links: [string, string][];
  readonly unstored: [string, string][];
  /** Its `.gitignore` files. */
  readonly ignoreFiles: string[];
  private index: Map<string, string> | undefined;

  private constructor(
    readonly store: ObjectStore,
    readonly id: CheckpointId,
    private readonly listing: string,
  ) {
    const withMode = (mode: string) =>
      entriesHolding(listing, mode).filter((entry) => entry.startsWith(mode));
    this.links = withMode("120000 blob ").map(parseEntry);
    this.unstored = withMode("160000 commit ").map(parseEntry);
    this.ignoreFiles = entriesHolding(listing, ".gitignore\0")
      .map((entry) => parseEntry(entry)[0])
      .filter((file) => path.posix.basename(file) === ".gitignore");
  }

  static async read(store: ObjectStore, id: CheckpointId): Promise<BaseTree> {
    return new BaseTree(store, id, (await store.bytes(["ls-tree", "-r", "-z", `${id}:files`])).toString());
  }

  /** The trees that hold the repository's index and refs. */
  async gitTrees(): Promise<GitTrees> {
    const parts = await this.store.git(["rev-parse", `${this.id}:index`, `${this.id}:refs`]);
    const [indexTree = "", refsTree = ""] = parts.split("\n");
    return { indexTree, refsTree };
  }

  versionOf(file: string): string | undefined {
    return (this.index ??= new Map(nulSeparated(this.listing).map(parseEntry))).get(file);
  }

  hasFolder(folder: string): boolean {
    return folder === "." || this.listing.includes(`\t${folder}/`);
  }

  async contentOf(file: string): Promise<Buffer> {
    return (await readRemembering(this.store, [parseVersion(this.versionOf(file)!).id]))[0]!;
  }

  /** Null for a file that is not there or not stored. `each` is given the contents, a few at a time. */
  async statesOf(files: string[], each: (content: Buffer) => string = sha256): Promise<FileState[]> {
    const versions = files.map((file) => this.versionOf(file));
    const stored = versions.flatMap((version) =>
      version && parseVersion(version).isStored ? parseVersion(version).id : [],
    );
    const hashes =
      stored.length > FEW_FILES
        ? await this.store.mapContents(stored, each)
        : (await readRemembering(this.store, stored)).map((content) => each(content));
    const byId = new Map(stored.map((id, at) => [id, hashes[at]!]));
    return versions.map((version) => {
      const hash = version && byId.get(parseVersion(version).id);
      return hash ? { hash, kind: kindOf(version) } : null;
    });
  }
}

/** A regular expression over the whole listing takes many times as long. */
function entriesHolding(listing: string, text: string): string[] {
  const entries: string[] = [];
  for (let at = listing.indexOf(text); at >= 0;) {
    const end = listing.indexOf("\0", at);
    entries.push(listing.slice(listing.lastIndexOf("\0", at) + 1, end));
    at = listing.indexOf(text, end);
  }
  return entries;
}

function parseEntry(entry: string): [string, string] {
  const tab = entry.indexOf("\t");
  return [entry.slice(tab + 1), `${entry.slice(0, 6)} ${entry.slice(tab - 40, tab)}`];
}

/** Converts between a workspace's paths and those of its repository, of which it may be a subfolder. */
export class Prefix {
  constructor(readonly folder: string) {}

  readonly toTop = (file: string) => path.posix.join(this.folder, file);
  readonly fromTop = (file: string) =>
    this.folder ? path.posix.relative(`/${this.folder}`, `/${file}`) : file;
}
