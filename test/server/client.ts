import { spawn } from "node:child_process";
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { CHECKED_NOTIFICATION } from "../../extension/protocol/script";

/** Talks to a real server process, as an editor would. */
export async function startServer(locale?: string) {
  const child = spawn(process.execPath, ["dist/server.js", "--stdio"], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const connection = createMessageConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const [published, checked, logged] = [new Map(), new Map(), [] as string[]];
  connection.onNotification(
    "textDocument/publishDiagnostics",
    (params) => void published.set(params.uri, params),
  );
  connection.onNotification(CHECKED_NOTIFICATION, (params) => void checked.set(params.uri, params));
  connection.onNotification("window/logMessage", ({ message }) => void logged.push(message));
  connection.listen();
  await connection.sendRequest("initialize", {
    processId: process.pid,
    rootUri: null,
    capabilities: {},
    locale,
  });

  let opened = 0;
  /** Opens a document, with the cursor at ‸. */
  async function open(marked: string) {
    const uri = `file:///my%20work/${++opened}.dwf.ts`;
    const text = marked.replace("‸", "");
    const document = TextDocument.create(uri, "dwf", 1, text);
    const position = document.positionAt(Math.max(0, marked.indexOf("‸")));
    const notify = (method: string, params: object) =>
      connection.sendNotification(`textDocument/${method}`, params);
    await notify("didOpen", { textDocument: { uri, languageId: "dwf", version: 1, text } });
    return {
      uri,
      // eslint-disable-next-line @typescript-eslint/no-explicit-any
      ask: (method: string, params = {}): Promise<any> =>
        connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position, ...params }),
      change: (version: number, change: object) =>
        notify("didChange", { textDocument: { uri, version }, contentChanges: [change] }),
      close: () => notify("didClose", { textDocument: { uri } }),
      published: () => published.get(uri),
      checked: () => checked.get(uri),
      textAt: (range) => document.getText(range),
      edited: (edits) => TextDocument.applyEdits(document, edits),
    };
  }

  const stop = () => {
    connection.dispose();
    child.kill();
  };
  return { connection, open, logged, stop };
}
