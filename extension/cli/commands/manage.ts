import { answerQuestion } from "../../app/answer";
import { deleteRun } from "../../app/deleteRun";
import { formatBytes } from "../../wording/words";
import { findRun, openProject } from "../project";
import { EXIT, print } from "../terminal";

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

export async function remove(run: string, flags: { yes?: boolean }): Promise<number> {
  const { runId, ...project } = await findRun(run, flags);
  print(`Deleted ${runId} (${formatBytes(await deleteRun(project, runId))}).`);
  return EXIT.ok;
}
