import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { OpenBuffers } from "../../protocol/world";

function realPath(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync.native(file) : file;
}

function unsavedDocuments(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
}

/** Compares real paths, because a document may have been opened through a link or in another letter case. */
function unsavedDocument(absolutePath: string): vscode.TextDocument | undefined {
  return unsavedDocuments().find(
    ({ uri }) => path.relative(realPath(uri.fsPath), realPath(absolutePath)) === "",
  );
}

export const openBuffers: OpenBuffers = {
  unsavedPaths: () => unsavedDocuments().map(({ uri }) => uri.fsPath),
  unsavedText: (absolutePath) => unsavedDocument(absolutePath)?.getText(),
  encodingOf: (absolutePath) =>
    // Older editors do not say.
    (unsavedDocument(absolutePath) as { encoding?: string } | undefined)?.encoding ??
    vscode.workspace.getConfiguration("files", vscode.Uri.file(absolutePath)).get("encoding"),

  async replaceUnsavedText(absolutePath, text) {
    const document = unsavedDocument(absolutePath);
    if (document) {
      // The editor narrows this to what differs, so the cursor stays, and refuses it if the user has typed since.
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
      if (await vscode.workspace.applyEdit(edit)) return;
    }
    throw new Error(`${absolutePath} changed in the editor just now. Read it again, then retry.`);
  },
};
