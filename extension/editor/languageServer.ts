import { createRequire } from "node:module";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { messageOf } from "../base/errors";
import {
  CHECKED_NOTIFICATION,
  type CheckedDocument,
  type Compile,
  COMPILE_REQUEST,
  FILL_HOLE_REQUEST,
  type FillHoleRequest,
  LANGUAGE_ID,
  LIBRARY_SCHEME,
  LIBRARY_TEXT_REQUEST,
} from "../protocol/script";
import type * as Client from "./languageClient";

/** Starts the server when a workflow is first opened or compiled. */
export class LanguageServer {
  readonly #checked = new vscode.EventEmitter<CheckedDocument>();
  readonly #checks = new Map<string, CheckedDocument>();
  readonly onChecked = this.#checked.event;
  #client?: Promise<LanguageClient>;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const startFor = ({ languageId }: vscode.TextDocument) => {
      if (languageId === LANGUAGE_ID) this.#started().catch((error) => log.error(messageOf(error)));
    };
    context.subscriptions.push(
      this.#checked,
      vscode.workspace.registerTextDocumentContentProvider(LIBRARY_SCHEME, {
        provideTextDocumentContent: async (uri) =>
          (await this.#started()).sendRequest<string>(LIBRARY_TEXT_REQUEST, { uri: uri.toString() }),
      }),
      vscode.workspace.onDidOpenTextDocument(startFor),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#checks.delete(uri.toString())),
    );
    setImmediate(() => vscode.workspace.textDocuments.forEach(startFor));
  }

  compile: Compile = async (request) => (await this.#started()).sendRequest(COMPILE_REQUEST, request);

  fillHole = async (request: FillHoleRequest): Promise<string> =>
    (await this.#started()).sendRequest(FILL_HOLE_REQUEST, request);

  currentCheck = ({ uri, version }: vscode.TextDocument) => {
    const checked = this.#checks.get(uri.toString());
    return checked?.version === version ? checked.check : undefined;
  };

  async stop(): Promise<void> {
    await (await this.#client)?.stop();
  }

  #started(): Promise<LanguageClient> {
    return (this.#client ??= this.#start().catch((error: unknown) => {
      this.#client = undefined;
      throw error;
    }));
  }

  async #start(): Promise<LanguageClient> {
    const bundle = this.context.asAbsolutePath("dist/languageClient.js");
    const { LanguageClient, TransportKind } = createRequire(bundle)(bundle) as typeof Client;
    const watcher = vscode.workspace.createFileSystemWatcher(
      "**/{.zcode/workflows,.claude/workflows,.claude/agents}/**",
    );
    this.context.subscriptions.push(watcher);
    const client = new LanguageClient(
      "dwf",
      "Workflow language server",
      { module: this.context.asAbsolutePath("dist/server.js"), transport: TransportKind.ipc },
      {
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: LANGUAGE_ID })),
        outputChannel: this.log,
        // An open script is checked again when a workflow that it calls, or an agent type, changes.
        synchronize: { fileEvents: watcher },
      },
    );
    client.onNotification(CHECKED_NOTIFICATION, (checked: CheckedDocument) => {
      this.#checks.set(checked.uri, checked);
      this.#checked.fire(checked);
    });
    await client.start();
    return client;
  }
}
