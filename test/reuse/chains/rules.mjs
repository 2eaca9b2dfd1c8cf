// Each rule of reuse, as the text that enforces it and the text that would not. prove.mjs removes one at a time.
const [CHECKS, DIRT, CARRY, GATE] = ["checks", "dirt", "carryOver", "commandGate"].map(
  (name) => `reuse/carryOver/${name}.ts`,
);

export const RULES = {
  "the cache rechecks what an ask saw": ["reuse/cache/cachedAsks.ts", "if (!change) return", "return"],
  "the cache holds only asks that looked": [
    "reuse/cache/cachedAsks.ts",
    "if (onlyLooked(entries))",
    "if (entries)",
  ],
  "the model is in the cache's key": [
    "reuse/cache/cachedAsks.ts",
    "chooseModel(persona.model, settings),",
    "",
  ],
  "AGENTS.md is in the cache's key": ["reuse/cache/cachedAsks.ts", "settings), prompt,", "settings),"],
  "a fresh run skips the cache": ["reuse/reuser.ts", "!this.setup.fresh", "true"],
  "equal keys are numbered": ["reuse/keys.ts", "${key}#${number}", "${key}"],
  "the conversation is in the key": ["reuse/keys.ts", "type, after, digest]", "type]"],
  "the schema is in the key": ["reuse/keys.ts", "instructions, type, after", "instructions, after"],
  "AGENTS.md must be the same": [CARRY, "!areSameInstructions(then.instructions, now.instructions)", "false"],
  "a break in the chain is dirty": [DIRT, "brokenAt > checkedAt", "false"],
  "a live write is dirty": [
    "reuse/carryOver/carryOver.ts",
    "for (const path of written) this.dirt.noteLiveWrite(path);",
    "",
  ],
  "a write that was carried over is dirty": [DIRT, "< reachedAt", "< -1"],
  "what was dirty stays dirty": [DIRT, "earlier.unreachedSince ?? Infinity", "Infinity"],
  "a change during a command is someone else's": [
    DIRT,
    "write.at > checkedAt && isInDoubt",
    "false && isInDoubt",
  ],
  "an undone edit is dirty for those who saw it": [DIRT, "write.undoes ?? Infinity", "Infinity"],
  "a left-over edit that a step would have made is its own": [
    "reuse/reuser.ts",
    "found.length === 0",
    "true",
  ],
  "an undo waits for the asks that are at work": ["reuse/carryOver/lull.ts", "this.atWork.size > 0", "false"],
  "a search's other files must be the same": [
    CHECKS,
    "return (path) => own.has(path);",
    "return () => true;",
  ],
  "a git read saw HEAD": [CHECKS, "const holds = isSameBasis &&", "const holds ="],
  "a command saw the whole checkpoint": [
    CHECKS,
    "!this.setup.scriptPaths.has(path) &&",
    'path.startsWith("\\0") &&',
  ],
  "a command saw the refs": ["runs/reusing/lookout.ts", "marked(MARKS.ref, refs)", "[]"],
  "no command is carried over after a live one": [CARRY, "written.push(MARKS.unseen)", "void 0"],
  "a failed command needs a later edit": [
    "reuse/history/succession.ts",
    "(step.failedAt ?? 0) > lastEdit",
    "false",
  ],
  "a finished command needs the user's decision": [GATE, "|| isRepeatable(call))", "|| true)"],
  "whatever its arguments now are": [
    GATE,
    "find((each) => each.written === text)",
    "undefined; if (!same) return",
  ],
  "however many amends ago it ran": [
    "reuse/history/succession.ts",
    "new Map(older.commands.map(",
    "new Map([].map(",
  ],
  "a kept result is not carried over": ["reuse/history/collect.ts", 'reuse?.how === "kept"', "false"],
  "an answer needs all before it": [CARRY, "return isSameSoFar ?", "return true ?"],
  "no command starts on unseen left-over edits": [GATE, "look !== undefined &&", "false &&"],
  "left-over edits are named": [
    "protocol/state/runState.ts",
    "return pathsOf(leftOverChanges(state));",
    "return [];",
  ],
  "live steps wait until no more can be reused": [
    "runtime/engine/engine.ts",
    "this.reuse?.drained === false",
    "false",
  ],
};

/** Only chains with worktrees can notice these. */
export const WORKTREE_RULES = {
  "a worktree must hold what it held": [
    "reuse/carryOver/carriedWorktrees.ts",
    "return isSame ?",
    "return true ?",
  ],
  "a worktree's command saw the workspace": [
    "reuse/history/worktreeSteps.ts",
    'step.saw.push({ from, at, seen: { kind: "command", remotes } });',
    "",
  ],
};
