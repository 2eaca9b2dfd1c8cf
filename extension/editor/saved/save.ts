import fs from "node:fs";
import * as vscode from "vscode";
import { slugOf } from "../../authoring/drafts";
import { commandsOf, diagnosticsText } from "../../authoring/scriptFacts";
import { Refusal } from "../../protocol/errors";
import type { ScriptHeader } from "../../protocol/script";
import { nameProblem, type SavedFile, savedFile, type Scope, writeSaved } from "../../runs/saved";
import { withHeader } from "../../runs/savedHeader";
import { confirm } from "../notify";
import { oneLine } from "../plainText";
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
  /** The user has not asked for this save themselves, so they are asked even about a new file. */
  byModel?: boolean;
}

const SCOPES = [
  { label: "This project", description: ".zcode/workflows, to commit and share", scope: "project" },
  { label: "All projects", description: "~/.zcode/workflows, on this machine", scope: "global" },
] as const;

/** Asks for whatever is not given. */
export async function askWhereToSave(label: string, given: Partial<Place> = {}): Promise<Place | undefined> {
  const options = { title: "Save Workflow", ignoreFocusOut: true };
  const value = nameProblem(slugOf(label)) ? "" : slugOf(label);
  const name =
    given.name ??
    (await vscode.window.showInputBox({
      ...options,
      prompt: "The name to run it by",
      value,
      validateInput: nameProblem,
    }));
  if (!name) return undefined;
  if (nameProblem(name)) throw new Refusal(`"${name}" cannot name a saved workflow. ${nameProblem(name)}`);
  const scope =
    given.scope ??
    (await vscode.window.showQuickPick(SCOPES, { ...options, placeHolder: "Where should it be available?" }))
      ?.scope;
  return scope && { name, scope };
}

/** Undefined if the user declined. */
export async function saveWorkflow(
  services: EditorServices,
  request: SaveRequest,
): Promise<SavedFile | undefined> {
  const { folder, name, scope, fields = {}, label = name, byModel } = request;
  requireTrust();
  const file = savedFile(folder.uri.fsPath, scope, name);
  const checked = async (source: string) => {
    const { check } = await services.compile({ source });
    if (check.ok) return check;
    throw new Refusal(`Nothing was saved.\n${diagnosticsText(name, source, check.diagnostics)}`);
  };
  const source = withHeader(request.source, (await checked(request.source)).header, label, fields);
  const check = await checked(source);

  const replace = fs.existsSync(file.path);
  if (replace || byModel) {
    const where = scope === "project" ? "this project" : "all projects";
    const question = replace
      ? `Replace the workflow saved as ${name} for ${where}?`
      : `Save ${name} for ${where}?`;
    const commands = commandsOf(check).map((line) => oneLine(line, 120));
    const detail = [
      oneLine(check.header?.description ?? "", 400),
      `Commands: ${commands.join("; ") || "none"}`,
      file.path,
    ];
    if (!(await confirm(question, detail.join("\n"), replace ? "Replace" : "Save"))) return undefined;
  }
  await writeSaved(file, source, replace);
  await vscode.commands.executeCommand("dwf.refreshSaved");
  return file;
}
