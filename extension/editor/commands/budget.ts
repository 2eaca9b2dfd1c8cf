import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { RunState } from "../../protocol/state/runState";
import type { Budget } from "../../protocol/settings";
import { raisedBudget } from "../../app/budget";
import { formatUsage, budgetWords } from "../../wording/words";

const FACTORS = [2, 5, 10];

export async function pickBudget(state: RunState): Promise<Budget | undefined> {
  const items = FACTORS.map((factor) => {
    const budget = raisedBudget(state, factor);
    return { label: budgetWords(budget), description: `${factor}×`, budget };
  });
  const title = state.status === "running" ? t("Raise the budget") : t("Raise the budget and resume");
  const placeHolder = t("Spent {0}, of {1}", formatUsage(state.usage), budgetWords(state.settings));
  return (await vscode.window.showQuickPick(items, { title, placeHolder }))?.budget;
}
