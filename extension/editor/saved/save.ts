import fs from "node:fs";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { slugOf } from "../../app/scripts/drafts";
import { diagnosticsText } from "../../app/scripts/scriptFacts";
import { Refusal } from "../../protocol/errors";
import type { ScriptHeader } from "../../protocol/script";
import { commandsOf } from "../../wording/words";
import {
  nameProblem,
  requireName,
  type SavedFile,
  savedFile,
  type Scope,
  writeSaved,
} from "../../app/saved/library";
import { withHeader } from "../../app/saved/header";
import { confirm } from "../ui/notify";
import { oneLine } from "../ui/plainText";
import type { EditorServices } from "../services";
import { requireTrust } from "../workspaceGuards";

interface Place {
  name: string;
  scope: Scope;
}

interface SaveRequest extends Place {
  folder: vscode.WorkspaceFolder;
  source: string;
  fields?: Partial<ScriptHeader>;
  /** Describes a script that does not describe itself. */
  label?: string;
  /** The user has not been asked about this save yet, so they are asked even about a new file. */
  unasked?: boolean;
}

const SCOPES = [
  {
    label: t("This project"),
    description: t(".zcode/workflows, to commit and share"),
    scope: "project",
  },
  {
    label: t("All projects"),
    description: t("~/.zcode/workflows, on this machine"),
    scope: "global",
  },
] as const;

/** Asks for whatever is not given. */
export async function askWhereToSave(label: string, given: Partial<Place> = {}): Promise<Place | undefined> {
  const options = { title: t("Save Workflow"), ignoreFocusOut: true };
  const value = nameProblem(slugOf(label)) ? "" : slugOf(label);
  const name =
    given.name ??
    (await vscode.window.showInputBox({
      ...options,
      prompt: t("The name to run it by"),
      value,
      validateInput: nameProblem,
    }));
  if (!name) return undefined;
  requireName(name);
  const scope =
    given.scope ??
    (
      await vscode.window.showQuickPick(SCOPES, {
        ...options,
        placeHolder: t("Where should it be available?"),
      })
    )?.scope;
  return scope && { name, scope };
}

/** Undefined if the user declined. */
export async function saveWorkflow(
  services: EditorServices,
  request: SaveRequest,
): Promise<SavedFile | undefined> {
  const { folder, name, scope, fields = {}, label = name, unasked } = request;
  requireTrust();
  const file = savedFile(folder.uri.fsPath, scope, name);
  const checked = async (source: string) => {
    const { check } = await services.compile({ source });
    if (check.ok) return check;
    throw new Refusal(`${t("Nothing was saved.")}\n${diagnosticsText(name, source, check.diagnostics)}`);
  };
  const source = withHeader(request.source, (await checked(request.source)).header, label, fields);
  const check = await checked(source);

  const replace = fs.existsSync(file.path);
  if (replace || unasked) {
    const where = scope === "project" ? t("this project") : t("all projects");
    const question = replace
      ? t("Replace the workflow saved as {0} for {1}?", name, where)
      : t("Save {0} for {1}?", name, where);
    const commands = commandsOf(check).map((line) => oneLine(line, 120));
    const detail = [
      oneLine(check.header?.description ?? "", 400),
      commands.length > 0 ? t("Commands: {0}", commands.join("; ")) : t("Commands: none"),
      file.path,
    ];
    if (!(await confirm(question, detail.join("\n"), replace ? t("Replace") : t("Save")))) return undefined;
  }
  await writeSaved(file, source, replace);
  await vscode.commands.executeCommand("dwf.refreshSaved");
  return file;
}
