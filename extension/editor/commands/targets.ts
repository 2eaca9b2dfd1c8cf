import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import { FILL_COPIES, isFillCopy } from "../../protocol/fillCopies";
import { LANGUAGE_ID } from "../../protocol/script";
import { command, GuidedRefusal } from "../ui/notify";
import { withoutIcons } from "../ui/plainText";
import type { RunDirectory } from "../runs/runDirectory";
import type { RunFilter } from "../runs/runFilters";
import type { LocatedRun } from "../services";
import { runTitle } from "../../wording/runs";
import { headline } from "../ui/words";
import { requireFolders } from "../workspaceGuards";

export async function pickRun(
  directory: RunDirectory,
  { fits, none }: RunFilter,
): Promise<LocatedRun | undefined> {
  requireFolders();
  const candidates = directory.all.map(({ summary }) => summary).filter(fits);
  if (candidates.length === 0) throw new Refusal(none);
  const items = candidates.map((summary) => ({
    label: withoutIcons(runTitle(summary)),
    description: withoutIcons(headline(summary)),
    detail: new Date(summary.startedAt).toLocaleString(vscode.env.language),
    runId: summary.runId,
  }));
  const chosen =
    items.length === 1
      ? items[0]
      : await vscode.window.showQuickPick(items, {
          placeHolder: t("Choose a run"),
          matchOnDescription: true,
        });
  return chosen && directory.find(chosen.runId);
}

/** The script that a menu or code lens named, or else the active one, or else the user's choice. */
export async function pickScript(target: unknown): Promise<vscode.Uri | undefined> {
  const named = typeof target === "string" ? vscode.Uri.parse(target) : target;
  if (named instanceof vscode.Uri && named.scheme !== "webview-panel") return named;
  const active = vscode.window.activeTextEditor?.document;
  if (active?.languageId === LANGUAGE_ID && !isFillCopy(active.fileName)) return active.uri;
  requireFolders();
  const files = await vscode.workspace.findFiles(
    "{**/*.dwf.ts,**/.claude/workflows/*.js}",
    `**/{node_modules,workflow-drafts/${FILL_COPIES}}/**`,
  );
  if (files.length === 0)
    throw new GuidedRefusal(t("This workspace has no .dwf.ts file."), {
      [t("New Workflow")]: command("dwf.newWorkflow"),
    });
  // As from the walkthrough, where no script is active. Nothing runs before the approval in any case.
  if (files.length === 1) return files[0];
  const items = files
    .map((uri) => ({ label: withoutIcons(vscode.workspace.asRelativePath(uri)), uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { placeHolder: t("Choose a workflow") }))?.uri;
}
