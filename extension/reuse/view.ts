import type { RunChange } from "../protocol/runState";
import type { BlobStore, Observation, WorkspaceState } from "../protocol/world";
import type { World } from "../world/world";
import { groupBy, type Moment } from "./legacy";

type Query = Extract<Observation, { kind: "query" }>;

const NEVER = new AbortController().signal;
const CLEAN = "as in the index";

/**
 * The workspace as it would be at this point of an amended run: today's disk, less the earlier runs'
 * writes that this run has yet to reach. Each check gives the reason for a mismatch, or undefined.
 */
export class View {
  /** For each file, the writes taken back, oldest first. The last one's result is what the disk holds. */
  private readonly takenBack = new Map<string, RunChange[]>();
  private readonly pathOf: Map<string, string>;
  private readonly ignored: Set<string>;
  private readonly cache = new Map<string, Promise<unknown>>();

  private constructor(
    private readonly world: World,
    private readonly blobs: BlobStore,
    changes: RunChange[],
    scriptPaths: string[],
  ) {
    this.pathOf = new Map(changes.map(({ changeId, path }) => [changeId, path]));
    this.ignored = new Set(scriptPaths.map((path) => world.locate(path).path));
  }

  /** Takes back the `leftOver` changes that are still in place. */
  static async open(
    world: World,
    blobs: BlobStore,
    changes: RunChange[],
    scriptPaths: string[],
  ): Promise<View> {
    const view = new View(world, blobs, changes, scriptPaths);
    for (const [path, history] of groupBy(changes, (change) => change.path)) {
      let content = await view.diskHash(path);
      const inPlace: RunChange[] = [];
      for (const change of history.toReversed()) {
        if (!change.leftOver || change.after !== content) break;
        inPlace.unshift(change);
        content = change.before;
      }
      if (inPlace.length > 0) view.takenBack.set(path, inPlace);
    }
    return view;
  }

  /** Call when the disk may have changed. */
  refresh(): void {
    this.cache.clear();
  }

  /** Checks what was seen at this moment and, if it holds, puts the moment's write into the view. */
  async pass({ saw = [], changeId }: Moment): Promise<string | undefined> {
    for (const observation of saw) {
      const mismatch = await this.check(observation).catch(() => "what it saw can no longer be read");
      if (mismatch) return mismatch;
    }
    if (changeId === undefined) return undefined;
    const path = this.pathOf.get(changeId);
    if (path === undefined) return "its edits were undone";
    const pending = await this.pendingAt(path);
    if (pending?.[0]?.changeId !== changeId) return `its edit to ${path} is no longer in place`;
    pending.shift();
    if (pending.length === 0) this.takenBack.delete(path);
    return undefined;
  }

  /** A live step has worked on these writes as they lie on disk, so the view must have them too. */
  accept(changeIds: string[]): void {
    for (const changeId of changeIds) {
      const path = this.pathOf.get(changeId) ?? "";
      if (this.takenBack.get(path)?.some((change) => change.changeId === changeId))
        this.takenBack.delete(path);
    }
  }

  /** The real disk counts too: a step that ran again would see that. */
  private async check(observation: Observation): Promise<string | undefined> {
    switch (observation.kind) {
      case "file": {
        const { path, hash } = observation;
        const same =
          hash === (await this.diskHash(path)) || hash === (await this.pendingAt(path))?.[0]?.before;
        return same ? undefined : `${path} changed`;
      }
      case "query":
        return (await this.answersAlike(observation))
          ? undefined
          : `the result of ${describeQuery(observation)} changed`;
      case "workspace":
        return (
          (await this.difference(observation.state, new Map())) &&
          this.difference(observation.state, await this.overlay())
        );
    }
  }

  private async answersAlike({ call, hash, git }: Query): Promise<boolean> {
    const answersTo = async (overlay: Map<string, string | null>) => {
      const saw = await this.cached(JSON.stringify([call, [...overlay]]), async () => {
        const contents = new Map<string, Uint8Array | null>();
        for (const [path, blob] of overlay)
          contents.set(path, blob === null ? null : await this.blobs.get(blob));
        return (await this.world.perform(call, NEVER, contents)).saw[0];
      });
      return saw?.kind === "query" && saw.hash === hash;
    };
    if (await answersTo(new Map())) return true;
    const overlay = await this.overlay();
    if (overlay.size === 0) return false;
    if (!call.op.startsWith("git-")) return answersTo(overlay);
    // Git answers only for the real disk, so compare what its answer depends on.
    return (
      git !== undefined &&
      git.refs === (await this.world.refsOf(call)) &&
      !(await this.difference(git.state, overlay))
    );
  }

  private async difference(
    seen: WorkspaceState,
    overlay: Map<string, string | null>,
  ): Promise<string | undefined> {
    const now = await this.cached("workspace", () => this.world.snapshot());
    if (!seen.base || !now.base)
      return "the state of the workspace is not known, as it is outside git or a tool was cut off";
    if (seen.base !== now.base) return "the commit or the index changed";
    const [before, after] = [new Map(Object.entries(seen.changed)), new Map(Object.entries(now.changed))];
    for (const [path, hash] of overlay) {
      const clean = await this.cached(`clean ${path}`, () => this.world.cleanHashOf(path));
      if (clean === undefined || clean === hash) after.delete(path);
      else after.set(path, hash);
    }
    const stateIn = (files: typeof before, path: string) => (files.has(path) ? files.get(path) : CLEAN);
    const changed = [...before.keys(), ...after.keys()].find(
      (path) => !this.ignored.has(path) && stateIn(before, path) !== stateIn(after, path),
    );
    return changed && `${changed} changed`;
  }

  /** The files in which the view differs from the disk, with the view's content. */
  private async overlay(): Promise<Map<string, string | null>> {
    const overlay = new Map<string, string | null>();
    for (const path of [...this.takenBack.keys()]) {
      const next = (await this.pendingAt(path))?.[0];
      if (next && this.world.locate(path).inside) overlay.set(path, next.before);
    }
    return overlay;
  }

  /** Once anything else has written a file, the disk is the view. */
  private async pendingAt(path: string): Promise<RunChange[] | undefined> {
    const pending = this.takenBack.get(path);
    if (!pending || pending.at(-1)?.after === (await this.diskHash(path))) return pending;
    this.takenBack.delete(path);
    return undefined;
  }

  private diskHash(path: string): Promise<string | null> {
    return this.cached(`file ${path}`, () => this.world.hashOf(path).catch(() => "unreadable"));
  }

  private cached<Value>(key: string, compute: () => Promise<Value>): Promise<Value> {
    if (!this.cache.has(key)) this.cache.set(key, compute());
    return this.cache.get(key) as Promise<Value>;
  }
}

function describeQuery({ call: { op, args } }: Query): string {
  return [op, ...args.filter((arg) => arg !== null).map((arg) => JSON.stringify(arg))].join(" ");
}
