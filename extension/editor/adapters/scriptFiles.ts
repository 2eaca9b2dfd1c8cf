import * as vscode from "vscode";
import type { ScriptFiles } from "../../app/project";
import { readSource } from "../../app/scripts/sourceFile";
import { Refusal } from "../../protocol/errors";
import { openBuffers } from "./buffers";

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

export async function saveIfOpen(file: string, source: string): Promise<boolean> {
  const uri = String(vscode.Uri.file(file));
  const isOpen = vscode.workspace.textDocuments.some(
    (document) => document.isDirty && String(document.uri) === uri,
  );
  if (isOpen) await scriptFiles.write(file, source);
  return isOpen;
}
