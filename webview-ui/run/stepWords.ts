import { t } from "@vscode/l10n";
import type { Usage } from "../../extension/protocol/usage";
import type { StepState, StepStatus } from "../../extension/protocol/state/runState";
import { troubleWords } from "../../extension/wording/stepTrouble";
import { formatCount } from "../../extension/wording/words";
import { STATUS_LOOKS } from "../graph/progress";
import type { RunModel } from "./RunModel";

const WAITS = {
  provider: t("waiting for the model's provider"),
  answer: t("waiting for your answer"),
  permission: t("waiting for your permission"),
};

export function stepIcon(step: StepState): { name: string; tone: string } {
  if (troubleWords(step)) return { name: "warning", tone: "warning" };
  // As in the sidebar, only a wait for the user has the bell.
  if (step.waitingFor)
    return { name: step.waitingFor === "provider" ? "watch" : "bell-dot", tone: "waiting" };
  return { name: STATUS_LOOKS[step.status].icon, tone: step.status };
}

export function stepStatusWords(step: StepState): string {
  const trouble = troubleWords(step);
  if (trouble) return trouble;
  return step.waitingFor ? WAITS[step.waitingFor] : STATUS_LOOKS[step.status].word;
}

export function tokenCount(tokens: number, { estimated }: Usage): string {
  return `${estimated ? "≈" : ""}${formatCount(tokens)}`;
}

export function tokenWords(usage: Usage): string {
  const { tokens, inputTokens = 0, cachedTokens = 0, outputTokens = 0 } = usage;
  const total = t("{0} tokens", tokenCount(tokens, usage));
  // Runs stored in journal format 1 have only the total.
  if (inputTokens + cachedTokens + outputTokens !== tokens) return total;
  return t(
    "{0} ({1} in, {2} cached, {3} out)",
    total,
    ...[inputTokens, cachedTokens, outputTokens].map(formatCount),
  );
}

export interface Span {
  status: StepStatus;
  from: number;
  to: number;
}

/** The stretches that a step spent queued, working and waiting, on the run's clock. */
export function spansOf({ timeline }: StepState, run: RunModel): Span[] {
  return timeline.flatMap(({ status, at }, index) => {
    if (status !== "queued" && status !== "running" && status !== "waiting") return [];
    const next = timeline[index + 1];
    return [{ status, from: run.clock(at), to: next ? run.clock(next.at) : run.elapsed }];
  });
}

export function timeSpent(spans: Span[], status: StepStatus): number {
  return spans.reduce((sum, span) => sum + (span.status === status ? span.to - span.from : 0), 0);
}
