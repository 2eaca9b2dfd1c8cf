/* zcode-workflow
description: Make one change in many files, with a second subagent checking each as soon as it is done.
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

artifact.board("files", {
  key: "path",
  status: "status",
  columns: ["changing", "checking", "done", "needs you"],
});

/** Each file goes through both stages by itself, so a slow one holds up no other. */
async function migrate(path: string): Promise<{ path: string } & Check> {
  const move = (status: string) => report({ path, status }, "files");
  const author = agent(`Author: ${path}`);
  const checker = agent(`Checker: ${path}`, "You check a change. You never edit files.");
  const check = async () =>
    checker.ask<Check>(
      `Is this a correct and complete case of "${args.change}"?\n${await git.diff(undefined, path)}`,
    );

  move("changing");
  await author.ask(`In ${path}, and in no other file: ${args.change}`);
  move("checking");
  let result = await check();
  if (!result.correct) {
    await author.ask(`A reviewer found a problem. Fix it: ${result.problem}`);
    result = await check();
  }
  move(result.correct ? "done" : "needs you");
  return { path, ...result };
}

phase("List the files");
const paths = await files.glob(String(args.glob));

phase("Change and check");
const results = await Promise.all(paths.map(migrate));

return {
  done: results.filter((result) => result.correct).length,
  unresolved: results.filter((result) => !result.correct),
};
