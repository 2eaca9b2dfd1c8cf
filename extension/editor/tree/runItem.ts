import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { RunSummary } from "../../protocol/state/summary";
import { formatBytes, formatUsage, waitWords } from "../../wording/words";
import { oneLine } from "../../wording/text";
import { canResume, hasEnded, needsBudget } from "../../protocol/state/selectors";
import type { LocatedRun } from "../services";
import { runTitle } from "../../wording/runs";
import { elapsedWords, headline, joined, startWords } from "../ui/words";
import { ICONS } from "./row";

function iconOf({ status, damage, needsYou, heldUp, asks }: RunSummary): vscode.ThemeIcon {
  if (damage || status === "errored") return ICONS.failed;
  if (needsYou > 0) return ICONS.needsYou;
  if (status === "running") return heldUp ? ICONS.waiting : ICONS.running;
  if (status === "stopped") return ICONS.unfinished;
  return asks.failed > 0 ? ICONS.partlyFailed : ICONS.completed;
}

function tagsOf(summary: RunSummary): (string | false)[] {
  if (summary.damage) return ["damaged"];
  if (summary.status === "running") return ["run", "running", summary.needsYou > 0 && "needsYou"];
  return ["run", "settled", canResume(summary) && (needsBudget(summary) ? "overBudget" : "resumable")];
}

export function runItemOf({ summary, folder }: LocatedRun, unfolded: boolean): vscode.TreeItem {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const inFolder = (vscode.workspace.workspaceFolders?.length ?? 0) > 1 && folder.name;
  const started = startWords(summary.startedAt);
  const facts = [
    headline(summary),
    summary.providerWait && oneLine(waitWords(summary.providerWait, Date.now())),
    elapsedWords(summary),
    summary.usage.requests > 0 && formatUsage(summary.usage),
  ];
  // The sidebar shows only the first words. The icon has an ended run's status, so its time tells it apart.
  const description = joined(...(hasEnded(summary) ? [started, ...facts] : [...facts, started]), inFolder);
  const spoken = joined(...facts, t("started {0}", started), inFolder);
  return {
    label: runTitle(summary),
    description,
    iconPath: iconOf(summary),
    contextValue: tagsOf(summary).filter(Boolean).join(" "),
    collapsibleState: unfolded ? Expanded : Collapsed,
    command: summary.damage
      ? undefined
      : { command: "dwf.showRun", title: t("Show Run"), arguments: [summary.runId] },
    accessibilityInformation: { label: `${runTitle(summary)}, ${spoken.replaceAll(" · ", ", ")}` },
  };
}

export async function runTooltip({ summary, runs, folder }: LocatedRun): Promise<string> {
  return [
    runTitle(summary),
    summary.damage ? oneLine(summary.damage, 600) : headline(summary),
    joined(elapsedWords(summary), formatUsage(summary.usage)),
    t("Started {0} in {1}", new Date(summary.startedAt).toLocaleString(vscode.env.language), folder.name),
    t("{0} on disk", formatBytes(await runs.sizeOf(summary.runId))),
  ].join("\n");
}
