import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { plural } from "../../wording/words";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import type { RunDirectory } from "../runs/runDirectory";
import { runTitle } from "../../wording/runs";
import { headline, joined, progressWords } from "../ui/words";

/** The badge and the status bar item, which last as long as a run is working or waiting for the user. */
export function showIndicators(directory: RunDirectory, view: vscode.TreeView<unknown>): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("dwf.status", vscode.StatusBarAlignment.Left);
  item.name = t("Workflow Runs");
  let shown = "";
  const subscription = directory.onDidChange(() => {
    const running = directory.all
      .map(({ summary }) => summary)
      .filter(({ status, needsYou, damage }) => (status === "running" || needsYou > 0) && !damage);
    const waiting = running.reduce((sum, { needsYou }) => sum + needsYou, 0);
    const details = running.map((summary) => `${runTitle(summary)}: ${headline(summary)}`).join("\n");
    if (shown === waiting + details) return;
    shown = waiting + details;
    view.badge = waiting > 0 ? { value: waiting, tooltip: t("{0} waiting for you", waiting) } : undefined;
    const [first] = running;
    if (!first) return item.hide();
    const working =
      running.length > 1
        ? plural(running.length, "workflow")
        : joined(
            `${oneLine(runTitle(first), 30)} ${progressWords(first.asks)}`.trim(),
            first.heldUp && t("waiting for provider"),
          );
    const workIcon = running.every(({ heldUp }) => heldUp) ? "watch" : "sync~spin";
    const calling = waiting > 1 ? t("Workflow needs you ({0})", waiting) : t("Workflow needs you");
    const label = waiting > 0 ? calling : working;
    item.text = `$(${waiting > 0 ? "bell-dot" : workIcon}) ${withoutIcons(label)}`;
    item.accessibilityInformation = { label };
    item.tooltip = details;
    item.command = waiting > 0 ? "dwf.answer" : "dwf.runs.focus";
    item.backgroundColor = waiting > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  });
  return vscode.Disposable.from(item, subscription);
}
