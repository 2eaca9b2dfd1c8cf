/* zcode-workflow
description: Run `npm test`, and have a subagent fix failures in a worktree until it passes. Only a fix that passes is merged.
whenToUse: When the tests fail and the exit code, not a model's word, should decide that they are fixed.
args:
  maxRounds:
    type: number
    default: 4
*/

const options = { output: { tail: 8000 }, timeoutMs: 600_000, repeatable: true };
const tree = worktree("Fix");
const fixer = agent("Fixer", {
  system: "You fix the cause of a failing test. You never weaken or delete a test.",
  worktree: tree,
});
const failedAsks: string[] = [];

artifact.table("rounds", { columns: [{ field: "round" }, { field: "change" }] });

for (let round = 1; ; round++) {
  phase("Test and merge");
  let test = await tree.run("npm", ["test"], options);
  let conflicts: string[] = [];
  if (test.exitCode === 0 && (await tree.changedFiles()).length > 0) {
    ({ conflicts } = await tree.merge());
    // The worktree starts afresh after a merge, so this also tests whatever you changed meanwhile.
    if (conflicts.length === 0) test = await tree.run("npm", ["test"], options);
  }
  const passed = test.exitCode === 0 && conflicts.length === 0;
  if (passed || round > Number(args.maxRounds)) {
    const unmerged = (await tree.changedFiles()).map((path) => `${path} was changed and not merged.`);
    return {
      passed,
      fixes: round - 1 - failedAsks.length,
      output: passed ? undefined : test.stdout + test.stderr,
      notCovered: [...failedAsks, ...unmerged],
    };
  }

  phase("Fix");
  try {
    const { change } = await fixer.ask<{
      /** What you changed, in one sentence. */
      change: string;
    }>(
      conflicts.length > 0
        ? `The user has changed ${conflicts.join(", ")}. Resolve the conflicts, keeping both changes.`
        : `The tests fail. Find the cause and fix it.\n\n${test.stdout}\n${test.stderr}`,
    );
    report({ round, change }, "rounds");
  } catch (error) {
    failedAsks.push(`Round ${round} failed: ${error}`);
  }
}
