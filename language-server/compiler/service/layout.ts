import ts from "typescript";
import type { SourceRange, TextEdit } from "../../../extension/protocol/script";
import { UNWRAPPED_FILE, type OpenScript } from "./workspace";

export function formatEdits(
  { service, text }: OpenScript,
  { tabSize, insertSpaces }: { tabSize: number; insertSpaces: boolean },
  within?: SourceRange,
): TextEdit[] {
  const settings: ts.FormatCodeSettings = {
    ...ts.getDefaultFormatCodeSettings("\n"),
    tabSize,
    indentSize: tabSize,
    convertTabsToSpaces: insertSpaces,
    insertSpaceAfterFunctionKeywordForAnonymousFunctions: true,
  };
  // In the header, indentation is meaning.
  const headerEnd = text.header ? text.header.yamlStart + (text.header.yaml?.length ?? Infinity) : text.start;
  const from = Math.max(headerEnd, within ? text.offset(within.line, 1) : text.start);
  const to = within ? text.offset(within.endLine, within.endColumn) : text.end;
  return service
    .getFormattingEditsForDocument(UNWRAPPED_FILE, settings)
    .map(({ span, newText }) => ({
      start: text.start + span.start,
      end: text.start + span.start + span.length,
      newText,
    }))
    .filter(({ start, end }) => start >= from && end <= to)
    .map(({ start, end, newText }) => ({ range: text.range(start, end), text: newText }));
}

export function folds({
  service,
  text,
}: OpenScript): { line: number; endLine: number; isComment: boolean }[] {
  return service.getOutliningSpans(UNWRAPPED_FILE).map(({ textSpan, kind }) => {
    const start = text.start + textSpan.start;
    const { line, endLine } = text.range(start, start + textSpan.length);
    // A closing bracket stays in view.
    const isCode = kind === ts.OutliningSpanKind.Code;
    return {
      line,
      endLine: isCode ? endLine - 1 : endLine,
      isComment: kind === ts.OutliningSpanKind.Comment,
    };
  });
}
