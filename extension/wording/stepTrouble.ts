import { t } from "@vscode/l10n";
import { exitCodeOf } from "../protocol/panels/messages";
import type { StepState } from "../protocol/state/runState";
import { conflictsOf } from "../protocol/worktrees";

/** A command completes whatever its exit code, and a merge despite a conflict. Neither deserves a green tick. */
export function troubleWords({ input, outcome }: StepState): string | undefined {
  if (input.kind !== "world") return undefined;
  const exitCode = exitCodeOf(outcome);
  if (exitCode) return t("exit code {0}", exitCode);
  return conflictsOf(outcome) && t("in conflict");
}
