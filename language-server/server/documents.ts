import path from "node:path";
import { fileURLToPath } from "node:url";
import { TextDocuments, type Connection, type WorkspaceFolder } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { libraryFor } from "../../extension/app/saved/linked";
import {
  CHECKED_NOTIFICATION,
  type CheckedDocument,
  type CompileRequest,
  type CompileResult,
  type ScriptCheck,
} from "../../extension/protocol/script";
import { compile } from "../compiler";
import { Code } from "../compiler/codes";
import { refusalToParse } from "../compiler/limits";
import { openScript, type OpenScript } from "../compiler/service/workspace";
import { Converter } from "./convert";

// Long enough to merge a burst of keystrokes, and to let the completion that they ask for go first.
const CHECK_DELAY_MS = 40;

const isOverLimit = ({ check }: CheckedDocument) =>
  check.diagnostics.some(({ code }) => code === Code.overLimit);

const pathOf = (uri: string) => (uri.startsWith("file:") ? fileURLToPath(uri) : undefined);

export interface OpenDocument {
  source: string;
  convert: Converter;
  script: OpenScript;
  check(this: void): ScriptCheck;
}

/** The open documents. Checks each version once, and publishes what it finds. */
export class Documents {
  private readonly texts = new TextDocuments(TextDocument);
  private readonly checks = new Map<string, CheckedDocument>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private folders: string[] = [];

  constructor(private readonly connection: Connection) {
    this.texts.onDidChangeContent(({ document }) => {
      clearTimeout(this.timers.get(document.uri));
      this.timers.set(
        document.uri,
        setTimeout(() => this.guarded(() => this.publish(document)), CHECK_DELAY_MS),
      );
    });
    this.texts.onDidClose(({ document: { uri } }) => {
      clearTimeout(this.timers.get(uri));
      this.timers.delete(uri);
      this.checks.delete(uri);
      void connection.sendDiagnostics({ uri, diagnostics: [] });
    });
    connection.onDidChangeWatchedFiles(() => {
      for (const document of this.texts.all()) {
        if (!this.checks.get(document.uri)?.check.library) continue;
        this.checks.delete(document.uri);
        this.guarded(() => this.publish(document));
      }
    });
    this.texts.listen(connection);
  }

  setFolders(folders: WorkspaceFolder[]): void {
    this.folders = folders.flatMap(({ uri }) => pathOf(uri) ?? []);
  }

  /** A script that is in no folder uses the saved workflows of the first. */
  compile(request: CompileRequest): CompileResult {
    return compile(request, libraryFor({ ...request, workspace: request.workspace ?? this.folders[0] }));
  }

  private folderOf(uri: string): string | undefined {
    const holders = this.folders.filter((folder) => pathOf(uri)?.startsWith(path.join(folder, path.sep)));
    return holders.sort((a, b) => b.length - a.length)[0];
  }

  /** Makes a request handler, which answers null for a document that is closed or past the limits. */
  handler<Params extends { textDocument: { uri: string } }, Result>(
    answer: (document: OpenDocument, params: Params) => Result,
  ): (params: Params) => Result | null {
    return (params) => {
      const document = this.texts.get(params.textDocument.uri);
      if (!document || refusalToParse(document.getText())) return null;
      const known = this.checks.get(document.uri);
      // The latest edit may have brought it back within the limits.
      if (known && isOverLimit(known) && isOverLimit(this.checked(document))) return null;
      const source = document.getText();
      const check = () => this.checked(document).check;
      return this.guarded(() =>
        answer({ source, convert: new Converter(document), script: openScript(source), check }, params),
      );
    };
  }

  private checked(document: TextDocument): CheckedDocument {
    const { uri, version } = document;
    const known = this.checks.get(uri);
    if (known?.version === version) return known;
    const checked = {
      uri,
      version,
      check: this.compile({ source: document.getText(), workspace: this.folderOf(uri) }).check,
    };
    this.checks.set(uri, checked);
    return checked;
  }

  private publish(document: TextDocument): void {
    const checked = this.checked(document);
    const convert = new Converter(document);
    const diagnostics = checked.check.diagnostics.map((diagnostic) => convert.diagnostic(diagnostic));
    void this.connection.sendDiagnostics({ uri: checked.uri, version: checked.version, diagnostics });
    void this.connection.sendNotification(CHECKED_NOTIFICATION, checked);
  }

  /** TypeScript asserts on some half-typed code. That belongs in the log, not in a pop-up per keystroke. */
  private guarded<T>(work: () => T): T | null {
    try {
      return work();
    } catch (error) {
      this.connection.console.error((error as Error).stack ?? String(error));
      return null;
    }
  }
}
