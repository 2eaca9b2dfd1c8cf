import fs from "node:fs/promises";
import { existsSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { folderFor } from "../workspaceGuards";

/** Where saved workflows live. It is a dot-folder, so the project's own `tsc` skips it. */
const FOLDER = ".zcode/workflows";
const STARTER = { name: "my-workflow", template: "media/starter.dwf.ts" };

export async function newWorkflow(context: vscode.ExtensionContext, start = STARTER): Promise<void> {
  const folder = await folderFor();
  if (!folder) return;
  const fileOf = (name: string) =>
    path.join(folder.uri.fsPath, FOLDER, `${name.trim().replace(/\.dwf\.ts$/, "")}.dwf.ts`);
  const name = await vscode.window.showInputBox({
    title: vscode.l10n.t("New Workflow"),
    prompt: vscode.l10n.t("Its name. The script goes in {0}.", FOLDER),
    value: start.name,
    validateInput(text) {
      if (!/^[\w-][\w.-]{0,63}$/.test(text.trim()))
        return vscode.l10n.t("Use 1 to 64 letters, digits, dots, hyphens and underscores.");
      return existsSync(fileOf(text))
        ? vscode.l10n.t("There is already a workflow of that name.")
        : undefined;
    },
  });
  if (name === undefined) return;
  const file = fileOf(name);
  await fs.mkdir(path.dirname(file), { recursive: true });
  await fs.writeFile(file, await fs.readFile(context.asAbsolutePath(start.template)), { flag: "wx" });
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}
