import type { EventBody } from "../../protocol/events";
import { applyWorktreeEvent, newWorktree, worktreeNamed } from "../../protocol/state/worktrees";
import type { Observation } from "../../protocol/world";
import type { WorktreeState, WorktreeWork } from "../../protocol/worktrees";
import { fingerprint } from "../keys";
import type { Fact, WholeState } from "./chain";
import type { EarlierStep, Time } from "./history";

export const digestOfWork = ({ changes, conflicts }: WorktreeWork) => fingerprint([changes, conflicts]);

interface Track {
  /** When it last took the workspace as its base. Whatever its steps see of the workspace, they see as it was then. */
  start?: WholeState & { isListed?: true };
  open: Set<EarlierStep>;
  /** Its work when its last step ended. */
  digest: string;
  /** The steps with a failed command that no change has followed. */
  failed: Set<EarlierStep>;
}

/** The collector's part for steps in worktrees: what each did to its worktree, and what it saw of the workspace. */
export class WorktreeSteps {
  private readonly state = { worktrees: {} };
  private readonly tracks = new Map<string, Track>();

  constructor(
    private readonly facts: Fact[],
    private readonly states: WholeState[],
  ) {}

  /** Takes in every event. `step` is the one that it belongs to, and `from` the time of that step's last event. */
  read(event: EventBody, at: Time, step: EarlierStep | undefined, from: Time): void {
    if (!("worktree" in event) || event.worktree === undefined) return;
    const track = this.trackOf(event.worktree);
    const [before, { changes, merging }] = [
      digestOfWork(this.tree(event.worktree)),
      this.tree(event.worktree),
    ];
    const tree = applyWorktreeEvent(this.state, event)!;
    if (event.type === "worktree-based") {
      track.start = { from, at, state: event.base };
      // A conflict depends on what the workspace held.
      for (const { path } of step ? [...tree.changes, ...tree.conflicts] : [])
        this.saw(tree.name, step!, { kind: "file", path, hash: null }, true);
    }
    // Nothing shows what the workspace held where the merge had nothing to write.
    if (step && event.type === "worktree-ended" && merging && merging.restorations.length < changes.length)
      step.unfit ??= { kind: "workspaceUnknown" };
    if (digestOfWork(tree) === before) return;
    if (event.type !== "worktree-ended") track.failed.clear();
    const others = [...track.open].filter((other) => other !== step);
    // What each of them did or saw cannot be told apart.
    if (others.length > 0)
      for (const each of [...others, step ?? []].flat()) each.unfit ??= { kind: "sharedWorktree" };
    if (!step) track.digest = digestOfWork(tree);
  }

  begin(name: string, step: EarlierStep): void {
    this.trackOf(name).open.add(step);
  }

  saw(name: string, step: EarlierStep, seen: Observation, onlyIfChanged = false): void {
    const { start } = this.trackOf(name);
    if (!start) return void (step.unfit ??= { kind: "unreadable" });
    const { from, at } = start;
    if (seen.kind !== "file") return void step.saw.push({ from, at, seen });
    const change = this.tree(name).changes.find(({ path }) => path === seen.path);
    if (!change && onlyIfChanged) return void (step.unfit ??= { kind: "workspaceUnknown" });
    const inWorkspace = { ...seen, hash: change ? (change.before?.hash ?? null) : seen.hash };
    const sighting = { from, at, seen: inWorkspace };
    step.saw.push(sighting);
    this.facts.push({ ...inWorkspace, kind: "seen", from, at, sighting });
  }

  ranCommand(
    name: string,
    step: EarlierStep,
    { failed, remotes }: { failed: boolean; remotes: boolean },
  ): void {
    const track = this.trackOf(name);
    if (!track.start) return void (step.unfit ??= { kind: "unreadable" });
    const { from, at, state, isListed } = track.start;
    step.saw.push({ from, at, seen: { kind: "command", remotes } });
    if (!isListed) this.states.push({ from, at, state });
    track.start.isListed = true;
    if (failed) track.failed.add(step);
  }

  end(name: string, step: EarlierStep): void {
    const [track, tree] = [this.trackOf(name), this.tree(name)];
    const { changes, conflicts, ended, folder } = tree;
    track.open.delete(step);
    step.worktree = { name, before: track.digest, work: { changes, conflicts, ended } };
    track.digest = digestOfWork(tree);
    // A successor gets no folder, so what was built there must be built again.
    if (folder) step.unfit ??= { kind: "builtInWorktree" };
  }

  /** After the last event. */
  finish(): void {
    for (const { open, failed } of this.tracks.values()) {
      for (const step of open) step.unfit ??= { kind: "cutOff" };
      // Its cause may lie in what no checkpoint sees, such as a package that was missing.
      for (const step of failed) step.unfit ??= { kind: "commandFailed" };
    }
  }

  private tree(name: string): WorktreeState {
    return worktreeNamed(this.state, name) ?? newWorktree(name);
  }

  private trackOf(name: string): Track {
    const track = this.tracks.get(name) ?? {
      open: new Set(),
      failed: new Set(),
      digest: digestOfWork(newWorktree(name)),
    };
    this.tracks.set(name, track);
    return track;
  }
}
