import type { RunChange } from "../protocol/runState";
import type { BlobStore, Observation, WorkspaceState, WorldCall } from "../protocol/world";
import { sha256 } from "../world/hash";
import type { World } from "../world/world";
import type { Legacy, Moment } from "./legacy";
import { requiredTexts } from "./requiredText";
import { type PendingWrite, TakenBack } from "./takenBack";

type Query = Extract<Observation, { kind: "query" }>;
type Cache = Map<string, Promise<unknown>>;

const NEVER = new AbortController().signal;
const CLEAN = "as in the index";

/**
 * The workspace as it would be at this point of an amended run: today's disk, less the earlier runs'
 * writes that this run has yet to reach. Each check gives the reason for a mismatch, or undefined.
 */
export class View {
  private readonly takenBack = new TakenBack((path) => this.diskHash(path));
  private readonly ofDisk: Cache = new Map();
  /** What no edit can change. */
  private readonly lasting: Cache = new Map();
  private readonly overwritten: string[] = [];

  private constructor(
    private readonly world: World,
    private readonly blobs: BlobStore,
    private readonly ignored: Set<string>,
  ) {}

  /** Takes back the `leftOver` changes and the commands' outputs that are still in place. */
  static async open(world: World, blobs: BlobStore, changes: RunChange[], legacy: Legacy): Promise<View> {
    const view = new View(world, blobs, new Set(legacy.scriptPaths.map((path) => world.locate(path).path)));
    const outputs = [];
    // A snapshot lists neither a missing file nor a clean one, so a "created" file may be a tracked one.
    for (const output of legacy.outputs)
      if ((await view.cleanHash(output.path).catch(() => undefined)) === null) outputs.push(output);
    await view.takenBack.load(changes, { outputs, runIds: legacy.runIds });
    return view;
  }

  /** Call when the disk may have changed. */
  refresh(): void {
    this.ofDisk.clear();
  }

  /** Checks what was seen at this moment and, if it holds, puts the moment's write into the view. */
  async pass({ saw = [], changeId, run }: Moment): Promise<string | undefined> {
    for (const observation of saw) {
      const mismatch = await this.check(observation, run).catch(() => "what it saw can no longer be read");
      if (mismatch) return mismatch;
    }
    return changeId === undefined ? undefined : this.takenBack.redo(changeId);
  }

  /** A step has worked on these writes as they lie on disk, so the view must have them too. */
  accept(changeIds: string[]): void {
    for (const changeId of changeIds) this.takenBack.reach(changeId);
  }

  /** A live step's write enters the view even if the disk already holds its result. */
  noteLiveWrite(path: string): void {
    for (const changeId of this.takenBack.reachAll(path)) this.overwritten.push(changeId);
  }

  /** The writes that live ones have covered since the last call. */
  takeOverwritten(): string[] {
    return this.overwritten.splice(0);
  }

  /** The real disk counts too: a step that ran again would see that. */
  private async check(observation: Observation, run: number): Promise<string | undefined> {
    switch (observation.kind) {
      case "file": {
        const { path, hash } = observation;
        if (hash === (await this.diskHash(path))) return undefined;
        const next = await this.takenBack.nextAt(path, run);
        return next?.before === hash && !next.byCommand ? undefined : `${path} changed`;
      }
      case "query":
        return (await this.answersAlike(observation, run))
          ? undefined
          : `the result of ${describeQuery(observation)} changed`;
      case "workspace":
        return (
          (await this.difference(observation.state, [])) &&
          this.difference(observation.state, await this.overlay(run))
        );
    }
  }

  private async answersAlike({ call, hash, git }: Query, run: number): Promise<boolean> {
    const answersTo = async (overlay: PendingWrite[]) => {
      const key = sha256(JSON.stringify([call, overlay.map((write) => write.changeId)]));
      const saw = await cached(this.ofDisk, key, async () => {
        const contents = new Map<string, Uint8Array | null>();
        for (const { path, before } of overlay)
          contents.set(path, before === null ? null : await this.blob(before));
        return (await this.world.perform(call, NEVER, contents)).saw[0];
      });
      return saw?.kind === "query" && saw.hash === hash;
    };
    // A file that came while a command ran may be a person's, so reads and searches do not see past it.
    const overlay = (await this.overlay(run)).filter((write) => !write.byCommand);
    const isGit = call.op.startsWith("git-");
    const bearing = isGit ? [] : await this.bearingOn(call, overlay);
    if (bearing.length > 0 && (await answersTo(bearing).catch(() => false))) return true;
    if (await answersTo([]).catch(() => false)) return true;
    if (!isGit || overlay.length === 0) return false;
    // Git answers only for the real disk, so compare what its answer depends on.
    return (
      git !== undefined &&
      git.refs === (await this.world.refsOf(call)) &&
      !(await this.difference(git.state, overlay))
    );
  }

  /** A search copies each file of its overlay, so this leaves out those that cannot alter its answer. */
  private async bearingOn({ op, args: [pattern] }: WorldCall, overlay: PendingWrite[]) {
    if (op === "glob") return overlay.filter((write) => write.before === null);
    const texts = typeof pattern === "string" ? requiredTexts(pattern) : [""];
    if (texts.includes("")) return overlay;
    const holdsIt = async (hash: string | null) => {
      const content = hash === null ? undefined : await this.blob(hash);
      return texts.some((text) => content?.includes(text));
    };
    const bearing = [];
    for (const write of overlay)
      if ((await holdsIt(write.before)) || (await holdsIt(await this.diskHash(write.path))))
        bearing.push(write);
    return bearing;
  }

  private async difference(seen: WorkspaceState, overlay: PendingWrite[]): Promise<string | undefined> {
    const now = await this.snapshot();
    if (!seen.base || !now.base)
      return "the state of the workspace is not known, as it is outside git or a tool was cut off";
    if (seen.base !== now.base) return "the commit or the index changed";
    const [before, after] = [new Map(Object.entries(seen.changed)), new Map(Object.entries(now.changed))];
    for (const { path, before: hash } of overlay) {
      // Asking git costs a process, and a file that was seen as changed needs only its hash.
      const clean = before.has(path) ? CLEAN : await this.cleanHash(path);
      if (clean === undefined || clean === hash) after.delete(path);
      else after.set(path, hash);
    }
    const stateIn = (files: typeof before, path: string) => (files.has(path) ? files.get(path) : CLEAN);
    const changed = [...before.keys(), ...after.keys()].find(
      (path) => !this.ignored.has(path) && stateIn(before, path) !== stateIn(after, path),
    );
    return changed && `${changed} changed`;
  }

  /** For each file in which the view differs from the disk, the write whose `before` the view holds. */
  private async overlay(run: number): Promise<PendingWrite[]> {
    const overlay = [];
    for (const path of this.takenBack.paths()) {
      const next = await this.takenBack.nextAt(path, run);
      if (next && (await this.isInside(path))) overlay.push(next);
    }
    return overlay;
  }

  private diskHash(path: string): Promise<string | null> {
    return cached(this.ofDisk, `file ${path}`, () => this.world.hashOf(path).catch(() => "unreadable"));
  }

  private snapshot(): Promise<WorkspaceState> {
    return cached(this.ofDisk, "workspace", () => this.world.snapshot());
  }

  private async cleanHash(path: string): Promise<string | null | undefined> {
    const { base } = await this.snapshot();
    return cached(this.lasting, `clean ${base} ${path}`, () => this.world.cleanHashOf(path));
  }

  private blob(hash: string): Promise<Buffer> {
    return cached(this.lasting, `blob ${hash}`, async () => Buffer.from(await this.blobs.get(hash)));
  }

  private isInside(path: string): Promise<boolean> {
    return cached(this.lasting, `inside ${path}`, () => Promise.resolve(this.world.locate(path).inside));
  }
}

function cached<Value>(cache: Cache, key: string, compute: () => Promise<Value>): Promise<Value> {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Promise<Value>;
}

function describeQuery({ call: { op, args } }: Query): string {
  return [op, ...args.filter((arg) => arg !== null).map((arg) => JSON.stringify(arg))].join(" ");
}
