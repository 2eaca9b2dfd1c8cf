// The reducer's part for worktrees, and the questions that views ask about them.
import type { FileState } from "../checkpoints";
import type { EventBody, StepInput } from "../events";
import { isSameState, type WorktreeChange, type WorktreeState } from "../worktrees";
import type { RunState } from "./runState";

type Worktrees = Pick<RunState, "worktrees">;

/** The prefix keeps names such as `__proto__` and `7` ordinary keys, in the order of their creation. */
const keyOf = (name: string) => `:${name}`;

export const worktreeNamed = ({ worktrees }: Worktrees, name: string): WorktreeState | undefined =>
  worktrees[keyOf(name)];

export const newWorktree = (name: string): WorktreeState => ({
  name,
  changes: [],
  conflicts: [],
  unstored: [],
});

export type WorktreeStatus = "unchanged" | "changed" | "conflicted" | "committed" | "merged" | "discarded";

export function statusOf({
  changes,
  conflicts,
  unstored,
  ended,
  isCommitted,
}: WorktreeState): WorktreeStatus {
  if (isCommitted) return "committed";
  if (changes.length + unstored.length === 0) return ended?.how ?? "unchanged";
  return conflicts.length > 0 ? "conflicted" : "changed";
}

/** What it holds, or else what it held when it was merged or discarded. */
export const shownChanges = ({ changes, ended }: WorktreeState) => ended?.changes ?? changes;

/** Those with work that is in no workspace yet, and on no branch. */
export function leftWorktrees({ worktrees }: Worktrees): WorktreeState[] {
  return Object.values(worktrees).filter(
    ({ changes, unstored, isCommitted }) => !isCommitted && changes.length + unstored.length > 0,
  );
}

export const isInMidMerge = ({ worktrees }: Worktrees) =>
  Object.values(worktrees).some(({ merging }) => merging);

/** The name of the worktree that a step works in, if any. */
export function worktreeOf(input: StepInput, { subagents }: Pick<RunState, "subagents">): string | undefined {
  if (input.kind === "ask") return subagents[input.actorId]?.persona.worktree;
  return input.kind === "world" ? input.call.worktree : undefined;
}

/** Takes in any event. Gives the worktree that it was about, if any. */
export function applyWorktreeEvent(state: Worktrees, event: EventBody): WorktreeState | undefined {
  if (!("worktree" in event) || event.worktree === undefined) return undefined;
  const key = keyOf(event.worktree);
  const tree = (state.worktrees[key] ??= newWorktree(event.worktree));
  applyTo(tree, event);
  return tree;
}

/** Lists are replaced and never changed, so that whoever holds one has a snapshot. */
function applyTo(tree: WorktreeState, event: EventBody): void {
  switch (event.type) {
    case "worktree-based": {
      const { base, changes, conflicts } = event;
      return void Object.assign(tree, {
        base,
        changes,
        conflicts,
        ended: undefined,
        wasTakenBack: undefined,
      });
    }
    case "node-reused":
      return void Object.assign(tree, { ended: undefined }, event.work);
    case "file-changed": {
      if (event.ignored) return;
      const kind = event.executable ? "executable" : "file";
      const stateOf = (hash: string | null): FileState => (hash === null ? null : { hash, kind });
      return change(tree, [{ path: event.path, before: stateOf(event.before), after: stateOf(event.after) }]);
    }
    case "worktree-changed":
      tree.unstored = event.unstored;
      return change(tree, event.changes);
    case "worktree-folder":
      if (!event.folder) tree.unstored = [];
      tree.folder = event.folder;
      return;
    case "branches-published":
      [tree.branches, tree.isCommitted] = [event.branches, event.isCommitted];
      return;
    case "merge-started":
      tree.merging = { nodeId: event.nodeId, restorations: event.restorations };
      return;
    case "merge-withdrawn":
      return void Object.assign(tree, { merging: undefined, wasTakenBack: true });
    case "worktree-ended": {
      // Discarding what was just merged, as a `finally` does, undoes nothing.
      const ended = (tree.changes.length === 0 && tree.ended) || { how: event.how, changes: tree.changes };
      const emptied = { ...newWorktree(tree.name), base: undefined, folder: undefined, merging: undefined };
      return void Object.assign(tree, emptied, { ended, wasTakenBack: undefined });
    }
    default:
      return;
  }
}

function change(tree: WorktreeState, updates: WorktreeChange[]): void {
  const byPath = new Map(tree.changes.map((each) => [each.path, each]));
  for (const { path, before, after } of updates) {
    const first = byPath.has(path) ? byPath.get(path)!.before : before;
    if (isSameState(first, after)) byPath.delete(path);
    else byPath.set(path, { path, before: first, after });
  }
  tree.changes = [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The branches that the run has added to the user's repository. */
export const branchesOf = ({ worktrees }: Worktrees) =>
  Object.values(worktrees).flatMap(({ branches = [] }) => branches);
