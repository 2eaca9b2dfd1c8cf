import { expect } from "vitest";
import type { Dialect, TextEdit } from "../../extension/protocol/script";
import { compile } from "../../language-server/compiler";

/** The analysis has its own tests for these. */
const isFlowWarning = (code: number) => code >= 9101 && code <= 9105;

/** Most tests are fragments, with an arg that no header declares or a function that nothing calls. */
const OF_FRAGMENTS = [9113, 9118];

export function checkOf(source: string, dialect?: Dialect, ignored = OF_FRAGMENTS) {
  const { check } = compile({ source, dialect });
  return {
    ...check,
    diagnostics: check.diagnostics.filter(({ code }) => !isFlowWarning(code) && !ignored.includes(code)),
  };
}

function offsetOf(source: string, line: number, column: number) {
  return source
    .split("\n")
    .slice(0, line - 1)
    .reduce((sum, text) => sum + text.length + 1, column - 1);
}

export function applyEdits(source: string, edits: TextEdit[]) {
  const spans = edits.map(({ range, text }) => ({
    start: offsetOf(source, range.line, range.column),
    end: offsetOf(source, range.endLine, range.endColumn),
    text,
  }));
  return spans
    .sort((a, b) => b.start - a.start)
    .reduce((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), source);
}

const unmarked = (marked: string) => marked.replace(/«\d+ |»/g, "");

/** Expects exactly the diagnostics marked as «code text», and no others. */
export function checkMarked(marked: string, dialect?: Dialect, ignored?: number[]) {
  const source = unmarked(marked);
  const check = checkOf(source, dialect, ignored);
  const marks = check.diagnostics.flatMap(({ code, line, column, endLine, endColumn }) => [
    { range: { line, column, endLine: line, endColumn: column }, text: `«${code} ` },
    { range: { line: endLine, column: endColumn, endLine, endColumn }, text: "»" },
  ]);
  expect(applyEdits(source, marks), check.diagnostics.map(({ message }) => message).join("\n")).toBe(marked);
  return check;
}
