import type * as vscode from "vscode";
import { plural } from "../protocol/wording";
import { command, notify } from "./notify";
import type { RunDirectory } from "./runDirectory";
import { runTitle } from "./words";

const OFFERED = "offeredResumes";

/** Offers to resume a run whose owner went away, once for each interruption. */
export function offerResumes(directory: RunDirectory, memory: vscode.Memento): vscode.Disposable {
  const offered = { ...memory.get<Record<string, number>>(OFFERED) };
  return directory.onDidChange(() => {
    const fresh = directory.all
      .map(({ summary }) => summary)
      .filter(
        ({ runId, reason, rehearsal, damage, updatedAt }) =>
          reason === "interrupted" && !rehearsal && !damage && offered[runId] !== updatedAt,
      );
    const [first] = fresh;
    if (!first) return;
    for (const { runId, updatedAt } of fresh) offered[runId] = updatedAt;
    void memory.update(OFFERED, offered);
    if (fresh.length > 1) {
      return notify("Warning", `${fresh.length} workflow runs were interrupted. Their answers are kept.`, {
        "Show Runs": command("dwf.runs.focus"),
      });
    }
    const { done, total } = first.asks;
    const progress = total > 0 ? ` after ${done} of ${plural(total, "ask")}` : "";
    notify("Warning", `${runTitle(first)} was interrupted${progress}. Resuming repeats no finished step.`, {
      Resume: command("dwf.resumeRun", first.runId),
      "Show Run": command("dwf.showRun", first.runId),
    });
  });
}
