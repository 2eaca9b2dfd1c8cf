import { TextDocuments, type Connection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import {
  CHECKED_NOTIFICATION,
  type CheckedDocument,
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
    this.texts.listen(connection);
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
    const checked = { uri, version, check: compile({ source: document.getText() }).check };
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
