// Each rule of a merge, as the text that enforces it and the text that would not. prove.mjs removes one at a time.
const [TREE, LANDING, PLAN, ORIGIN] = ["worktree", "landing", "mergePlan", "origin"].map(
  (name) => `workspace/worktrees/${name}.ts`,
);

export const RULES = {
  "markers are never merged": [TREE, "marked.length > 0", "false"],
  "a conflict leaves the workspace alone": [TREE, "work.conflicts.length > 0", "false"],
  "a merge is three-way": [PLAN, "if (isSameState(ours, base)) return", "if (!oursWins) return"],
  "a merge writes only over what it saw": [
    "workspace/files/edits.ts",
    "contentHash(content.bytes) === expected && ",
    "",
  ],
  "a merge that was overtaken is not reported": [
    LANDING,
    "outcome.done.length === restorations.length",
    "outcome.failures.length === 0",
  ],
  "a merge that was overtaken is taken back": [LANDING, "tree, outcome.done)", "tree, [])"],
  "a merge that was killed is taken back": [
    "workspace/worktrees/worktrees.ts",
    "if (merging) await",
    "if (false) await",
  ],
  "taking back keeps what was saved": [
    LANDING,
    "await mergeStates(now.state, to, from, contents, true)",
    "{ isClean: true, state: from }",
  ],
  "taking back reaches a file that was saved": [
    LANDING,
    "back?.isClean &&",
    "isSameState(now!.state, to) &&",
  ],
  "taking back goes on after a save": [LANDING, "overtaken.includes(each.path)", "false"],
  "no worktree starts from half a merge": [
    ORIGIN,
    "this.nextBase ??= this.exclusively(",
    "this.nextBase ??= Promise.resolve().then(",
  ],
  "what a command changed is recorded": [
    TREE,
    "await this.inTurn(() => this.takeStock(nodeId));",
    "this.giveBack();",
  ],
};
