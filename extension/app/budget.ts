import { t } from "@vscode/l10n";
import { spendingOf, spentBudgets, withRaise } from "../protocol/budget";
import { type Budget, raisesBudget } from "../protocol/settings";
import type { RunState } from "../protocol/state/runState";
import { runTitle } from "../wording/runs";
import { budgetWords } from "../wording/words";
import type { Project } from "./project";
import { resume } from "./resume";

/** Requests in flight can carry the spending past its cap, so a raise counts from what was spent. */
export function raisedBudget({ settings, usage }: RunState, factor: number): Budget {
  const spent = spendingOf(usage);
  return {
    maxRequests: Math.max(settings.maxRequests, spent.maxRequests, 1) * factor,
    maxTokens: Math.max(settings.maxTokens, spent.maxTokens, 1) * factor,
    maxCost: Math.max(settings.maxCost, spent.maxCost, 0.01) * factor,
  };
}

/** Only the limits that the run has reached, since those are what the user is told of. */
export function doubledWhereSpent(state: RunState): Partial<Budget> {
  const doubled = raisedBudget(state, 2);
  return Object.fromEntries(spentBudgets(state.settings, state.usage).map((kind) => [kind, doubled[kind]]));
}

/** The budget is part of what the user approved, so only they can raise it. Anyone may lower it. */
export async function confirmIfRaised({ person }: Project, { origin, settings }: RunState, to: Budget) {
  if (!raisesBudget(settings, to)) return;
  await person.confirm({
    topic: "budget",
    question: t("Raise the budget of {0}?", runTitle(origin!)),
    detail: t("From {0} to {1}.", budgetWords(settings), budgetWords(to)),
    action: t("Raise Budget"),
  });
}

/** A stopped run is resumed too. `agreed`: the user has just clicked this run's own button. */
export async function raiseBudget(project: Project, runId: string, raise: Partial<Budget>, agreed = false) {
  const { state } = await project.runs.load(runId, "brief");
  const settings = withRaise(state.settings, raise);
  if (state.status !== "running") return void (await resume(project, runId, { raise, agreed }));
  if (!agreed) await confirmIfRaised(project, state, { ...state.settings, ...settings });
  await project.runs.control(runId, { kind: "retune", settings });
}
