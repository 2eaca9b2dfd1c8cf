import fs from "node:fs/promises";
import { existsSync } from "node:fs";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { nameIn, nameProblem, savedFile, writeSaved } from "../../app/saved/library";
import { folderFor } from "../workspaceGuards";

const STARTER = { name: "my-workflow", template: "media/starter.dwf.ts" };

export async function newWorkflow(context: vscode.ExtensionContext, start = STARTER): Promise<void> {
  const folder = await folderFor();
  if (!folder) return;
  // Among the saved ones, in a dot-folder that the project's own `tsc` skips.
  const fileOf = (text: string) => savedFile(folder.uri.fsPath, "project", nameIn(text));
  const name = await vscode.window.showInputBox({
    title: t("New Workflow"),
    prompt: t("Its name. The script goes in {0}.", ".zcode/workflows"),
    value: start.name,
    ignoreFocusOut: true,
    validateInput: (text) =>
      nameProblem(nameIn(text)) ??
      (existsSync(fileOf(text).path) ? t("There is already a workflow of that name.") : undefined),
  });
  if (name === undefined) return;
  const file = fileOf(name);
  await writeSaved(file, await fs.readFile(context.asAbsolutePath(start.template), "utf8"), false);
  await vscode.window.showTextDocument(vscode.Uri.file(file.path), { preview: false });
}
