import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { StepId } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { statusWords } from "../../wording/words";
import { Declined } from "../../app/person";
import { setBudget } from "../../app/budget";
import { needsBudget, idOf, needsOf } from "../../protocol/state/selectors";
import { resumeOrGuide } from "../runs/following";
import type { Prompts } from "../needsYou/prompts";
import { confirm } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import type { LocatedRun } from "../services";
import { runTitle, askerOf } from "../../wording/runs";
import { needWords } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { pickBudget } from "./budget";

/** `byHand`: the user clicked this run's own row or button, so they need not be asked again before it spends. */
export type ChosenRun = LocatedRun & { byHand?: boolean };

export async function answer(
  prompts: Prompts,
  { runs }: LocatedRun,
  state: RunState,
  id?: string,
): Promise<void> {
  requireTrust();
  const items = needsOf(state)
    .filter((need) => !id || idOf(need) === id)
    .map((need) => ({
      label: withoutIcons(oneLine("question" in need ? need.question : need.subject)),
      description: withoutIcons(needWords(state, need)),
      need,
    }));
  if (items.length === 0 && !id && state.holes.length > 0)
    return vscode.commands.executeCommand("dwf.fillHole", state.runId);
  if (items.length === 0) throw new Refusal(t("That is no longer waiting for an answer."));
  const chosen =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { placeHolder: t("Choose what to answer") });
  if (chosen) await prompts.ask(runs, state, chosen.need);
}

function requireRunning({ summary }: LocatedRun): void {
  if (summary.status !== "running")
    throw new Refusal(t("There is nothing to stop. {0}: {1}.", summary.name, statusWords(summary)));
}

export async function stopRun(run: LocatedRun): Promise<void> {
  requireRunning(run);
  await run.runs.control(run.summary.runId, { kind: "stop", reason: "user" });
}

async function pickOpenAsk(state: RunState): Promise<StepId | undefined> {
  const items = Object.values(state.steps).flatMap(({ nodeId, input, status }) =>
    input.kind === "ask" && (status === "running" || status === "waiting")
      ? {
          label: withoutIcons(askerOf(state, nodeId)),
          description: withoutIcons(oneLine(input.instructions)),
          nodeId,
        }
      : [],
  );
  if (items.length === 0) throw new Refusal(t("No ask of this run is at work."));
  return (
    await vscode.window.showQuickPick(items, {
      placeHolder: t("Choose an ask"),
      matchOnDescription: true,
    })
  )?.nodeId;
}

export async function stopAsk(run: LocatedRun, state: RunState, named?: StepId): Promise<void> {
  requireRunning(run);
  const nodeId = named ?? (await pickOpenAsk(state));
  if (nodeId) await run.runs.control(state.runId, { kind: "stopAsk", nodeId });
}

export async function retryAsk(run: ChosenRun, state: RunState, named?: StepId): Promise<void> {
  const nodeId = named ?? (await pickOpenAsk(state));
  if (!nodeId) return;
  if (!run.byHand) {
    const question = t("Retry this ask of {0}?", runTitle(run.summary));
    const detail = t("{0} starts over, and its requests are paid for again.", askerOf(state, nodeId));
    if (!(await confirm(question, detail, t("Retry")))) return;
  }
  await run.runs.control(state.runId, { kind: "retryAsk", nodeId });
}

export async function raiseBudget(run: ChosenRun, state: RunState): Promise<void> {
  const budget = await pickBudget(state);
  if (!budget) throw new Declined();
  await setBudget(run, state, budget, run.byHand);
}

export async function resumeRun(run: ChosenRun): Promise<void> {
  const { runId } = run.summary;
  if (needsBudget(run.summary)) await raiseBudget(run, (await run.runs.load(runId)).state);
  else await resumeOrGuide(run, runId, { agreed: run.byHand });
}
