import { t } from "@vscode/l10n";
import { type Budget, raisesBudget } from "../protocol/settings";
import type { RunState } from "../protocol/state/runState";
import { tokensAgainstBudget } from "../protocol/usage";
import { runTitle } from "../wording/runs";
import { budgetWords } from "../wording/words";
import type { Project } from "./project";
import { resume } from "./resume";

/** Requests in flight can carry the spending past its cap, so a raise counts from what was spent. */
export function raisedBudget({ settings, usage }: RunState, factor: number): Budget {
  return {
    maxRequests: Math.max(settings.maxRequests, usage.requests, 1) * factor,
    maxTokens: Math.max(settings.maxTokens, tokensAgainstBudget(usage), 1) * factor,
    maxCost: Math.max(settings.maxCost, usage.costUsd ?? 0, 0.01) * factor,
  };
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
export async function setBudget(project: Project, state: RunState, settings: Budget, agreed = false) {
  if (state.status !== "running") return void (await resume(project, state.runId, { settings, agreed }));
  if (!agreed) await confirmIfRaised(project, state, settings);
  await project.runs.control(state.runId, { kind: "retune", settings });
}
