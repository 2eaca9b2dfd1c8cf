import { t } from "@vscode/l10n";
import * as lsp from "vscode-languageserver/node";
import { LIBRARY_SCHEME, LIBRARY_TEXT_REQUEST } from "../../extension/protocol/script";
import { definitions, references, renameEdits, renameTarget } from "../compiler/service/navigation";
import { libraryText } from "../compiler/service/workspace";
import { lspRange } from "./convert";
import type { Documents } from "./documents";

const refusal = (reason: string) => new lsp.ResponseError<void>(lsp.LSPErrorCodes.RequestFailed, reason);

/** Definition, references and rename. */
export function serveNavigation(connection: lsp.Connection, documents: Documents): lsp.ServerCapabilities {
  connection.onDefinition(
    documents.handler(({ script, convert }, { position, textDocument: { uri } }) =>
      definitions(script, convert.position(position)).map(({ library, range }) =>
        library
          ? { uri: `${LIBRARY_SCHEME}:${library}`, range: lspRange(range) }
          : { uri, range: convert.range(range) },
      ),
    ),
  );

  connection.onRequest(
    LIBRARY_TEXT_REQUEST,
    ({ uri }: { uri: string }) =>
      libraryText(new URL(uri).pathname) ?? refusal(t("There is no library file {0}.", uri)),
  );

  connection.onReferences(
    documents.handler(({ script, convert }, { position, context, textDocument: { uri } }) =>
      references(script, convert.position(position))
        .filter(({ declares }) => context.includeDeclaration || !declares)
        .map(({ range }) => ({ uri, range: convert.range(range) })),
    ),
  );

  connection.onDocumentHighlight(
    documents.handler(({ script, convert }, { position }) =>
      references(script, convert.position(position)).map(({ range, writes }) => ({
        range: convert.range(range),
        kind: writes ? lsp.DocumentHighlightKind.Write : lsp.DocumentHighlightKind.Read,
      })),
    ),
  );

  connection.onPrepareRename(
    documents.handler(({ script, convert }, { position }) => {
      const target = renameTarget(script, convert.position(position));
      return typeof target === "string" ? refusal(target) : convert.range(target);
    }),
  );

  connection.onRenameRequest(
    documents.handler(({ script, convert }, { position, newName }) => {
      const at = convert.position(position);
      const target = renameTarget(script, at);
      return typeof target === "string"
        ? refusal(target)
        : convert.workspaceEdit(renameEdits(script, at, newName));
    }),
  );

  return {
    definitionProvider: true,
    referencesProvider: true,
    documentHighlightProvider: true,
    renameProvider: { prepareProvider: true },
  };
}
