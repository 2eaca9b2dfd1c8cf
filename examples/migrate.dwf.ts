/* zcode-workflow
description: Make one change in many files, each in its own worktree, and merge those that pass a review and the tests.
whenToUse: For a mechanical change that needs judgement in each file.
args:
  glob:
    type: string
    description: The files to change.
    required: true
  change:
    type: string
    required: true
*/

interface Check {
  correct: boolean;
  /** What is wrong, if anything. */
  problem?: string;
}

const MAX_ATTEMPTS = 3;

artifact.board("files", {
  key: "path",
  status: "status",
  columns: ["changing", "checking", "done", "needs you"],
});

/** The project's own tests, in a worktree. Undefined if it has none that this script knows how to run. */
async function test(tree: Worktree): Promise<WorldRunResult | undefined> {
  const options = { output: { tail: 8000 }, timeoutMs: 600_000, repeatable: true };
  if (markers.includes("package.json")) return tree.run("npm", ["test"], options);
  if (markers.includes("Cargo.toml")) return tree.run("cargo", ["test"], options);
  if (markers.includes("go.mod")) return tree.run("go", ["test", "./..."], options);
  return markers.length > 0 ? tree.run("pytest", [], options) : undefined;
}

/** Resolves to what stands in the way of a merge, if anything does. */
async function checkAndMerge(tree: Worktree, checker: Agent): Promise<string | undefined> {
  const { correct, problem } = await checker.ask<Check>(
    `Is this a correct and complete case of "${args.change}"?\n${(await tree.diff()) || "(No change.)"}`,
  );
  if (!correct) return `A reviewer found a problem: ${problem}`;
  const tested = await test(tree);
  if (tested?.exitCode) return `The tests fail:\n${tested.stdout}\n${tested.stderr}`;
  const { merged, conflicts } = await tree.merge();
  return merged
    ? undefined
    : `Others have changed ${conflicts.join(", ")}. Resolve the conflicts, keeping both changes.`;
}

/** Each file goes through every stage by itself, so a slow or failing one holds up no other. */
async function migrate(path: string): Promise<{ path: string; problem?: string }> {
  const move = (status: string) => report({ path, status }, "files");
  const tree = worktree(path);
  const author = agent(`Author: ${path}`, { worktree: tree });
  const checker = agent(`Checker: ${path}`, {
    system: "You check a change.",
    worktree: tree,
    readOnly: true,
  });
  let problem: string | undefined;
  try {
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      move("changing");
      await author.ask(problem ?? `In ${path}, and in other files only as far as that needs: ${args.change}`);
      move("checking");
      problem = await checkAndMerge(tree, checker);
      if (!problem) break;
    }
  } catch (error) {
    problem = String(error);
  }
  move(problem ? "needs you" : "done");
  return { path, problem };
}

phase("List the files");
const paths = await files.glob(String(args.glob));
const markers = await files.glob("{package.json,Cargo.toml,go.mod,pyproject.toml,pytest.ini}");

phase("Change, check and merge");
const results = await Promise.all(paths.map(migrate));
const unresolved = results.filter(({ problem }) => problem);

// Changes that each pass alone may still fail together.
phase("Check them together");
const together = worktree("All merged");
const tested = await test(together).catch((error) => ({ exitCode: 1, stdout: "", stderr: String(error) }));
await together.discard();

return {
  done: results.length - unresolved.length,
  testsPass: tested && tested.exitCode === 0,
  failure: tested?.exitCode ? tested.stdout + tested.stderr : undefined,
  unresolved,
  notCovered: [
    ...unresolved.map(({ path }) => `${path} was not merged. What was done for it is in its worktree.`),
    ...(tested ? [] : ["No tests were found, so the changes were only reviewed."]),
  ],
};
