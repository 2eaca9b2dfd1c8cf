import { t } from "@vscode/l10n";
import { Refusal } from "../protocol/errors";
import { runTitle } from "../wording/runs";
import { oneLine } from "../wording/text";
import type { Project } from "./project";

/** Answers a question in whichever run waits on it. */
export async function answerQuestion(
  projects: Project[],
  questionId: string,
  answer: string,
  from: "user" | "model",
) {
  for (const project of projects) {
    project.requireTrust();
    for (const { runId, status } of await project.runs.list()) {
      if (status !== "running") continue;
      const { origin, questions, steps } = (await project.runs.load(runId)).state;
      const open = questions.find((question) => question.questionId === questionId);
      if (!open) continue;
      // A model may answer a subagent. Any other question may be "shall I go ahead?", which is the user's to answer.
      if (from === "model" && steps[open.nodeId]?.input.kind !== "ask") {
        await project.person.confirm({
          topic: "answer",
          question: t("{0} asks you: {1}", runTitle(origin!), oneLine(open.question, 400)),
          detail: t("Chat would answer: {0}", answer),
          action: t("Send Answer"),
        });
      }
      return project.runs.control(runId, { kind: "answer", questionId, answer });
    }
  }
  throw new Refusal(
    `No running workflow waits on the question ${questionId}. If its run has stopped, resume it first.`,
  );
}
