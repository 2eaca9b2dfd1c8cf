import fs from "node:fs";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { ScriptFiles } from "../../app/authoring/drafter";
import { scriptPathIn } from "../../app/scripts/scriptPath";
import { Refusal } from "../../protocol/errors";
import type { RunSummary } from "../../protocol/state/summary";
import { readSource } from "../../app/scripts/sourceFile";
import { worldOf } from "../../runs/workspaceWorld";
import type { World } from "../../workspace/world";
import { openBuffers } from "../adapters/buffers";
import type { EditorServices, LocatedRun } from "../services";
import { folderFor, requireFolders } from "../workspaceGuards";

export const scriptFiles: ScriptFiles = {
  read: (file) => openBuffers.unsavedText(file) ?? readSource(file),

  // Through the document, so that a panel that shows the file has the new text at once.
  async write(file, source) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file));
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), source);
    if (await vscode.workspace.applyEdit(edit)) await document.save();
    else throw new Refusal(`${file} changed in the editor just now, so it was left as it is.`);
    if (document.isDirty) throw new Refusal(`${file} could not be saved.`);
  },
};

export function worldIn({ context, models }: EditorServices, folder: vscode.WorkspaceFolder): World {
  const distDir = context.asAbsolutePath("dist");
  return worldOf({ workspace: folder.uri.fsPath, distDir, models, canPrompt: false, buffers: openBuffers });
}

/** The folder of this file, or else of the one being edited, or else the user's choice. */
export async function currentFolder(uri = vscode.window.activeTextEditor?.document.uri) {
  const folder = await folderFor(uri);
  if (!folder) throw new Refusal(t("No folder was chosen."));
  return folder;
}

/** Chat is told of every folder's workflows, so a name need not be of the folder being edited. */
export function onlyFolderWhere(holds: (root: string) => unknown): vscode.WorkspaceFolder | undefined {
  const holders = requireFolders().filter(({ uri }) => holds(uri.fsPath));
  return holders.length === 1 ? holders[0] : undefined;
}

export function scriptPathOf(services: EditorServices, given: string): Promise<string> {
  const roots = requireFolders().map((folder) => ({
    name: folder.name,
    path: folder.uri.fsPath,
    world: worldIn(services, folder),
  }));
  return scriptPathIn(roots, given);
}

/** Newest first, listed afresh, since the watched list trails a run that has just started. */
export async function allRuns(services: EditorServices, fits: (run: RunSummary) => boolean = () => true) {
  const lists = requireFolders().map(async (folder): Promise<LocatedRun[]> => {
    const runs = await services.runsOf(folder);
    return (await runs.list()).filter(fits).map((summary) => ({ folder, runs, summary }));
  });
  return (await Promise.all(lists)).flat().sort((a, b) => b.summary.startedAt - a.summary.startedAt);
}

export async function stateOf({ runs, summary }: LocatedRun) {
  return (await runs.load(summary.runId)).state;
}

/** The run's file, if that has been edited since the launch. Otherwise its stored script, which has the fills. */
export async function latestSource({ runs, summary }: LocatedRun): Promise<string> {
  const { state, events } = await runs.load(summary.runId);
  const launched = events.find((event) => event.type === "run-launched");
  if (!state.origin || !launched) throw new Refusal(t("That run's script was not stored."));
  const { scriptPath, script } = state.origin;
  const text = scriptPath && fs.existsSync(scriptPath) ? scriptFiles.read(scriptPath) : undefined;
  return text === undefined || text === launched.script.source ? script.source : text;
}
