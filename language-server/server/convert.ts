import * as lsp from "vscode-languageserver/node";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Diagnostic, SourceRange, TextEdit } from "../../extension/protocol/script";
import type { Position } from "../compiler/service/workspace";

/** Converts between the protocol's positions, from 0, and ours, from 1. */
export class Converter {
  // Editors strip the BOM, but any client that sends one counts it as a character.
  private readonly bom: number;

  constructor(readonly document: TextDocument) {
    this.bom = Number(document.getText().startsWith("\uFEFF"));
  }

  position({ line, character }: lsp.Position): Position {
    return { line: line + 1, column: Math.max(1, character + 1 - (line === 0 ? this.bom : 0)) };
  }

  sourceRange({ start, end }: lsp.Range): SourceRange {
    const { line: endLine, column: endColumn } = this.position(end);
    return { ...this.position(start), endLine, endColumn };
  }

  range(range: SourceRange): lsp.Range {
    return lspRange(range, this.bom);
  }

  edits(edits: TextEdit[]): lsp.TextEdit[] {
    return edits.map(({ range, text }) => ({ range: this.range(range), newText: text }));
  }

  workspaceEdit(edits: TextEdit[]): lsp.WorkspaceEdit {
    return { changes: { [this.document.uri]: this.edits(edits) } };
  }

  diagnostic(diagnostic: Diagnostic): lsp.Diagnostic {
    const { code, message, severity } = diagnostic;
    const level = severity === "error" ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning;
    return { range: this.range(diagnostic), code, message, severity: level, source: "dwf" };
  }
}

export function lspRange({ line, column, endLine, endColumn }: SourceRange, bom = 0): lsp.Range {
  const at = (row: number, offset: number) => ({
    line: row - 1,
    character: offset - 1 + (row === 1 ? bom : 0),
  });
  return { start: at(line, column), end: at(endLine, endColumn) };
}

/** A fence longer than any run of backticks inside, so that a script's text stays text. */
export function codeBlock(language: string, code: string): string {
  const longest = (code.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function markdown(...paragraphs: (string | undefined)[]): lsp.MarkupContent {
  return { kind: lsp.MarkupKind.Markdown, value: paragraphs.filter(Boolean).join("\n\n") };
}
