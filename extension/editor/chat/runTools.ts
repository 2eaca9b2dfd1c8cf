import { t } from "@vscode/l10n";
import { abortable } from "../../base/signals";
import type { RunPart } from "../../app/tools/runText";
import { Refusal } from "../../protocol/errors";
import type { RunState, RunStatus } from "../../protocol/state/runState";
import * as control from "../commands/control";
import { confirm } from "../ui/notify";
import { oneLine } from "../ui/plainText";
import { isResumable } from "../runs/runFilters";
import { runTitle } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { runLine, runPartText, runText, statusText } from "./english";
import type { ChatParts } from "./parts";
import { DECLINED } from "./scriptTools";
import { allRuns, stateOf } from "./workspace";

interface RunInput {
  run_id: string;
}

export async function listRuns(
  { services }: ChatParts,
  { limit = 20, statuses }: { limit?: number; statuses?: RunStatus[] },
) {
  const runs = await allRuns(services, ({ status }) => !statuses?.length || statuses.includes(status));
  const lines = runs.slice(0, limit).map(({ summary }) => runLine(summary));
  const older = runs.length > limit ? [`And ${runs.length - limit} older.`] : [];
  return [...lines, ...older].join("\n") || "There are no such runs.";
}

export async function getRun({ services }: ChatParts, input: RunInput & { part?: RunPart; page?: number }) {
  const state = await stateOf(await services.findRun(input.run_id));
  return input.part ? runPartText(state, input.part, input.page) : runText(state);
}

/** A permission request does not end the wait: the model could do nothing about it but ask again. */
export async function waitForRun(
  { services }: ChatParts,
  { run_id, timeoutMs = 600_000 }: RunInput & { timeoutMs?: number },
  signal: AbortSignal,
) {
  const run = await services.findRun(run_id);
  let stopWatching = () => {};
  let timer: NodeJS.Timeout | undefined;
  const woken = new Promise<RunState | undefined>((resolve, reject) => {
    timer = setTimeout(resolve, timeoutMs, undefined);
    const look = (_events: unknown, state: RunState) => {
      if (state.status !== "running" || state.questions.length + state.holes.length > 0) resolve(state);
    };
    stopWatching = run.runs.watch(run_id, look, reject);
  });
  const state = await abortable(signal, () => woken).finally(() => {
    clearTimeout(timer);
    stopWatching();
  });
  return state ? runText(state) : `The wait timed out.\n${runText(await stateOf(run))}`;
}

export async function stopRun({ services }: ChatParts, { run_id }: RunInput) {
  await (await services.findRun(run_id)).runs.control(run_id, { kind: "stop", reason: "model" });
  return "It has stopped, and can be resumed.";
}

export async function resumeRun({ services, launcher }: ChatParts, { run_id }: RunInput) {
  const run = await services.findRun(run_id);
  if (!isResumable(run.summary)) {
    throw new Refusal(`Only a stopped run can be resumed, and this one is: ${statusText(run.summary)}.`);
  }
  return (await control.resumeRun(launcher, run)) ? "It has resumed." : DECLINED;
}

export async function resolveQuestion(
  { services }: ChatParts,
  { question_id: questionId, answer }: { question_id: string; answer: string },
) {
  requireTrust();
  for (const run of await allRuns(services, ({ status }) => status === "running")) {
    const { runId, questions, steps } = await stateOf(run);
    const open = questions.find((question) => question.questionId === questionId);
    if (!open) continue;
    // Only a subagent's is chat's to answer. Any other may be "shall I go ahead?" or "run this command again?".
    if (steps[open.nodeId]?.input.kind !== "ask") {
      const question = t("{0} asks you: {1}", runTitle(run.summary), oneLine(open.question, 400));
      if (!(await confirm(question, t("Chat would answer: {0}", answer), t("Send Answer")))) return DECLINED;
    }
    await run.runs.control(runId, { kind: "answer", questionId, answer });
    return "Answered.";
  }
  throw new Refusal(
    `No running workflow waits on the question ${questionId}. dwf_getWorkflowRun lists the open ones.`,
  );
}
