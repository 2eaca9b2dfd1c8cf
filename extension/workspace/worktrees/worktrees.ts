import type { Json } from "../../base/json";
import type { Persona } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { worktreeNamed } from "../../protocol/state/worktrees";
import type { WorldCall } from "../../protocol/world";
import { optionalText } from "../arguments";
import { driverError } from "../failures";
import { withoutSecretFiles } from "../secrets/secretDiffs";
import type { World } from "../world";
import { branchName } from "./branches";
import type { WorktreeJournal } from "./landing";
import type { Origin } from "./origin";
import { diffOf } from "./threeWay";
import { runInThrowaway } from "./throwaway";
import { type MergeOptions, Worktree } from "./worktree";
import { worktreeWorld } from "./worktreeWorld";

/** A run's worktrees, for as long as this process owns the run. */
export class Worktrees {
  private readonly trees = new Map<string, Worktree>();

  constructor(
    private readonly state: Pick<RunState, "worktrees" | "settings">,
    private readonly origin: Origin,
    private readonly journal: WorktreeJournal,
  ) {}

  named(name: string): Worktree {
    const tree =
      this.trees.get(name) ?? new Worktree(worktreeNamed(this.state, name)!, this.origin, this.journal);
    this.trees.set(name, tree);
    return tree;
  }

  /** The branch that a subagent with `onBranch` starts on. */
  branchOf(name: string): string {
    const number = Object.values(this.state.worktrees).findIndex((tree) => tree.name === name) + 1;
    return branchName(this.origin.runId, number, name);
  }

  /** Carries out a script's call of a worktree's method. */
  async perform(
    { worktree, ...call }: WorldCall,
    signal: AbortSignal,
    nodeId: string,
    permit?: MergeOptions["permit"],
  ): Promise<Json | undefined> {
    const tree = this.named(worktree!);
    const { state } = tree;
    switch (call.op) {
      case "changed-files":
        return tree.inTurn(() =>
          [...new Set([...state.changes.map(({ path }) => path), ...state.unstored])].sort(),
        );
      case "diff": {
        const given = optionalText("diff: path", call.args[0]);
        const under = given === undefined ? "." : this.origin.world.locate(given).namedPath;
        const isNamed = ({ path }: { path: string }) =>
          under === "." || `${path}/`.startsWith(`${under}/`) || path === given;
        const diff = await diffOf(
          await tree.inTurn(() => state.changes.filter(isNamed)),
          this.journal.contents,
        );
        return withoutSecretFiles(diff, worktreeWorld(tree, nodeId));
      }
      case "merge":
        if (this.state.settings.readOnly && state.changes.length > 0)
          throw driverError(
            `This run is read-only, so "${state.name}" was not merged. Its changes stay with the run, for you to merge.`,
          );
        return tree.merge(nodeId, { permit });
      case "discard":
        return void (await tree.discard(nodeId));
      default:
        return (await worktreeWorld(tree, nodeId).perform(call, signal)).value;
    }
  }

  /** What a subagent's tools work on during one ask. */
  async worldFor({ worktree, readOnly, onBranch }: Persona, nodeId: string): Promise<World> {
    const { origin, journal } = this;
    const tree = worktree === undefined ? undefined : this.named(worktree);
    await tree?.inTurn(() => tree.base(nodeId, onBranch && this.branchOf(worktree!)));
    const world = tree ? worktreeWorld(tree, nodeId) : origin.world;
    if (!readOnly && !this.state.settings.readOnly) return world;
    const place = { origin, contents: journal.contents, tree, nodeId };
    return { ...world, runShell: (...command) => runInThrowaway(place, ...command) };
  }

  /** Takes back the merges that a kill cut off. */
  async recover(): Promise<void> {
    for (const { name, merging } of Object.values(this.state.worktrees))
      if (merging) await this.named(name).recover();
  }

  async close(): Promise<void> {
    for (const tree of this.trees.values()) await tree.close();
    // A pool that stays too large does no harm, and the next run trims it.
    await this.origin.pool.trim().catch(() => {});
  }
}
