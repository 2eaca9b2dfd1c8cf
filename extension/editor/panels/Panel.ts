import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { FromPanel, PanelPage, ToPanel } from "../../protocol/panels/messages";
import { plainWords } from "../../wording/refusals";
import { pageHtml } from "./html";
import { translation } from "../ui/language";

export const VIEW_TYPES: Record<PanelPage, string> = {
  confirm: "dwf.confirm",
  preview: "dwf.preview",
  run: "dwf.runView",
  document: "dwf.document",
};

type Handlers = { [Message in FromPanel as Message["type"]]?: (message: Message) => unknown };

export function createView(
  page: PanelPage,
  title: string,
  viewColumn: vscode.ViewColumn,
  preserveFocus = false,
) {
  return vscode.window.createWebviewPanel(
    VIEW_TYPES[page],
    title,
    { viewColumn, preserveFocus },
    { retainContextWhenHidden: true, enableFindWidget: true },
  );
}

/** A webview and the messages to and from it. Whatever a handler throws is shown in the page. */
export class Panel {
  readonly #owned: { dispose(): unknown }[] = [];
  #closed = false;

  /** `subject` is handed back to the serializer after a reload. */
  constructor(
    readonly view: vscode.WebviewPanel,
    extensionUri: vscode.Uri,
    page: PanelPage,
    subject: unknown,
  ) {
    const { webview } = view;
    const assets = vscode.Uri.joinPath(extensionUri, "dist", "webview");
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    webview.html = pageHtml(page, webview.asWebviewUri(assets).toString(), webview.cspSource, translation);
    view.iconPath = vscode.Uri.joinPath(extensionUri, "media", "file.svg");
    view.onDidDispose(() => {
      this.#closed = true;
      for (const owned of this.#owned.splice(0)) owned.dispose();
    });
    this.on({
      ready: () => this.post({ type: "remember", subject }),
      close: () => void view.dispose(),
      copy: async ({ text }) => {
        await vscode.env.clipboard.writeText(text);
        vscode.window.setStatusBarMessage(t("Copied to the clipboard"), 3000);
      },
    });
  }

  get closed(): boolean {
    return this.#closed;
  }

  /** Disposed with the panel. */
  own(...disposables: { dispose(): unknown }[]): void {
    for (const disposable of disposables) {
      if (this.#closed) disposable.dispose();
      else this.#owned.push(disposable);
    }
  }

  /** `ready` comes again whenever the page is reloaded, as it is when moved to another window. */
  on(handlers: Handlers): void {
    const receive = (message: FromPanel) => {
      const handle = handlers[message.type] as ((message: FromPanel) => unknown) | undefined;
      if (handle) void this.attempt(() => handle(message));
    };
    this.own(this.view.webview.onDidReceiveMessage(receive));
  }

  post(message: ToPanel): void {
    if (!this.#closed) void this.view.webview.postMessage(message);
  }

  showProblem = (error: unknown): void => this.post({ type: "problem", message: plainWords(error) });

  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.showProblem(error);
    }
  }

  /** Opens a document where it is already showing, or else beside the panel, so as not to cover it. */
  async showBeside(uri: vscode.Uri, selection?: vscode.Range, preserveFocus = false): Promise<void> {
    const showing = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.toString() === uri.toString(),
    );
    const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== this.view.viewColumn);
    const viewColumn = showing?.viewColumn ?? other?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(uri, { viewColumn, selection, preserveFocus });
  }
}
