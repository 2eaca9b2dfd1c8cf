import path from "node:path";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import { wholeSource } from "../../protocol/library";
import type { ShownScript } from "../../protocol/panels/messages";
import type { ScriptCheck, SourceRange } from "../../protocol/script";
import type { EditorServices } from "../services";
import type { Panel } from "./Panel";

const SETTLE_MS = 300;

export function fileNameOf(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}

export function editorRange({ line, column, endLine, endColumn }: SourceRange): vscode.Range {
  return new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
}

/** The language server's own check will do, unless it rests on other files, which may have changed since. */
export async function checkOf(
  services: EditorServices,
  document: vscode.TextDocument,
  folder = vscode.workspace.getWorkspaceFolder(document.uri),
): Promise<ScriptCheck> {
  const known = services.currentCheck(document);
  if (known && !known.library) return known;
  return (await services.compile({ source: document.getText(), workspace: folder?.uri.fsPath })).check;
}

/** Keeps a panel in step with a script's text, saved or not, and with the cursor in it. */
export class ScriptFollower {
  #shown?: ShownScript;
  #reading: Promise<unknown> = Promise.resolve();
  #timer?: NodeJS.Timeout;
  #revealed?: vscode.Range;

  constructor(
    private readonly services: EditorServices,
    private readonly panel: Panel,
    private readonly uri: vscode.Uri,
    private readonly folder?: vscode.WorkspaceFolder,
  ) {
    const isOurs = (other: vscode.Uri | string) => other.toString() === uri.toString();
    const refresh = () => void panel.attempt(() => this.current());
    // The language server's own check usually comes first, and spares a second compile.
    const refreshSoon = (changed: vscode.Uri) => {
      if (!isOurs(changed)) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(refresh, SETTLE_MS);
    };
    // The editor closes a document that no tab shows, and then reports no changes to it.
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*"),
    );
    panel.own(
      watcher,
      watcher.onDidChange(refreshSoon),
      watcher.onDidCreate(refreshSoon),
      vscode.workspace.onDidChangeTextDocument(({ document }) => refreshSoon(document.uri)),
      services.onChecked((checked) => isOurs(checked.uri) && refresh()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) => {
        const isEcho = this.#revealed?.isEqual(selection);
        if (!isOurs(document.uri) || isEcho) return;
        this.#revealed = undefined;
        panel.post({
          type: "cursor",
          line: selection.active.line + 1,
          column: selection.active.character + 1,
        });
      }),
      { dispose: () => clearTimeout(this.#timer) },
    );
    panel.on({
      ready: async () => panel.post({ type: "script", script: await this.current() }),
      reveal: ({ range }) => panel.showBeside(uri, (this.#revealed = editorRange(range)), true),
    });
    refresh();
  }

  /** The script as it is now. If that is new, the panel is told. */
  current(): Promise<ShownScript> {
    const read = this.#reading.then(() => this.#read());
    this.#reading = read.catch(() => undefined);
    return read;
  }

  async #read(): Promise<ShownScript> {
    const fileName = fileNameOf(this.uri);
    const document = await vscode.workspace.openTextDocument(this.uri).then(undefined, () => {
      throw new Refusal(t("{0} cannot be read. It may have been moved or deleted.", fileName));
    });
    const source = document.getText();
    const shown = this.#shown;
    if (shown?.source === source && !shown.check.library) return shown;
    const check = await checkOf(this.services, document, this.folder);
    if (shown && wholeSource({ ...shown.check, ...shown }) === wholeSource({ ...check, source }))
      return shown;
    this.#shown = { revision: (this.#shown?.revision ?? 0) + 1, fileName, source, check };
    this.panel.post({ type: "script", script: this.#shown });
    return this.#shown;
  }
}
