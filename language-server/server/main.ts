import {
  createConnection,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
} from "vscode-languageserver/node";
import type { ServerCapabilities } from "vscode-languageserver/node";
import { COMPILE_REQUEST, FILL_HOLE_REQUEST } from "../../extension/protocol/script";
import type { CompileRequest, FillHoleRequest } from "../../extension/protocol/script";
import { compile, fillHole } from "../compiler";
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

connection.onInitialize(({ locale }) => {
  speak(locale);
  return { capabilities, serverInfo: { name: "Dynamic Workflows" } };
});
connection.onRequest(COMPILE_REQUEST, (request: CompileRequest) => compile(request));
connection.onRequest(FILL_HOLE_REQUEST, ({ source, holeId, body }: FillHoleRequest) => {
  try {
    return fillHole(source, holeId, body);
  } catch (error) {
    return new ResponseError(LSPErrorCodes.RequestFailed, (error as Error).message);
  }
});
connection.listen();
