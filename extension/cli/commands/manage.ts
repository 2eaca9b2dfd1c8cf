import { answerQuestion } from "../../app/answer";
import { deleteRun } from "../../app/deleteRun";
import { undo as undoRun } from "../../app/undo";
import { formatBytes } from "../../wording/words";
import { findRun, openProject } from "../project";
import { startSqlite } from "../sqlite";
import { EXIT, labelled, print } from "../terminal";

export async function stop(run: string): Promise<number> {
  const { runs, runId } = await findRun(run);
  await runs.control(runId, { kind: "stop", reason: "user" });
  print(`Stopped ${runId}.`);
  return EXIT.ok;
}

export async function answer(questionId: string, text: string): Promise<number> {
  await answerQuestion([openProject()], questionId, text, "user");
  print("Answered.");
  return EXIT.ok;
}

export async function undo(run: string, flags: { yes?: boolean; leftOver?: boolean }): Promise<number> {
  startSqlite();
  const { runId, ...project } = await findRun(run, { yes: flags.yes });
  const result = await undoRun(project, runId, flags);
  print(
    result
      ? labelled([
          ["Restored", result.restored],
          ["Kept", result.kept.map((path) => `${path} (edited again since)`)],
          ["Note", ["The effects of commands are not undone."]],
        ])
      : "Its subagents have no edits to undo. The effects of commands are not covered.",
  );
  return EXIT.ok;
}

export async function remove(run: string, flags: { yes?: boolean }): Promise<number> {
  const { runId, ...project } = await findRun(run, flags);
  print(`Deleted ${runId} (${formatBytes(await deleteRun(project, runId))}).`);
  return EXIT.ok;
}
