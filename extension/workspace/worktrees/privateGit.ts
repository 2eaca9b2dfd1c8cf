// A folder's own repository. It borrows the objects of the user's, and shares nothing that git writes to.
import fs from "node:fs";
import path from "node:path";
import { stampOf } from "../../base/files";
import { sha256 } from "../../base/hash";
import { nulEnded, nulSeparated } from "../checkpoints/objectStore";
import { ask, type Source } from "../checkpoints/source";
import { gitBytes } from "../git/process";
import type { BaseTree, GitTrees } from "./baseTree";
import { place, remove } from "./disk";
import { digestOf, scan } from "./scan";

/** The checkpoint's parts that it was made from, and what it then held. */
export interface GitCopy extends GitTrees {
  files: string;
  index: { stamp: string; entries: string };
}

/** These come after the user's own settings, and so override them. */
const OVERRIDES = `[core]
	bare = false
	fsmonitor = false
	splitIndex = false
	sparseCheckout = false
[gc]
	auto = 0
[maintenance]
	auto = false
`;
const SHARED_FILES = ["info/exclude", "info/attributes", "shallow", "hooks"];

export class PrivateGit {
  private readonly folder: string;

  constructor(
    private readonly top: string,
    private readonly source: Source,
  ) {
    this.folder = path.join(top, ".git");
  }

  /** Gives it the checkpoint's HEAD, refs and index. `known` is what it holds, if that is known. */
  async moveTo(
    base: BaseTree,
    { indexTree, refsTree }: GitTrees,
    known: GitCopy | undefined,
  ): Promise<GitCopy | undefined> {
    if (!this.source.repository) return void remove(this.folder);
    if (known?.indexTree === indexTree && known.refsTree === refsTree) return known;
    if (!known) await this.create();
    await this.writeRefs(await this.pointersIn(base, refsTree));
    if (known?.indexTree !== indexTree) await this.writeIndex(await this.pointersIn(base, indexTree));
    const index = { stamp: stampOf(this.fileOf("index")), entries: await this.indexEntries() };
    return { indexTree, refsTree, files: await this.filesDigest(), index };
  }

  async isUnchanged(known: GitCopy | undefined): Promise<boolean> {
    if (!known) return !fs.existsSync(this.folder);
    if (known.files !== (await this.filesDigest())) return false;
    // `git status` rewrites the index with the same entries.
    return (
      known.index.stamp === stampOf(this.fileOf("index")) ||
      known.index.entries === (await this.indexEntries())
    );
  }

  private async create(): Promise<void> {
    const names = ["objects", "config", ...SHARED_FILES].flatMap((name) => ["--git-path", name]);
    const answer = await gitBytes({
      args: ["rev-parse", "--show-object-format", ...names],
      cwd: this.source.top,
    });
    const [format, ...places] = answer.toString().trim().split("\n");
    const [objects = "", config = "", ...shared] = places.map((each) => path.resolve(this.source.top, each));
    const version = format === "sha1" ? "0" : `1\n[extensions]\n\tobjectFormat = ${format}`;
    const included = JSON.stringify(config.replaceAll(path.sep, "/"));
    remove(this.folder);
    this.write("objects/info/alternates", `${objects.replaceAll(path.sep, "/")}\n`);
    this.write(
      "config",
      `[include]\n\tpath = ${included}\n[core]\n\trepositoryFormatVersion = ${version}\n${OVERRIDES}`,
    );
    for (const [at, name] of SHARED_FILES.entries()) {
      // `core.hooksPath` may name a folder anywhere, and the copied setting still does.
      if (
        !fs.existsSync(shared[at]!) ||
        (name === "hooks" && shared[at] !== path.join(path.dirname(config), name))
      )
        continue;
      const filter = (file: string) => !file.endsWith(".sample") && fs.existsSync(file);
      fs.cpSync(shared[at]!, this.fileOf(name), { recursive: true, dereference: true, filter });
    }
  }

  /** Without the stash, or a `git stash pop` would bring the user's stashed work into a merge. */
  private async writeRefs(pointers: [string, string][]): Promise<void> {
    const [[head = "", commit] = []] = pointers.filter(([name]) => name.startsWith("HEAD/"));
    const refs = pointers.filter(([name]) => name.startsWith("refs/") && name !== "refs/stash");
    remove(this.fileOf("refs"));
    await fs.promises.mkdir(this.fileOf("refs"));
    this.write("packed-refs", refs.map(([name, id]) => `${id} ${name}\n`).join(""));
    const unborn = async () => `ref: ${(await ask(this.source, ["symbolic-ref", "HEAD"])).trim()}`;
    const named = head === "HEAD/detached" ? commit : `ref: ${head.slice("HEAD/".length)}`;
    this.write("HEAD", `${head === "HEAD/unborn" ? await unborn() : named}\n`);
  }

  private async writeIndex(pointers: [string, string][]): Promise<void> {
    for (const name of ["index", "index.lock"]) remove(this.fileOf(name));
    const entries = pointers.map(([name, id]) => `${name.slice(2, 8)} ${id} ${name[0]}\t${name.slice(9)}`);
    await this.git(["update-index", "-z", "--index-info"], nulEnded(entries));
    // Or each `git status` would read every file. It fails if a file is modified, which is no fault.
    await this.git(["update-index", "-q", "--unmerged", "--refresh"]).catch(() => {});
  }

  /** A checkpoint cuts a longer id to fit, and git knows the rest. */
  private async pointersIn({ store }: BaseTree, tree: string): Promise<[string, string][]> {
    const entries = nulSeparated(await store.git(["ls-tree", "-r", "-z", tree]));
    const idOf = (entry: string) => entry.slice(entry.indexOf("\t") - 40, entry.indexOf("\t"));
    let ids = entries.map(idOf);
    if (fs.readFileSync(this.fileOf("config"), "utf8").includes("objectFormat")) {
      const input = Buffer.from(ids.map((id) => `${id}\n`).join(""));
      ids = (await ask(this.source, ["cat-file", "--batch-check=%(objectname)"], input)).split("\n");
    }
    return entries.map((entry, at) => [entry.slice(entry.indexOf("\t") + 1), ids[at]!]);
  }

  private async indexEntries(): Promise<string> {
    return sha256(await this.git(["ls-files", "-z", "-v", "--stage"]).catch(() => "unreadable"));
  }

  private async filesDigest(): Promise<string> {
    const skips = (file: string) => file === ".git/index" || file === ".git/lfs";
    return digestOf((await scan(this.top, ".git", { skips }))!.stamps);
  }

  private git(args: string[], input?: Buffer): Promise<Buffer> {
    const unset = { GIT_COMMON_DIR: undefined, GIT_INDEX_FILE: undefined, GIT_OBJECT_DIRECTORY: undefined };
    const env = { ...unset, GIT_DIR: this.folder, GIT_WORK_TREE: this.top };
    return gitBytes({
      args: ["-c", `core.hooksPath=${this.fileOf("no-hooks")}`, ...args],
      cwd: this.top,
      env,
      input,
    });
  }

  private write(name: string, text: string): void {
    // Refs are "binary" strings, and the rest ordinary ones.
    place(
      this.fileOf(name),
      "file",
      Buffer.from(text, /^(packed-refs|HEAD)$/.test(name) ? "latin1" : "utf8"),
    );
  }

  private fileOf(name: string): string {
    return path.join(this.folder, name);
  }
}
