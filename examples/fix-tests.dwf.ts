/* zcode-workflow
description: Run `npm test`, and have a subagent fix failures until it passes.
whenToUse: When the tests fail and the exit code, not a model's word, should decide that they are fixed.
args:
  maxRounds:
    type: number
    default: 4
*/

const fixer = agent("Fixer", "You fix the cause of a failing test. You never weaken or delete a test.");

artifact.table("rounds", { columns: [{ field: "round" }, { field: "change" }] });

for (let round = 1; ; round++) {
  phase("Test");
  const test = await world.run("npm", ["test"], {
    output: { tail: 8000 },
    timeoutMs: 600_000,
    repeatable: true,
  });
  if (test.exitCode === 0) return { passed: true, fixes: round - 1 };
  if (round > Number(args.maxRounds)) return { passed: false, fixes: round - 1, output: test.stdout };

  phase("Fix");
  const { change } = await fixer.ask<{
    /** What you changed, in one sentence. */
    change: string;
  }>(`The tests fail. Find the cause and fix it.\n\n${test.stdout}\n${test.stderr}`);
  report({ round, change }, "rounds");
}
