import { t } from "@vscode/l10n";
import { type BudgetKind, spendingOf, spentBudgets } from "../protocol/budget";
import type { RunState } from "../protocol/state/runState";
import { budgetWords, formatCount, formatMoney, plural } from "./words";

export function amountWords(kind: BudgetKind, amount: number): string {
  if (kind === "maxCost") return formatMoney(amount);
  return kind === "maxRequests" ? plural(amount, "request") : plural(amount, "token");
}

/** As the run view's meter has it, such as "12 of 200 requests". */
export function usedWords({ settings, usage }: RunState, kind: BudgetKind): string {
  const format = kind === "maxCost" ? formatMoney : formatCount;
  return t("{0} of {1}", format(spendingOf(usage)[kind]), amountWords(kind, settings[kind]));
}

/** For a run that stopped at its budget: the limits that it reached, and no others. */
export function spentWords(state: RunState): string {
  const spent = spentBudgets(state.settings, state.usage).map((kind) => usedWords(state, kind));
  return spent.length > 0
    ? spent.reduce((left, right) => t("{0}, {1}", left, right))
    : budgetWords(state.settings);
}
