import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Declined } from "../app/person";
import { command, GuidedRefusal } from "./ui/notify";

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new GuidedRefusal(
    t("A workflow can edit files and run commands, so it runs only in a trusted workspace."),
    {
      [t("Manage Workspace Trust")]: command("workbench.trust.manage"),
    },
  );
}

export function requireFolders(): readonly vscode.WorkspaceFolder[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length > 0) return folders;
  throw new GuidedRefusal(t("A workflow runs on a folder. Open one first."), {
    [t("Open Folder")]: command("vscode.openFolder"),
  });
}

/** The folder that holds the file, or else the only one, or else the user's choice. */
export async function folderFor(uri?: vscode.Uri): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = requireFolders();
  const holder = uri && vscode.workspace.getWorkspaceFolder(uri);
  if (holder) return holder;
  return folders.length === 1
    ? folders[0]
    : vscode.window.showWorkspaceFolderPick({
        placeHolder: t("Choose the folder for this workflow"),
      });
}

/** The folder of this file, or else of the one being edited, or else the user's choice. */
export async function currentFolder(uri = vscode.window.activeTextEditor?.document.uri) {
  const folder = await folderFor(uri);
  if (!folder) throw new Declined();
  return folder;
}
