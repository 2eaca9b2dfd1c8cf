import { t } from "@vscode/l10n";
import * as lsp from "vscode-languageserver/node";
import { isFillCopy } from "../../extension/protocol/fillCopies";
import { folds, formatEdits } from "../compiler/service/layout";
import { outline, type OutlineItem } from "../compiler/service/outline";
import type { Converter } from "./convert";
import type { Documents } from "./documents";

const SYMBOL_KINDS: Record<OutlineItem["kind"], lsp.SymbolKind> = {
  phase: lsp.SymbolKind.Namespace,
  step: lsp.SymbolKind.Event,
  type: lsp.SymbolKind.Interface,
  class: lsp.SymbolKind.Class,
  function: lsp.SymbolKind.Function,
  variable: lsp.SymbolKind.Variable,
};

/** The outline, folding, formatting and code lenses. */
export function serveStructure(connection: lsp.Connection, documents: Documents): lsp.ServerCapabilities {
  connection.onDocumentSymbol(
    documents.handler(({ source, convert, check }) =>
      outline(source, check()).map((item) => symbolOf(item, convert)),
    ),
  );

  connection.onFoldingRanges(
    documents.handler(({ source, script, check }) => {
      const phases = phasesIn(outline(source, check())).map(({ range }) => ({ ...range, isComment: false }));
      return [...phases, ...folds(script)]
        .filter(({ line, endLine }) => endLine > line)
        .map(({ line, endLine, isComment }) => ({
          startLine: line - 1,
          endLine: endLine - 1,
          ...(isComment && { kind: lsp.FoldingRangeKind.Comment }),
        }));
    }),
  );

  connection.onDocumentFormatting(
    documents.handler(({ script, convert }, { options }) => convert.edits(formatEdits(script, options))),
  );

  connection.onDocumentRangeFormatting(
    documents.handler(({ script, convert }, { options, range }) =>
      convert.edits(formatEdits(script, options, convert.sourceRange(range))),
    ),
  );

  connection.onCodeLens(({ textDocument: { uri } }) => {
    if (isFillCopy(uri)) return [];
    const range = lsp.Range.create(0, 0, 0, 0);
    return [
      { range, command: { title: t("Run"), command: "dwf.run", arguments: [uri] } },
      { range, command: { title: t("Preview"), command: "dwf.preview", arguments: [uri] } },
    ];
  });

  return {
    documentSymbolProvider: true,
    foldingRangeProvider: true,
    documentFormattingProvider: true,
    documentRangeFormattingProvider: true,
    codeLensProvider: {},
  };
}

function symbolOf(
  { name, detail, kind, range, selection, children }: OutlineItem,
  convert: Converter,
): lsp.DocumentSymbol {
  return {
    name,
    detail,
    kind: SYMBOL_KINDS[kind],
    range: convert.range(range),
    selectionRange: convert.range(selection),
    children: children.map((child) => symbolOf(child, convert)),
  };
}

function phasesIn(items: OutlineItem[]): OutlineItem[] {
  return items.flatMap((item) => [...(item.kind === "phase" ? [item] : []), ...phasesIn(item.children)]);
}
