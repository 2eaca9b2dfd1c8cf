import * as vscode from "vscode";
import type { RunState } from "../../protocol/state/runState";
import type { Budget } from "../../protocol/settings";
import type { RunSummary } from "../../protocol/state/summary";
import { formatUsage, budgetWords } from "../../wording/words";
import { confirm } from "../ui/notify";
import { runTitle } from "../ui/words";

const FACTORS = [2, 5, 10];

/** Requests in flight can carry the tokens past their cap, so a raise counts from what was spent. */
export function raisedBudget({ settings, usage }: RunState, factor: number): Budget {
  return {
    maxRequests: Math.max(settings.maxRequests, 1) * factor,
    maxTokens: Math.max(settings.maxTokens, usage.tokens, 1) * factor,
    maxCost: Math.max(settings.maxCost, usage.costUsd ?? 0, 0.01) * factor,
  };
}

export function confirmRaise(summary: RunSummary, from: Budget, to: Budget): Promise<boolean> {
  return confirm(
    vscode.l10n.t("Raise the budget of {0}?", runTitle(summary)),
    vscode.l10n.t("From {0} to {1}.", budgetWords(from), budgetWords(to)),
    vscode.l10n.t("Raise Budget"),
  );
}

export async function pickBudget(state: RunState): Promise<Budget | undefined> {
  const items = FACTORS.map((factor) => {
    const budget = raisedBudget(state, factor);
    return { label: budgetWords(budget), description: `${factor}×`, budget };
  });
  const title =
    state.status === "running"
      ? vscode.l10n.t("Raise the budget")
      : vscode.l10n.t("Raise the budget and resume");
  const placeHolder = vscode.l10n.t(
    "Spent {0}, of {1}",
    formatUsage(state.usage),
    budgetWords(state.settings),
  );
  return (await vscode.window.showQuickPick(items, { title, placeHolder }))?.budget;
}
