// The buttons under a draft. They stay in the chat for good, so they may be pressed long after.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Draft } from "../../app/authoring/drafter";
import { applyRevision } from "../../app/authoring/revision";
import { latestRunOf } from "../../app/chatSubject";
import { allRuns } from "../../app/folders";
import { runTitle } from "../../wording/runs";
import { statusWords } from "../../wording/words";
import { scriptFiles } from "../adapters/scriptFiles";
import { confirmScript } from "../commands/scripts";
import type { Panels } from "../panels";
import type { EditorServices } from "../services";
import { command, GuidedRefusal } from "../ui/notify";
import { currentFolder } from "../workspaceGuards";

export async function reviewDraft(
  services: EditorServices,
  panels: Panels,
  { name, path, args }: Draft,
  folderUri: string,
  offeredAt = 0,
  keepsFocus = false,
): Promise<void> {
  const folder = await currentFolder(vscode.Uri.parse(folderUri));
  const runs = await allRuns([await services.projectOf(folder)]);
  const { summary } = latestRunOf(runs, { scriptPath: path, since: offeredAt }) ?? {};
  if (summary) {
    throw new GuidedRefusal(t("{0} has already been run: {1}.", runTitle(summary), statusWords(summary)), {
      [t("Show Run")]: command("dwf.showRun", summary.runId),
      [t("Run Again")]: command("dwf.runAgain", summary.runId),
    });
  }
  await confirmScript(services, panels, { uri: vscode.Uri.file(path), folder, name, args, keepsFocus });
}

/** Puts the copy in place of the user's file, and offers that file where the copy was on offer. */
export async function applyDraft(
  services: EditorServices,
  panels: Panels,
  draft: Draft,
  folderUri: string,
  amends?: string,
): Promise<void> {
  const folder = await currentFolder(vscode.Uri.parse(folderUri));
  const project = await services.projectOf(folder);
  await applyRevision(project, scriptFiles, draft);
  const { name, args, copyOf } = draft;
  const uri = vscode.Uri.file(copyOf!.path);
  await vscode.window.showTextDocument(uri, { preview: false });
  if (!panels.closeConfirmation(vscode.Uri.file(draft.path))) return;
  if (amends) await vscode.commands.executeCommand("dwf.amendRun", { runId: amends, uri, name });
  else await confirmScript(services, panels, { uri, folder, name, args });
}
