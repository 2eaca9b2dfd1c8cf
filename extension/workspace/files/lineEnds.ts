import { groupBy } from "../../base/groupBy";

const LINE = /(?<![^\n])([^\n]*?)(\r?\n)/g;

/**
 * The text, with the line end that most of `model`'s lines have. Where those are mixed, a line that `model` has too
 * keeps its own. A model of one line changes nothing.
 */
export function withLineEndsOf(model: string, text: string): string {
  const all = model.split("\n").length - 1;
  if (all === 0) return text;
  const windows = model.split("\r\n").length - 1;
  const usual = windows * 2 > all ? "\r\n" : "\n";
  if (windows === 0 || windows === all) return text.replace(/\r?\n/g, usual);
  // Last first, so that equal lines take their ends in order.
  const lines = groupBy([...model.matchAll(LINE)].reverse(), ([, line]) => line!);
  return text.replace(LINE, (_, line: string) => line + (lines.get(line)?.pop()?.[2] ?? usual));
}

export function withUnixLineEnds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
