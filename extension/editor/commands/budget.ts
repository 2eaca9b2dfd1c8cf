import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { raisedBudget } from "../../app/budget";
import { Declined } from "../../app/person";
import { type BudgetKind, spendingOf, spentBudgets } from "../../protocol/budget";
import { type Budget, BUDGETS, LIMIT_LABELS } from "../../protocol/settings";
import type { RunState } from "../../protocol/state/runState";
import { amountWords, usedWords } from "../../wording/budget";

const FACTORS = [2, 5, 10];

async function pickKind(state: RunState, title: string): Promise<BudgetKind> {
  const items = BUDGETS.map((budget) => ({
    label: LIMIT_LABELS[budget](),
    description: usedWords(state, budget),
    budget,
  }));
  const options = { title, placeHolder: t("Which budget?"), ignoreFocusOut: true };
  const chosen = await vscode.window.showQuickPick(items, options);
  if (!chosen) throw new Declined();
  return chosen.budget;
}

/** The first row takes a typed number. The others then go, or one that matched its digits could take the Enter. */
function pickAmount(state: RunState, kind: BudgetKind, title: string): Promise<number> {
  const least = Math.max(state.settings[kind], spendingOf(state.usage)[kind]);
  const amountIn = (text: string) => {
    const amount = Number(text.replace(/[$,_\s]/g, ""));
    const isValid = kind === "maxCost" ? Number.isFinite(amount) : Number.isSafeInteger(amount);
    return isValid && amount > least ? amount : undefined;
  };
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { amount?: number }>();
  const offer = (text: string) => {
    const typed = amountIn(text);
    const own = typed ? amountWords(kind, typed) : t("Type an amount above {0}", amountWords(kind, least));
    pick.items = [
      { label: own, iconPath: new vscode.ThemeIcon("edit"), alwaysShow: true },
      ...(text ? [] : FACTORS).map((factor) => {
        const amount = raisedBudget(state, factor)[kind];
        const iconPath = new vscode.ThemeIcon("fold-up");
        return { label: amountWords(kind, amount), description: `${factor}×`, iconPath, amount };
      }),
    ];
  };
  pick.title = title;
  pick.ignoreFocusOut = true;
  pick.placeholder = t("It has used {0}", usedWords(state, kind));
  offer("");
  return new Promise((resolve, reject) => {
    pick.onDidChangeValue(offer);
    pick.onDidAccept(() => {
      const amount = pick.selectedItems[0]?.amount ?? amountIn(pick.value);
      if (!amount) return;
      resolve(amount);
      pick.hide();
    });
    pick.onDidHide(() => {
      reject(new Declined());
      pick.dispose();
    });
    pick.show();
  });
}

/** Asks for each budget that is spent. If none is, the user chooses one. */
export async function pickRaise(state: RunState): Promise<Partial<Budget>> {
  const title = state.status === "running" ? t("Raise the budget") : t("Raise the budget and resume");
  const spent = spentBudgets(state.settings, state.usage);
  const raise: Partial<Budget> = {};
  for (const kind of spent.length > 0 ? spent : [await pickKind(state, title)])
    raise[kind] = await pickAmount(state, kind, title);
  return raise;
}
