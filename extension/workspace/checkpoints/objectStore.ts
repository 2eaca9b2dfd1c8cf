import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY_FOLDER } from "../../base/files";
import { gitBytes } from "../git/process";

/** A tree entry that git does not follow, so it can hold the id of something that is not stored. */
export const POINTER_MODE = "160000";

const SETTINGS = [
  ...["core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false", "core.ignoreStat=false"],
  ...[
    "core.trustctime=true",
    "core.checkStat=default",
    "core.compression=1",
    "index.skipHash=true",
    "index.version=4",
  ],
  ...["core.fsync=objects", "core.fsyncMethod=batch", "core.longpaths=true", "core.autocrlf=false"],
].flatMap((setting) => ["-c", setting]);

/** Outranks the workspace's own attributes, so bytes are stored as they are and no filter runs. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding\n";

export interface StoreCall {
  input?: Buffer;
  /** The name of an index file in the store. */
  index?: string;
  workTree?: string;
}

/**
 * A git repository of our own, which shares nothing with the user's. Paths and output are "binary"
 * strings, a character for each byte, since a file's name need not be UTF-8.
 */
export class ObjectStore {
  constructor(readonly folder: string) {}

  fileOf(...name: string[]): string {
    return path.join(this.folder, ...name);
  }

  exists(): boolean {
    return fs.existsSync(this.fileOf("info", "attributes"));
  }

  async create(): Promise<void> {
    fs.rmSync(this.folder, { recursive: true, force: true });
    fs.mkdirSync(this.fileOf("info"), OWNER_ONLY_FOLDER);
    await this.git(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"], {});
    // Last, since it is the sign that the store is whole.
    fs.writeFileSync(this.fileOf("info", "attributes.new"), ATTRIBUTES);
    fs.renameSync(this.fileOf("info", "attributes.new"), this.fileOf("info", "attributes"));
  }

  /** What a git that failed or was killed had begun to write. On a full disk it holds the last of the room. */
  removeLeftovers(): void {
    fs.rmSync(this.fileOf("index.lock"), { force: true });
    for (const folder of [this.folder, this.fileOf("objects"), this.fileOf("objects", "pack")]) {
      for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
        if (/^(tmp_|fast_import_crash)|\.keep$/.test(name))
          fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    }
  }

  async git(args: string[], call: StoreCall = {}): Promise<string> {
    return (await this.bytes(args, call)).toString("latin1");
  }

  bytes(args: string[], { input, index = "index", workTree }: StoreCall = {}): Promise<Buffer> {
    const env = {
      GIT_DIR: this.folder,
      GIT_WORK_TREE: workTree,
      GIT_INDEX_FILE: this.fileOf(index),
      GIT_DEFAULT_REF_FORMAT: "files",
      // A git hook that starts us passes on those of the user's repository.
      GIT_COMMON_DIR: undefined,
      GIT_OBJECT_DIRECTORY: undefined,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: undefined,
    };
    const noHooks = ["-c", `core.hooksPath=${this.fileOf("no-hooks")}`];
    return gitBytes({ args: [...SETTINGS, ...noHooks, ...args], cwd: workTree ?? this.folder, env, input });
  }

  /** Stores a tree of pointers, given as path and id. */
  async treeOfPointers(pointers: [string, string][]): Promise<string> {
    const index = "scratch-index";
    for (const name of [index, `${index}.lock`]) fs.rmSync(this.fileOf(name), { force: true });
    const input = nulEnded(pointers.map(([name, id]) => `${POINTER_MODE} ${id}\t${name}`));
    await this.git(["update-index", "-z", "--index-info"], { index, input });
    const tree = await this.git(["write-tree"], { index });
    fs.rmSync(this.fileOf(index), { force: true });
    return tree.trim();
  }

  /** The contents of blobs, in order. */
  async read(ids: string[]): Promise<Buffer[]> {
    if (ids.length === 0) return [];
    const output = await this.bytes(["cat-file", "--batch"], { input: Buffer.from(ids.join("\n") + "\n") });
    let at = 0;
    return ids.map((id) => {
      const start = output.indexOf("\n", at) + 1;
      const size = Number(output.toString("latin1", at, start).split(" ")[2]);
      if (Number.isNaN(size)) throw new Error(`the checkpoint store has lost the content ${id}.`);
      at = start + size + 1;
      return output.subarray(start, start + size);
    });
  }

  /** Maps each blob's content, holding only a few megabytes of them at a time. */
  async mapContents<Result>(ids: string[], map: (content: Buffer) => Result): Promise<Result[]> {
    if (ids.length === 0) return [];
    const input = Buffer.from(ids.join("\n") + "\n");
    const sizes = (await this.git(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n");
    const results: Result[] = [];
    while (results.length < ids.length) {
      let end = results.length;
      for (let bytes = 0; end < ids.length && bytes < 2 ** 24; end++) bytes += Number(sizes[end]);
      for (const content of await this.read(ids.slice(results.length, end))) results.push(map(content));
    }
    return results;
  }
}

export function nulEnded(records: string[]): Buffer {
  return Buffer.from(records.map((record) => `${record}\0`).join(""), "latin1");
}

export function nulSeparated(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

export const toBinary = (text: string) => Buffer.from(text).toString("latin1");
export const fromBinary = (binary: string) => Buffer.from(binary, "latin1").toString();
