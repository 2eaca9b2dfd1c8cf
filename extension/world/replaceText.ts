import { originalOffset, withLineEndsOf, withUnixLineEnds } from "./lineEnds";

const LINES_NAMED = 10;

/** Replaces the one occurrence of `oldText`, leaving every other character, and line end, as it was. */
export function replaceOnce(text: string, oldText: string, newText: string): string {
  if (oldText === "") throw new Error("oldText is empty. Give the text to replace, or write the whole file.");
  const haystack = withUnixLineEnds(text);
  const needle = withUnixLineEnds(oldText);
  const [found, ...others] = occurrences(haystack, needle);
  if (found === undefined) throw new Error(`oldText is not in the file. ${adviceOnMiss(haystack, needle)}`);
  if (others.length > 0) {
    const lines = [found, ...others].map((offset) => lineAt(haystack, offset)).join(", ");
    throw new Error(`oldText occurs more than once (lines ${lines}). Add nearby lines to make it unique.`);
  }
  const start = originalOffset(text, found);
  const end = originalOffset(text, found + needle.length);
  const replaced = text.slice(start, end);
  return (
    text.slice(0, start) +
    withLineEndsOf(replaced.includes("\n") ? replaced : text, newText) +
    text.slice(end)
  );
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
