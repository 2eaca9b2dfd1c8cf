import {
  createConnection,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
} from "vscode-languageserver/node";
import type { ServerCapabilities } from "vscode-languageserver/node";
import { COMPILE_REQUEST, FILL_HOLE_REQUEST } from "../../extension/protocol/script";
import type { CompileRequest, FillHoleRequest } from "../../extension/protocol/script";
import { fillHole } from "../compiler";
import { speak } from "../compiler/service/language";
import { serveAssistance } from "./assist";
import { Documents } from "./documents";
import { serveNavigation } from "./navigation";
import { serveStructure } from "./structure";

// The transport comes from the command line: --node-ipc or --stdio.
const connection = createConnection();
const documents = new Documents(connection);
const capabilities: ServerCapabilities = {
  textDocumentSync: TextDocumentSyncKind.Incremental,
  ...serveAssistance(connection, documents),
  ...serveNavigation(connection, documents),
  ...serveStructure(connection, documents),
};

let tellsOfFolders = false;
connection.onInitialized(() => {
  if (!tellsOfFolders) return;
  const { workspace } = connection;
  workspace.onDidChangeWorkspaceFolders(
    () => void workspace.getWorkspaceFolders().then((folders) => documents.setFolders(folders ?? [])),
  );
});
connection.onInitialize(({ locale, workspaceFolders, capabilities: client }) => {
  documents.setFolders(workspaceFolders ?? []);
  tellsOfFolders = client.workspace?.workspaceFolders === true;
  speak(locale);
  return { capabilities, serverInfo: { name: "Dynamic Workflows" } };
});
connection.onRequest(COMPILE_REQUEST, (request: CompileRequest) => documents.compile(request));
connection.onRequest(FILL_HOLE_REQUEST, ({ source, holeId, body }: FillHoleRequest) => {
  try {
    return fillHole(source, holeId, body);
  } catch (error) {
    return new ResponseError(LSPErrorCodes.RequestFailed, (error as Error).message);
  }
});
connection.listen();
