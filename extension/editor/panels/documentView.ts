import path from "node:path";
import * as vscode from "vscode";
import { artifactAt } from "../runs/runFiles";
import type { EditorServices } from "../services";
import { openReference } from "./openReference";
import { Panel, VIEW_TYPES } from "./Panel";

/**
 * Shows a Markdown artifact. The editor's own preview would fetch its images, through which a model could send
 * out what it read, and would look for its links beside the stored copy. The document behind this view is the
 * Markdown itself, so the editor's Save As works too.
 */
export function registerDocumentView(services: EditorServices): vscode.Disposable {
  const provider: vscode.CustomTextEditorProvider = {
    async resolveCustomTextEditor(document, view) {
      const { folder } = await services.findRun(artifactAt(document.uri)?.runId ?? "");
      const panel = new Panel(view, services.context.extensionUri, "document", undefined);
      const name = path.posix.basename(document.uri.path);
      panel.on({
        ready: () => panel.post({ type: "document", name, text: document.getText() }),
        openFile: (reference) => openReference(panel, folder, reference),
        saveDocument: async () => {
          const defaultUri = vscode.Uri.joinPath(folder.uri, name);
          const target = await vscode.window.showSaveDialog({ defaultUri });
          if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(document.getText()));
        },
      });
    },
  };
  return vscode.window.registerCustomEditorProvider(VIEW_TYPES.document, provider, {
    webviewOptions: { enableFindWidget: true, retainContextWhenHidden: true },
    supportsMultipleEditorsPerDocument: true,
  });
}
