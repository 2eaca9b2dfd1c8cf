import { t } from "@vscode/l10n";
import * as lsp from "vscode-languageserver/node";
import type { Fix, ScriptCheck, SourceRange } from "../../extension/protocol/script";
import {
  completions,
  explainAt,
  explainCompletion,
  signaturesAt,
  typeFixes,
} from "../compiler/service/assist";
import { codeBlock, markdown } from "./convert";
import type { Documents } from "./documents";
import { HEADER_PATTERN, PATTERNS } from "./patterns";

const Kind = lsp.CompletionItemKind;
const COMPLETION_KINDS: Record<string, lsp.CompletionItemKind> = {
  keyword: Kind.Keyword,
  function: Kind.Function,
  "local function": Kind.Function,
  method: Kind.Method,
  property: Kind.Field,
  class: Kind.Class,
  "local class": Kind.Class,
  interface: Kind.Interface,
  type: Kind.Interface,
  enum: Kind.Enum,
  "enum member": Kind.EnumMember,
  module: Kind.Module,
  string: Kind.Constant,
};

/** What helps while typing: completion, hover, signature help and quick fixes. */
export function serveAssistance(connection: lsp.Connection, documents: Documents): lsp.ServerCapabilities {
  // Editors resolve items of the latest list only, so its place need not travel with each of them.
  let listedAt: lsp.TextDocumentPositionParams | undefined;

  connection.onCompletion(
    documents.handler(({ script, convert }, params) => {
      listedAt = params;
      const { items, startsStatement } = completions(script, convert.position(params.position));
      // A quote or an @ opens a list only where it has something of its own to offer.
      const trigger = params.context?.triggerCharacter ?? ".";
      const offered = items.filter(
        ({ kind }) =>
          trigger === "." ||
          (trigger === "@" ? kind === "keyword" : kind === "string" || kind === "property"),
      );
      const patterns =
        params.position.line === 0 && !script.text.header ? [HEADER_PATTERN, ...PATTERNS] : PATTERNS;
      return [
        ...offered.map(({ name, kind, sortText, insertText, detail, replaces }): lsp.CompletionItem => ({
          label: name,
          kind: COMPLETION_KINDS[kind] ?? Kind.Variable,
          sortText,
          detail,
          ...(replaces
            ? {
                textEdit: { range: convert.range(replaces), newText: insertText ?? name },
                filterText: insertText?.startsWith("[") ? `.${name}` : insertText,
              }
            : { insertText }),
        })),
        ...(startsStatement && !script.text.isClaude ? patterns.map(snippetItem) : []),
      ];
    }),
  );

  connection.onCompletionResolve((item) => {
    const explain = documents.handler(({ script, convert }, { position }: lsp.TextDocumentPositionParams) =>
      explainCompletion(script, convert.position(position), item.label),
    );
    const found = listedAt && item.kind !== Kind.Snippet && explain(listedAt);
    return found ? { ...item, detail: found.signature, documentation: markdown(found.documentation) } : item;
  });

  connection.onHover(
    documents.handler(({ script, convert, check }, { position }) => {
      const found = explainAt(script, convert.position(position));
      if (!found) return null;
      const contents = markdown(
        codeBlock("typescript", found.signature),
        siteNote(check(), found.range),
        found.documentation,
      );
      return { contents, range: convert.range(found.range) };
    }),
  );

  connection.onSignatureHelp(
    documents.handler(({ script, convert }, { position }) => {
      const help = signaturesAt(script, convert.position(position));
      const signatures = help?.signatures.map((it) => ({ ...it, documentation: markdown(it.documentation) }));
      return help && signatures ? { ...help, signatures } : null;
    }),
  );

  connection.onCodeAction(
    documents.handler(({ script, convert, check }, { range, context }) => {
      // Editors ask at every move of the cursor; with no problem there, that must not cost a check.
      if (context.diagnostics.length === 0) return [];
      const { line, endLine } = convert.sourceRange(range);
      return check()
        .diagnostics.filter((diagnostic) => diagnostic.line <= endLine && diagnostic.endLine >= line)
        .flatMap((diagnostic) => {
          const fixes: Fix[] = diagnostic.fix ? [diagnostic.fix] : typeFixes(script, diagnostic);
          return fixes.map(({ title, edits }) => ({
            title,
            kind: lsp.CodeActionKind.QuickFix,
            isPreferred: fixes.length === 1,
            diagnostics: [convert.diagnostic(diagnostic)],
            edit: convert.workspaceEdit(edits),
          }));
        });
    }),
  );

  return {
    completionProvider: { triggerCharacters: [".", '"', "'", "@"], resolveProvider: true },
    hoverProvider: true,
    signatureHelpProvider: { triggerCharacters: ["(", ","] },
    codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
  };
}

function snippetItem({ name, description, body }: typeof HEADER_PATTERN): lsp.CompletionItem {
  return {
    label: name,
    kind: Kind.Snippet,
    detail: description(),
    insertText: body,
    insertTextFormat: lsp.InsertTextFormat.Snippet,
  };
}

function siteNote(
  { sites, schemas, computedSchemas, ok }: ScriptCheck,
  { line, column }: SourceRange,
): string | undefined {
  const site = sites.findLast((candidate) => candidate.line === line && candidate.column === column);
  if (!site || site.within) return undefined;
  const title = t("Site `{0}`.", site.id);
  if (site.kind !== "ask" || computedSchemas?.includes(site.id)) return title;
  const schema = schemas[site.id];
  if (!schema) return ok ? t("{0} The result is the subagent's final text.", title) : title;
  return t(
    "{0} The model is given this schema:\n\n{1}",
    title,
    codeBlock("json", JSON.stringify(schema, undefined, 2)),
  );
}
