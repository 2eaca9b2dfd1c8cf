import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { whileSameStop } from "../../app/sameStop";
import { canResume } from "../../protocol/state/selectors";
import { plural } from "../../wording/words";
import { byHand } from "../ui/byHand";
import { command, notify } from "../ui/notify";
import type { RunDirectory } from "./runDirectory";
import { runTitle } from "../../wording/runs";

const OFFERED = "offeredResumes";

/** Offers to resume a run whose owner went away, once for each interruption. */
export function offerResumes(directory: RunDirectory, memory: vscode.Memento): vscode.Disposable {
  const offered = { ...memory.get<Record<string, number>>(OFFERED) };
  return directory.onDidChange(() => {
    const fresh = directory.all
      .map(({ summary }) => summary)
      .filter(
        (run) =>
          canResume(run) &&
          run.reason === "interrupted" &&
          !run.rehearsal &&
          offered[run.runId] !== run.updatedAt,
      );
    const [first] = fresh;
    if (!first) return;
    for (const { runId, updatedAt } of fresh) offered[runId] = updatedAt;
    void memory.update(OFFERED, offered);
    if (fresh.length > 1) {
      return notify(
        "Warning",
        t("{0} workflow runs were interrupted. Their answers are kept.", fresh.length),
        {
          [t("Show Runs")]: command("dwf.runs.focus"),
        },
      );
    }
    const { done, total } = first.asks;
    const title = runTitle(first);
    const message =
      total > 0
        ? t(
            "{0} was interrupted after {1} of {2}. Resuming repeats no finished step.",
            title,
            done,
            plural(total, "ask"),
          )
        : t("{0} was interrupted. Resuming repeats no finished step.", title);
    const { runs } = directory.get(first.runId)!;
    notify("Warning", message, {
      [t("Show Run")]: command("dwf.showRun", first.runId),
      [t("Resume")]: whileSameStop(runs, first, command("dwf.resumeRun", byHand({ runId: first.runId }))),
    });
  });
}
