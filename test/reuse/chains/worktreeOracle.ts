// The oracle's part for steps in worktrees. It holds each result against what the worktree has, and turns the
// rest into claims about the workspace, which are judged like any step's.
import assert from "node:assert/strict";
import type { RunEvent, StepInput } from "../../../extension/protocol/events";
import { applyWorktreeEvent, worktreeNamed } from "../../../extension/protocol/state/worktrees";
import type { MergeResult, WorktreeChange } from "../../../extension/protocol/worktrees";
import { type Claim, CONFLICT, is, textOf } from "./claims";

export type Floor = Record<string, number>;

interface Track {
  /** What its last step left in it. */
  changes: WorktreeChange[];
  /** No version of the workspace that is older than this may show in it. */
  floor?: Floor;
  /** The newest versions when it last took a base in this run. */
  ceiling?: Floor;
  /** What a command built there. */
  out?: string;
}

export interface TreeStep {
  nodeId: string;
  input: StepInput;
  value: unknown;
  claims: Claim[];
  written: [file: string, text: string][];
  /** As it stood when the script asked for the step. */
  floor: Floor;
}

const opOf = (input: StepInput) => (input.kind === "world" ? input.call.op : undefined);
const textsOf = (changes: WorktreeChange[]) =>
  new Map(changes.map(({ path, after }) => [path, textOf(after!.hash)]));

/** For one run. */
export class WorktreeOracle {
  private readonly state = { worktrees: {} };
  private readonly tracks = new Map<string, Track>();
  /** By step: what a merge wrote over. */
  private readonly replaced = new Map<string, Map<string, string | null>>();
  /** By step: what it started from, where that was carried work that moved onto today's workspace. */
  private readonly moved = new Map<string, WorktreeChange[]>();

  constructor(private readonly inputOf: (nodeId: string) => StepInput) {}

  read(event: RunEvent, newest: () => Floor): void {
    applyWorktreeEvent(this.state, event);
    if (event.type === "merge-started")
      this.replaced.set(
        event.nodeId,
        new Map(event.restorations.map(({ path, from }) => [path, from!.hash])),
      );
    if (event.type !== "worktree-based") return;
    const track = this.trackOf(event.worktree);
    track.ceiling = newest();
    if (opOf(this.inputOf(event.nodeId)) === "merge") return;
    const now = textsOf(event.changes);
    // A change may have met a conflict, or be in the workspace already. Those are claims, made with the step's.
    for (const [file, text] of textsOf(track.changes))
      assert([text, CONFLICT, undefined].includes(now.get(file)), `${file} lost its carried change`);
    this.moved.set(event.nodeId, track.changes);
    track.changes = event.changes;
  }

  /** Gives what the step claims of the workspace, between which versions, and what it wrote there. */
  judge(name: string, step: TreeStep, isReused: boolean) {
    const track = this.trackOf(name);
    const { changes } = worktreeNamed(this.state, name)!;
    const [had, has, op] = [textsOf(track.changes), textsOf(changes), opOf(step.input)];
    const before = track.changes;
    track.changes = changes;
    if (op === "changed-files") assert.deepEqual(step.value, [...had.keys()]);
    if (op === "merge") return this.judgeMerge(name, step, before, isReused);
    if (op === "discard") this.expectEmptied(name);
    if (op === "discard" || op === "changed-files") return { claims: [], written: [], floor: step.floor };

    const [[file, text] = []] = step.written;
    if (file === "out") track.out = text;
    // When it ran, it may have moved carried work onto the workspace. A reuse has no event for that.
    const displaced = before.filter(
      ({ path }) =>
        isReused &&
        path !== file &&
        has.get(path) !== had.get(path) &&
        (has.get(path) ?? CONFLICT) === CONFLICT,
    );
    for (const { path } of displaced) had.delete(path);
    if (displaced.length > 0)
      this.moved.set(
        step.nodeId,
        displaced.filter(({ path }) => !has.has(path)),
      );
    const expected = new Map(had);
    for (const { path } of displaced) if (has.has(path)) expected.set(path, CONFLICT);
    // To write what it started with is no change.
    if (file && file !== "out") void (has.has(file) ? expected.set(file, text) : expected.delete(file));
    assert.deepEqual(has, expected, `${step.nodeId} left its worktree with other changes than it made`);

    const own = track.out === undefined ? has : new Map(has).set("out", track.out);
    for (const [path, holds, isAboutAll] of step.claims) {
      const isHidden = isAboutAll && own.get(path) === CONFLICT;
      if (own.has(path) && !isHidden)
        assert(holds(own.get(path)!), `${step.nodeId} did not see its worktree's ${path}`);
    }
    // What it wrote over is the base of the merge.
    const first = changes.filter(({ path }) => !had.has(path));
    const landed = (this.moved.get(step.nodeId) ?? []).filter(({ path }) => !had.has(path));
    const claims = [
      ...step.claims.filter(([path]) => !own.has(path) && !had.has(path)),
      ...first.map(({ path, before }): Claim => [path, is(textOf(before!.hash))]),
      ...landed.map(({ path, after }): Claim => [path, is(textOf(after!.hash))]),
    ];
    track.floor ??= step.floor;
    // Ignored files are copied for each command.
    const floor = { ...track.floor, out: step.floor.out };
    return {
      claims,
      written: [],
      floor,
      ceiling: isReused ? undefined : { ...track.ceiling, out: Infinity },
    };
  }

  private judgeMerge(name: string, step: TreeStep, before: WorktreeChange[], isReused: boolean) {
    const { merged, conflicts } = step.value as MergeResult;
    const { nodeId, floor } = step;
    const had = textsOf(before);
    const marked = [...had].filter(([, text]) => text === CONFLICT).map(([path]) => path);
    if (marked.length > 0) {
      assert.deepEqual([merged, conflicts], [false, marked], `${nodeId} did not refuse markers`);
      return { claims: [], written: [], floor };
    }
    if (merged) {
      this.expectEmptied(name);
      for (const { path, before: base } of before)
        assert.equal(
          this.replaced.get(nodeId)?.get(path) ?? base!.hash,
          base!.hash,
          `${nodeId} wrote over another's ${path}`,
        );
      return { claims: [...had].map(([path, text]): Claim => [path, is(text)]), written: [...had], floor };
    }
    const track = this.trackOf(name);
    const has = textsOf(track.changes);
    assert.deepEqual(
      [...has].filter(([, text]) => text === CONFLICT).map(([path]) => path),
      conflicts,
    );
    const claims = before.map(({ path, before: base }): Claim => {
      const isClean = (text: string) => text === textOf(base!.hash) || text === had.get(path);
      return [path, (text) => isClean(text) !== conflicts.includes(path)];
    });
    // It has moved onto the workspace.
    track.floor = floor;
    if (isReused) track.ceiling = undefined;
    return { claims, written: [], floor };
  }

  private expectEmptied(name: string): void {
    assert.deepEqual(worktreeNamed(this.state, name)!.changes, []);
    this.tracks.delete(name);
  }

  private trackOf(name: string): Track {
    return this.tracks.get(name) ?? this.tracks.set(name, { changes: [] }).get(name)!;
  }
}
