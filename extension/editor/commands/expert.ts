import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { expertRunName } from "../../app/builtIns";
import { confirmScript } from "./scripts";
import type { Panels } from "../panels";
import type { EditorServices } from "../services";
import { folderFor, requireTrust } from "../workspaceGuards";

/** The built-in script, relative to the extension, and the name that its copies start with. */
export const EXPERT = { name: "expert", template: "dist/expert.dwf.ts" };

/** `given` is whatever the command was called with: a menu passes its own context there. */
export async function startExpert(services: EditorServices, panels: Panels, given: unknown): Promise<void> {
  requireTrust();
  const folder = await folderFor();
  if (!folder) return;
  const task = typeof given === "string" && given.trim() !== "" ? given : await askForTask();
  if (task === undefined) return;
  const uri = vscode.Uri.file(services.context.asAbsolutePath(EXPERT.template));
  await confirmScript(services, panels, { uri, folder, name: expertRunName(task), args: { task } });
}

function askForTask(): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: t("Start Expert Workflow"),
    prompt: t("What should be built or changed? Nothing runs until you approve it."),
    placeHolder: t("Add an uptime figure to the status page"),
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? t("Describe the task.") : undefined),
  });
}
