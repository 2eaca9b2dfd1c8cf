import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { FileReference } from "../../protocol/panels/messages";
import type { Panel } from "./Panel";

/** Undefined if it lies outside the workspace. A model wrote the path, so it may lead anywhere or nowhere. */
export function referencedUri(folder: vscode.WorkspaceFolder, given: string): vscode.Uri | undefined {
  const uri = vscode.Uri.file(path.resolve(folder.uri.fsPath, given.replaceAll("\\", "/")));
  return vscode.workspace.getWorkspaceFolder(uri) && uri;
}

export async function openReference(
  panel: Panel,
  folder: vscode.WorkspaceFolder,
  { path: given, line = 1 }: FileReference,
): Promise<void> {
  const uri = referencedUri(folder, given);
  if (!uri) throw new Refusal(t("{0} is outside the workspace, so it was not opened.", given));
  const { type } = await vscode.workspace.fs.stat(uri).then(undefined, () => {
    throw new Refusal(t("There is no file {0} in {1}.", given, folder.name));
  });
  if (type & vscode.FileType.Directory) return vscode.commands.executeCommand("revealInExplorer", uri);
  const row = Math.max(0, line - 1);
  await panel
    .showBeside(uri, new vscode.Range(row, 0, row, 0))
    // It is not text. A picture has an editor of its own.
    .catch(() => vscode.commands.executeCommand("vscode.open", uri, vscode.ViewColumn.Beside));
}
