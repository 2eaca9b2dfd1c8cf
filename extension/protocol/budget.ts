import { t } from "@vscode/l10n";
import { Refusal } from "./errors";
import { type Budget, BUDGETS } from "./settings";
import { tokensAgainstBudget, type Usage } from "./usage";

export type BudgetKind = keyof Budget;

/** What counts against each budget. */
export function spendingOf(usage: Usage): Budget {
  return { maxRequests: usage.requests, maxTokens: tokensAgainstBudget(usage), maxCost: usage.costUsd ?? 0 };
}

/** The budgets that allow no further request. A cost budget of 0 still allows free ones. */
export function spentBudgets(budget: Budget, usage: Usage): BudgetKind[] {
  const spent = spendingOf(usage);
  return BUDGETS.filter((kind) => spent[kind] >= budget[kind] && (kind !== "maxCost" || spent[kind] > 0));
}

/** A raise may have been worked out long ago, as for an old notification, so it never lowers anything. */
export function withRaise(budget: Budget, raise: Partial<Budget>): Partial<Budget> {
  const raised = BUDGETS.filter((kind) => (raise[kind] ?? 0) > budget[kind]);
  if (raised.length === 0) throw new Refusal(t("The budget has been raised since, so nothing was changed."));
  return Object.fromEntries(raised.map((kind) => [kind, raise[kind]]));
}
