// The tools for following and steering runs.
import { Refusal } from "../../protocol/errors";
import type { RunStatus } from "../../protocol/state/runState";
import { canResume, needsBudget } from "../../protocol/state/selectors";
import { inEnglish } from "../../wording/language";
import { statusWords } from "../../wording/words";
import { answerQuestion } from "../answer";
import { askRecord } from "../askRecord";
import { raisedBudget } from "../budget";
import { allRuns, findRun, stateOf } from "../folders";
import { resume } from "../resume";
import { askText, runLine, type RunPart, runPartText, runText } from "./runText";
import { count, defineTool, RUN_ID, text } from "./tool";
import { waitForRun } from "./waiting";

export const listWorkflowRuns = defineTool<{ limit?: number; statuses?: RunStatus[] }>({
  name: "dwf_listWorkflowRuns",
  reference: "workflowRuns",
  icon: "list-unordered",
  onlyReads: true,
  description: "Lists this workspace's workflow runs, newest first.",
  properties: {
    limit: count("By default 20.", 1, 50),
    statuses: {
      type: "array",
      description: "Only runs in these states.",
      items: { type: "string", enum: ["running", "completed", "errored", "stopped"] },
    },
  },
  async run({ limit = 20, statuses = [] }, { host }) {
    const all = await allRuns(await host.projects());
    const runs = all.filter(({ summary }) => statuses.length === 0 || statuses.includes(summary.status));
    const lines = inEnglish(() => runs.slice(0, limit).map(({ summary }) => runLine(summary)));
    const older = runs.length > limit ? [`And ${runs.length - limit} older.`] : [];
    return [...lines, ...older].join("\n") || "There are no such runs.";
  },
});

export const getWorkflowRun = defineTool<{ run_id: string; part?: RunPart; ask?: string; page?: number }>({
  name: "dwf_getWorkflowRun",
  reference: "workflowRun",
  icon: "info",
  onlyReads: true,
  description:
    "Gives a run as it is now: phases, subagents, failures, open questions and holes, reports and result. Do not poll: use dwf_waitForWorkflowRun. A long part is cut short; name it to read it by page.",
  properties: {
    run_id: RUN_ID,
    part: {
      type: "string",
      description: "Only this part, whole.",
      enum: ["result", "reports", "failures", "questions", "holes", "dashboards", "asks", "script"],
    },
    ask: text("Only this ask's answer and transcript, by its id or its subagent's name."),
    page: count("The page of that part, from 1."),
  },
  required: ["run_id"],
  async run({ run_id, part, ask, page }, { host }) {
    const run = await findRun(await host.projects(), run_id);
    if (ask) return askText(await askRecord(run.runs, run.summary.runId, ask), page);
    const state = await stateOf(run);
    return part ? runPartText(state, part, page) : runText(state);
  },
});

export const waitForWorkflowRun = defineTool<{ run_id: string; timeoutMs?: number }>({
  name: "dwf_waitForWorkflowRun",
  reference: "waitForWorkflow",
  icon: "watch",
  onlyReads: true,
  description:
    "Waits until a run ends or needs someone, then gives what dwf_getWorkflowRun does. The run goes on without you, so wait only if the user wants its result in this chat.",
  properties: { run_id: RUN_ID, timeoutMs: count("By default 600000.", 1000, 3600000) },
  required: ["run_id"],
  async run({ run_id, timeoutMs = 600_000 }, { host, signal }) {
    const run = await findRun(await host.projects(), run_id);
    const state = await waitForRun(run.runs, run_id, timeoutMs, signal);
    return state ? runText(state) : `The wait timed out.\n${runText(await stateOf(run))}`;
  },
});

export const stopWorkflowRun = defineTool<{ run_id: string }>({
  name: "dwf_stopWorkflowRun",
  reference: "stopWorkflow",
  icon: "debug-stop",
  description: "Stops a running workflow. Nothing is lost, and it can be resumed.",
  properties: { run_id: RUN_ID },
  required: ["run_id"],
  async run({ run_id }, { host }) {
    const { runs } = await findRun(await host.projects(), run_id);
    await runs.control(run_id, { kind: "stop", reason: "model" });
    return "It has stopped, and can be resumed.";
  },
});

export const resumeWorkflowRun = defineTool<{ run_id: string }>({
  name: "dwf_resumeWorkflowRun",
  reference: "resumeWorkflow",
  icon: "debug-continue",
  description:
    "Continues a stopped run where it left off, once the user agrees. Call it only when the user asks. A run that completed or errored needs dwf_amendWorkflow.",
  properties: { run_id: RUN_ID },
  required: ["run_id"],
  async run({ run_id }, { host }) {
    const run = await findRun(await host.projects(), run_id);
    if (!canResume(run.summary))
      throw new Refusal(
        `Only a stopped run can be resumed, and this one is: ${inEnglish(() => statusWords(run.summary))}.`,
      );
    const settings = needsBudget(run.summary) ? raisedBudget(await stateOf(run), 2) : undefined;
    await resume(run, run_id, { settings });
    return "It has resumed.";
  },
});

export const resolveWorkflowQuestion = defineTool<{ question_id: string; answer: string }>({
  name: "dwf_resolveWorkflowQuestion",
  reference: "answerWorkflow",
  icon: "comment-discussion",
  description:
    "Answers a question that a run is waiting on. Your words reach the asker unchanged. If you do not know, ask the user first. It cannot grant a permission.",
  properties: {
    question_id: text("The question's id, dwfq-…"),
    answer: { type: "string", description: "The answer.", minLength: 1 },
  },
  required: ["question_id", "answer"],
  async run({ question_id, answer }, { host }) {
    await answerQuestion(await host.projects(), question_id, answer, "model");
    return "Answered.";
  },
});
