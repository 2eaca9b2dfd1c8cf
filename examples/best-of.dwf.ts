/* zcode-workflow
description: Try a task in several ways at once, each in its own worktree, and keep the best that passes the tests.
whenToUse: When there is more than one plausible solution, and comparing real ones is cheaper than debating them.
args:
  task:
    type: string
    required: true
*/

const APPROACHES = [
  "Make the smallest change that works.",
  "Make the change that is easiest to read and maintain.",
  "Make the change that best handles unusual input.",
];

const notCovered: string[] = [];

/** The project's own tests, in a worktree. Undefined if it has none that this script knows how to run. */
async function test(tree: Worktree): Promise<WorldRunResult | undefined> {
  const options = { output: { tail: 8000 }, timeoutMs: 600_000, repeatable: true };
  if (markers.includes("package.json")) return tree.run("npm", ["test"], options);
  if (markers.includes("Cargo.toml")) return tree.run("cargo", ["test"], options);
  if (markers.includes("go.mod")) return tree.run("go", ["test", "./..."], options);
  return markers.length > 0 ? tree.run("pytest", [], options) : undefined;
}

artifact.table("attempts", { columns: [{ field: "attempt" }, { field: "approach" }, { field: "outcome" }] });

phase("Try each approach");
const markers = await files.glob("{package.json,Cargo.toml,go.mod,pyproject.toml,pytest.ini}");
if (markers.length === 0) notCovered.push("No tests were found, so the attempts were only compared.");
const attempts = await Promise.all(
  APPROACHES.map(async (approach, index) => {
    const number = index + 1;
    const tree = worktree(`Attempt ${number}`);
    const author = agent(`Author ${number}`, { worktree: tree });
    let [diff, outcome] = ["", "passed"];
    try {
      await author.ask(`${args.task}\n\n${approach}`);
      diff = await tree.diff();
      if (!diff) outcome = "changed nothing";
      else if ((await test(tree))?.exitCode) outcome = "failed the tests";
    } catch (error) {
      outcome = `failed: ${error}`;
    }
    report({ attempt: number, approach, outcome }, "attempts");
    if (outcome !== "passed") notCovered.push(`Attempt ${number} ${outcome}.`);
    return { number, tree, author, diff, passed: outcome === "passed" };
  }),
);
const passing = attempts.filter(({ passed }) => passed).sort((a, b) => a.diff.length - b.diff.length);
if (passing.length === 0) return { merged: false, notCovered };

phase("Choose");
let best = passing[0];
try {
  if (passing.length > 1) {
    const { attempt } = await agent("Judge", { readOnly: true }).ask<{ attempt: number; reason: string }>(
      `Which attempt best does this? ${args.task}\n\n` +
        passing.map(({ number, diff }) => `# Attempt ${number}\n${diff}`).join("\n"),
    );
    best = passing.find(({ number }) => number === attempt) ?? best;
  }
} catch (error) {
  notCovered.push(`The judge failed, so the shortest change was taken: ${error}`);
}

phase("Merge the best");
let { merged, conflicts } = await best.tree.merge();
try {
  if (!merged) {
    await best.author.ask(
      `The user has changed ${conflicts.join(", ")}. Resolve the conflicts, keeping both changes.`,
    );
    if (!(await test(best.tree))?.exitCode) ({ merged } = await best.tree.merge());
  }
} catch (error) {
  notCovered.push(`The conflicts were not resolved: ${error}`);
}
if (!merged) return { merged, best: best.number, notCovered };

// After its merge the worktree starts afresh, so this tests the workspace as it now is.
const tested = await test(best.tree);
for (const { tree } of attempts) await tree.discard();

return { merged, best: best.number, testsPass: tested && tested.exitCode === 0, notCovered };
