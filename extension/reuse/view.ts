import type { RunEvent } from "../protocol/events";
import type { Reason } from "../protocol/reuse";
import type { RunChange, RunState } from "../protocol/state/runState";
import { describeCall } from "../wording/words";
import type { Observation, WorkspaceState } from "../protocol/world";
import { isTemporaryOf, ownWrites } from "./commandEdits";
import type { Disk } from "./disk";
import type { EarlierWork, Moment, Write } from "./earlierWork";
import { type Place, Queries, type Query } from "./queries";
import { TakenBack } from "./takenBack";
import { THIS_RUN, UnseenEffects } from "./unseenEffects";

const CLEAN = "as in the index";

/**
 * The workspace as it would be at this point of an amended run: today's disk, less the earlier runs'
 * writes that this run has yet to reach. Each check gives the reason for a mismatch, or undefined.
 */
export class View {
  private readonly queries: Queries;
  private readonly unseen: UnseenEffects;
  private readonly scriptPaths: Set<string>;
  private readonly overwritten: string[] = [];

  private constructor(
    private readonly disk: Disk,
    private readonly takenBack: TakenBack,
    work: EarlierWork,
  ) {
    this.queries = new Queries(work.steps, disk, takenBack);
    this.unseen = new UnseenEffects(disk);
    this.scriptPaths = new Set(work.scriptPaths.map((path) => disk.world.locate(path).path));
  }

  /** Takes back the `leftOver` changes and the commands' own edits, where they are still in place. */
  static async open(disk: Disk, changes: RunChange[], work: EarlierWork, scriptPath?: string): Promise<View> {
    const takenBack = new TakenBack(disk);
    await takenBack.load(changes, await ownWrites(work.commandEdits, disk), work.runIds);
    return new View(disk, takenBack, { ...work, scriptPaths: work.scriptPaths.concat(scriptPath ?? []) });
  }

  /** Call when the disk may have changed. */
  refresh(): void {
    this.disk.refresh();
    this.queries.refresh();
  }

  get clock(): number {
    return this.takenBack.clock;
  }

  /**
   * Checks what was seen at this moment and, if it holds, puts the moment's write into the view. The step
   * must have seen the writes of every step that ended before it `began`, even one that used to race with it.
   */
  async pass({ saw = [], racing = [], changeId, run }: Moment, began = 0): Promise<Reason | undefined> {
    const place = { run, racing: await this.takenBack.racing(racing, began) };
    for (const observation of saw) {
      const mismatch = await this.check(observation, place).catch((): Reason => ({ kind: "unreadable" }));
      if (mismatch) return mismatch;
    }
    if (changeId === undefined) return undefined;
    const path = this.takenBack.pathOf(changeId);
    if (path !== undefined) this.unseen.noteWrite(path, run);
    return this.takenBack.redo(changeId);
  }

  /** A step has worked on these writes as they lie on disk, so the view must have them too. */
  accept(changeIds: string[]): void {
    for (const changeId of changeIds) this.takenBack.reach(changeId);
  }

  /** A live step's write enters the view even if the disk already holds its result. */
  noteLiveWrite(path: string): void {
    this.unseen.noteWrite(path, THIS_RUN);
    for (const changeId of this.takenBack.reachAll(path)) this.overwritten.push(changeId);
  }

  noteLiveCommand(): void {
    this.unseen.noteCommand(THIS_RUN);
  }

  /** What this run did live in its earlier sessions. */
  recall(history: readonly RunEvent[], { steps }: RunState): void {
    for (const event of history) {
      if (event.type === "file-changed") this.unseen.noteWrite(event.path, THIS_RUN);
      const byScript = event.type === "node-dispatched" && steps[event.nodeId]?.input.kind === "world";
      const saw = event.type === "node-progress" && event.entry.kind === "toolResult" ? event.entry.saw : [];
      if (byScript || saw?.some((seen) => seen.kind === "workspace")) this.noteLiveCommand();
    }
  }

  /** The writes that live ones have covered since the last call. */
  takeOverwritten(): string[] {
    return this.overwritten.splice(0);
  }

  /** The real disk counts too: a step that ran again would see that. */
  private async check(observation: Observation, place: Place): Promise<Reason | undefined> {
    const { run, racing } = place;
    switch (observation.kind) {
      case "file": {
        const { path, hash } = observation;
        if (hash === (await this.disk.hash(path))) return undefined;
        const next = await this.takenBack.nextAt(path, run);
        const held =
          next?.before === hash || racing.some((write) => write.path === path && write.before === hash);
        return held ? undefined : { kind: "fileChanged", path };
      }
      case "query":
        if (await this.queries.holds(observation, place)) return undefined;
        if (await this.gitBasisHolds(observation, place)) return undefined;
        return { kind: "resultChanged", call: describeCall(observation.call) };
      case "workspace": {
        const { state } = observation;
        const mismatch =
          (await this.difference(state, [])) &&
          (await this.difference(state, await this.takenBack.overlay(run), racing));
        this.unseen.noteCommand(run);
        return mismatch ?? this.unseen.since(run);
      }
    }
  }

  /** Git answers only for the real disk, so this compares what its answer depends on. */
  private async gitBasisHolds({ call, git }: Query, { run, racing }: Place): Promise<boolean> {
    if (!git) return false;
    const overlay = await this.takenBack.overlay(run);
    if (overlay.length + racing.length === 0 || (await this.difference(git.state, overlay, racing)))
      return false;
    return git.refs === (await this.disk.world.refsOf(call));
  }

  private async difference(
    seen: WorkspaceState,
    overlay: Write[],
    racing: Write[] = [],
  ): Promise<Reason | undefined> {
    const now = await this.disk.snapshot();
    if (!seen.base || !now.base) return { kind: "workspaceUnknown" };
    if (seen.base !== now.base) return { kind: "commitChanged" };
    const [before, after] = [new Map(Object.entries(seen.changed)), new Map(Object.entries(now.changed))];
    await Promise.all(
      overlay.map(async ({ path, before: hash }) => {
        // Asking git costs a process, and a file that was seen as changed needs only its hash.
        const clean = before.has(path) ? CLEAN : await this.disk.cleanHash(path);
        if (clean === undefined || clean === hash) after.delete(path);
        else after.set(path, hash);
      }),
    );
    const stateIn = (files: typeof before, path: string) => (files.has(path) ? files.get(path) : CLEAN);
    const raced = async (path: string) => {
      if (racing.some((write) => isTemporaryOf(write, path))) return true;
      const contents = racing.flatMap((write) => (write.path === path ? [write.before, write.after] : []));
      if (contents.length === 0) return false;
      const seenThere = before.has(path) ? before.get(path) : await this.disk.cleanHash(path);
      return contents.some((hash) => hash === seenThere);
    };
    for (const path of new Set([...before.keys(), ...after.keys()])) {
      if (this.scriptPaths.has(path) || stateIn(before, path) === stateIn(after, path)) continue;
      if (!(await raced(path))) return { kind: "fileChanged", path };
    }
    return undefined;
  }
}
