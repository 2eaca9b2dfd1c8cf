import { withLineEndsOf } from "./lineEnds";

const LINES_NAMED = 10;
const LINE_END = /\r\n/g;
const PADDED_LINE_END = /(?<![ \t])[ \t]+\r?\n|\r\n/g;

/**
 * Replaces the one occurrence of `oldText`, leaving every other character, and line end, as it was.
 * Models drop the spaces that end a line, so those count only if the text is found with them.
 */
export function replaceOnce(text: string, oldText: string, newText: string): string {
  if (oldText === "") throw new Error("oldText is empty. Give the text to replace, or write the whole file.");
  const span = find(text, oldText, LINE_END) ?? find(text, oldText, PADDED_LINE_END);
  if (!span) throw new Error(`oldText is not in the file. ${adviceOnMiss(text, oldText)}`);
  const { start, end } = span;
  const replaced = text.slice(start, end);
  return (
    text.slice(0, start) +
    withLineEndsOf(replaced.includes("\n") ? replaced : text, newText) +
    text.slice(end)
  );
}

/** Reads each match of `lineEnd` as a plain line feed. */
function find(text: string, oldText: string, lineEnd: RegExp) {
  const haystack = text.replace(lineEnd, "\n");
  const needle = oldText.replace(lineEnd, "\n");
  const [found, ...others] = occurrences(haystack, needle);
  if (found === undefined) return undefined;
  if (others.length > 0) {
    const lines = [found, ...others].map((offset) => lineAt(haystack, offset)).join(", ");
    throw new Error(`oldText occurs more than once (lines ${lines}). Add nearby lines to make it unique.`);
  }
  return {
    start: originalOffset(text, found, lineEnd),
    end: originalOffset(text, found + needle.length, lineEnd),
  };
}

function originalOffset(text: string, plainOffset: number, lineEnd: RegExp): number {
  let offset = plainOffset;
  for (const match of text.matchAll(lineEnd)) {
    if (match.index >= offset) break;
    offset += match[0].length - 1;
  }
  return offset;
}

function occurrences(haystack: string, needle: string): number[] {
  const offsets = [];
  let at = haystack.indexOf(needle);
  for (; at !== -1 && offsets.length < LINES_NAMED; at = haystack.indexOf(needle, at + 1)) offsets.push(at);
  return offsets;
}

function adviceOnMiss(haystack: string, needle: string): string {
  const squeeze = (text: string) => text.replace(/[^\S\n]+/g, "");
  const squeezed = squeeze(haystack);
  const found = needle.trim() === "" ? -1 : squeezed.indexOf(squeeze(needle.trim()));
  return found === -1
    ? "Read the file again and copy the text exactly."
    : `The text at line ${lineAt(squeezed, found)} differs only in spaces or tabs: copy it exactly.`;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
