// A folder's files that are not ignored. The store's index always holds the base, so git finds what differs from that.
import fs from "node:fs";
import path from "node:path";
import { allSettledOrThrow } from "../../base/promises";
import {
  fromBinary,
  nulEnded,
  nulSeparated,
  type ObjectStore,
  POINTER_MODE,
} from "../checkpoints/objectStore";
import type { BaseTree } from "./baseTree";
import { place, remove } from "./disk";
import type { Origin } from "./origin";

/** Git matches each of its entries against each name. Past this many, a whole checkout is quicker. */
const FEW_FILES = 100;

interface Entry {
  modes: string;
  status: string;
  /** A binary string. */
  file: string;
}

/** How a folder differs from the base that it last had. It can be found before the next base is known. */
export interface Survey {
  changed: Entry[];
  hasStrays: boolean;
  hasSameExcludes: boolean;
}

export interface CheckedOut {
  /** The files that were written or removed. Undefined if that may be any of them. */
  touched: string[] | undefined;
  /** It has the same paths as before, and the same rules for what is ignored. */
  hasSameLayout: boolean;
}

export class Checkout {
  constructor(
    private readonly store: ObjectStore,
    private readonly top: string,
    private readonly origin: Origin,
  ) {}

  exists(): boolean {
    return this.store.exists() && fs.existsSync(this.top);
  }

  async create(): Promise<void> {
    remove(this.top);
    fs.mkdirSync(this.top, { recursive: true });
    await this.store.create();
  }

  /** Undefined if git cannot tell. */
  async survey(): Promise<Survey | undefined> {
    try {
      const hasSameExcludes = fs.readFileSync(this.store.fileOf("info", "exclude")).equals(this.excludes());
      const [changed, strays] = await allSettledOrThrow([
        // On one thread, which takes less in all, since the looks at the workspace need the other cores.
        this.entries(["diff-files"], ["-c", "core.preloadIndex=false"]),
        this.git(["ls-files", "-z", "-o", "--directory", "--exclude-standard"]),
      ]);
      return { changed, hasStrays: strays !== "", hasSameExcludes };
    } catch {
      return undefined;
    }
  }

  /** Gives it the base's files and no others, but for ignored ones and the `spares`. */
  async moveTo(base: BaseTree, survey: Survey | undefined, spares: string[]): Promise<CheckedOut> {
    const { store } = this;
    const objects = base.store.fileOf("objects").replaceAll(path.sep, "/");
    place(store.fileOf("objects", "info", "alternates"), "file", Buffer.from(`${objects}\n`));
    if (!survey?.hasSameExcludes) fs.writeFileSync(store.fileOf("info", "exclude"), this.excludes());
    remove(store.fileOf("index.lock"));
    const tree = `${base.id}:files`;
    // It fails if the checkpoint that the folder last had has been freed.
    const moved = survey && (await this.entries(["diff-index", "--cached", tree]).catch(() => undefined));
    const stale = moved && [...survey.changed, ...moved];
    const files = [...new Set(stale?.map(({ file }) => file))];
    const statuses = new Set(moved?.map(({ status }) => status));
    // A file that comes may need the place, or the name in another case, of one that goes.
    const isSimple =
      stale && survey.hasSameExcludes && stale.every(isPlain) && !(statuses.has("A") && statuses.has("D"));
    const isQuick = isSimple === true && files.length <= FEW_FILES;
    if (isQuick) {
      if (survey.hasStrays) await this.clean(spares);
      await this.restore(tree, files);
    } else {
      await this.git([
        "-c",
        "checkout.workers=0",
        "read-tree",
        "--reset",
        "-u",
        "--no-recurse-submodules",
        tree,
      ]);
      await this.clean(spares);
    }
    if (base.unstored.length > 0) {
      const input = Buffer.from(base.unstored.map(([file]) => `${file}\0`).join(""));
      await this.git(["update-index", "--skip-worktree", "-z", "--stdin"], input);
    }
    return {
      touched: stale && files.map(fromBinary),
      hasSameLayout: isQuick && !statuses.has("A") && !statuses.has("D"),
    };
  }

  /** The files of the base that hold any of these texts. */
  async filesHolding(texts: string[]): Promise<string[]> {
    const patterns = texts.flatMap((text) => ["-e", text]);
    const args = ["grep", "-z", "-l", "-a", "-F", "--no-color", "--no-recurse-submodules", ...patterns];
    const found = await this.git(args).catch((error: Error) => {
      if (/exited with code 1\b/.test(error.message)) return "";
      throw error;
    });
    return nulSeparated(found).map(fromBinary);
  }

  private async restore(tree: string, files: string[]): Promise<void> {
    // Git reads every file that is as new as its index, each time, until that is written again.
    if (files.length === 0) return void (await this.git(["update-index", "--force-write-index"]));
    const names = ["--pathspec-from-file=-", "--pathspec-file-nul"];
    const where = [`--source=${tree}`, "--staged", "--worktree", "--no-recurse-submodules"];
    await this.git(["--literal-pathspecs", "restore", "--quiet", ...where, ...names], nulEnded(files));
  }

  private clean(spares: string[]): Promise<string> {
    const literal = (file: string) => this.origin.prefix.toTop(file).replace(/[*?[\\]/g, "\\$&");
    return this.git(["clean", "-ffdq", ...spares.map((file) => `--exclude=/${literal(file)}`)]);
  }

  private async entries([command, ...args]: string[], settings: string[] = []): Promise<Entry[]> {
    const fields = nulSeparated(
      await this.git([...settings, command!, "-z", "--raw", "--ignore-submodules=dirty", ...args]),
    );
    const entries: Entry[] = [];
    for (let at = 0; at < fields.length; at += 2)
      entries.push({ modes: fields[at]!.slice(1, 14), status: fields[at]!.at(-1)!, file: fields[at + 1]! });
    return entries;
  }

  private excludes(): Buffer {
    const file = this.origin.source.repository?.excludeFile ?? "";
    return fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  }

  private git(args: string[], input?: Buffer): Promise<string> {
    return this.store.git(args, { workTree: this.top, input });
  }
}

const isPlain = ({ modes, file }: Entry) =>
  !modes.includes(POINTER_MODE) && path.posix.basename(file) !== ".gitignore";
