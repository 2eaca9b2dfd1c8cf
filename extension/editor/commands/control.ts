import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { NodeId } from "../../protocol/events";
import type { RunState } from "../../protocol/runState";
import { formatBytes } from "../../protocol/wording";
import type { Launcher } from "../launcher";
import { idOf, needsOf, type Prompts } from "../needsYou/prompts";
import { confirm } from "../notify";
import { oneLine, withoutIcons } from "../plainText";
import type { LocatedRun } from "../services";
import { needWords, subagentOf } from "../words";
import { requireTrust } from "../workspaceGuards";
import { pickBudget, raisedBudget } from "./budget";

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
  if (items.length === 0) throw new Refusal(vscode.l10n.t("That is no longer waiting for an answer."));
  const chosen =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, { placeHolder: vscode.l10n.t("Choose what to answer") });
  if (chosen) await prompts.ask(runs, state, chosen.need);
}

export async function pickOpenAsk(state: RunState): Promise<NodeId | undefined> {
  const items = Object.values(state.nodes).flatMap(({ nodeId, input, status }) =>
    input.kind === "ask" && (status === "running" || status === "waiting")
      ? {
          label: withoutIcons(subagentOf(state, nodeId)),
          description: withoutIcons(oneLine(input.instructions)),
          nodeId,
        }
      : [],
  );
  if (items.length === 0) throw new Refusal(vscode.l10n.t("No ask of this run is at work."));
  return (
    await vscode.window.showQuickPick(items, {
      placeHolder: vscode.l10n.t("Choose an ask"),
      matchOnDescription: true,
    })
  )?.nodeId;
}

/** Given a factor, it asks nothing. A stopped run is resumed too. */
export async function raiseBudget(
  launcher: Launcher,
  run: LocatedRun,
  state: RunState,
  factor?: number,
): Promise<void> {
  const settings = factor ? raisedBudget(state, factor) : await pickBudget(state);
  if (!settings) return;
  if (state.status === "running") await run.runs.control(state.runId, { kind: "retune", settings });
  else await launcher.resume(run, settings);
}

export async function deleteRun({ runs, summary }: LocatedRun): Promise<void> {
  const size = formatBytes(await runs.sizeOf(summary.runId));
  const detail = vscode.l10n.t(
    "This frees {0}. Its answers and artifacts are lost, and it can no longer be resumed or undone. Workspace files are not touched.",
    size,
  );
  if (
    await confirm(
      vscode.l10n.t("Delete this run of {0}?", oneLine(summary.name, 80)),
      detail,
      vscode.l10n.t("Delete"),
    )
  )
    await runs.delete(summary.runId);
}
