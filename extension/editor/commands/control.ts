import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { StepId } from "../../protocol/events";
import type { RunState } from "../../protocol/state/runState";
import { statusWords } from "../../wording/words";
import { raiseBudget } from "../../app/budget";
import { canResume, needsBudget, idOf, needsOf } from "../../protocol/state/selectors";
import { announcePause } from "../needsYou/pause";
import { resumeOrGuide } from "../runs/following";
import type { Prompts } from "../needsYou/prompts";
import { confirm } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import type { LocatedRun } from "../services";
import { runTitle, askerOf, whyNoResume } from "../../wording/runs";
import { needWords } from "../ui/words";
import { requireTrust } from "../workspaceGuards";
import { pickRaise } from "./budget";

/** `byHand`: the user clicked this run's own row or button, so they need not be asked again before it spends. */
export type ChosenRun = LocatedRun & { byHand?: boolean };

export async function answer(
  prompts: Prompts,
  { runs, summary }: LocatedRun,
  state: RunState,
  id?: string,
): Promise<void> {
  requireTrust();
  if (summary.pause && !id) return announcePause(runs, summary);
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
  if (!run.summary.pause) requireRunning(run);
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
    const detail = t(
      "{0} sends its current request again, and that is paid for again. Its earlier work is kept.",
      askerOf(state, nodeId),
    );
    if (!(await confirm(question, detail, t("Retry")))) return;
  }
  await run.runs.control(state.runId, { kind: "retryAsk", nodeId });
}

export async function pickAndRaiseBudget(run: ChosenRun, state: RunState): Promise<void> {
  if (run.summary.status !== "running") requireResumable(run);
  await raiseBudget(run, state.runId, await pickRaise(state), run.byHand);
}

/** Checked before the user is asked to choose anything, since the button may be on an old notification. */
export function requireResumable({ summary }: LocatedRun): void {
  if (summary.status === "running") throw new Refusal(t("{0} is already running.", runTitle(summary)));
  if (!canResume(summary)) throw new Refusal(whyNoResume(summary));
}

export async function resumeRun(run: ChosenRun): Promise<void> {
  const { runId, status } = run.summary;
  // The second half of a double click.
  if (status === "running" && run.byHand) return;
  requireResumable(run);
  if (needsBudget(run.summary)) await pickAndRaiseBudget(run, (await run.runs.load(runId)).state);
  else await resumeOrGuide(run, runId, { agreed: run.byHand });
}
