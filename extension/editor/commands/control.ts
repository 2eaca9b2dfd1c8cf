import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { StepId } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { formatBytes, statusWords } from "../../wording/words";
import type { Launcher } from "../runs/launcher";
import { idOf, needsOf, type Prompts } from "../needsYou/prompts";
import { confirm } from "../ui/notify";
import { oneLine, withoutIcons } from "../ui/plainText";
import type { LocatedRun } from "../services";
import { needWords, runTitle, subagentOf } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { confirmRaise, pickBudget } from "./budget";

/** `byHand` says that the user clicked this run's own row or button, which is their word for spending on it. */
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
          label: withoutIcons(subagentOf(state, nodeId)),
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
    const detail = t("{0} starts over, and its requests are paid for again.", subagentOf(state, nodeId));
    if (!(await confirm(question, detail, t("Retry")))) return;
  }
  await run.runs.control(state.runId, { kind: "retryAsk", nodeId });
}

/** A stopped run is resumed too. False if the user declined. */
export async function raiseBudget(launcher: Launcher, run: ChosenRun, state: RunState): Promise<boolean> {
  const settings = await pickBudget(state);
  if (!settings) return false;
  if (state.status !== "running") return launcher.resume(run, { settings, agreed: run.byHand });
  // A command can accept a quick-pick, but not a dialog.
  if (!run.byHand && !(await confirmRaise(run.summary, state.settings, settings))) return false;
  await run.runs.control(state.runId, { kind: "retune", settings });
  return true;
}

/** False if the user declined. */
export async function resumeRun(launcher: Launcher, run: ChosenRun): Promise<boolean> {
  const { runId, reason, rehearsal } = run.summary;
  // A rehearsal's "budget" is its fixed cap on steps.
  if (reason !== "budget" || rehearsal) return launcher.resume(run, { agreed: run.byHand });
  return raiseBudget(launcher, run, (await run.runs.load(runId)).state);
}

export async function deleteRun({ runs, summary }: LocatedRun): Promise<void> {
  const size = formatBytes(await runs.sizeOf(summary.runId));
  const detail = t(
    "This frees {0}. Its answers and artifacts are lost, and it can no longer be resumed or undone. Workspace files are not touched.",
    size,
  );
  if (await confirm(t("Delete this run of {0}?", oneLine(summary.name, 80)), detail, t("Delete")))
    await runs.delete(summary.runId);
}
