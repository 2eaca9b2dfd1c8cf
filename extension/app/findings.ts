// Where a finding is: its file, and its line as that file is edited.
import path from "node:path";

/** A finding's file, from the workspace and with forward slashes. A model may name any path, and one outside gives undefined. */
export function workspacePath(workspace: string, given: string): string | undefined {
  const relative = path.relative(workspace, path.resolve(workspace, given));
  const isOutside = relative === "" || relative.split(path.sep)[0] === ".." || path.isAbsolute(relative);
  return isOutside ? undefined : relative.replaceAll(path.sep, "/");
}

/** Where a finding is, and what to know that place by when the file has changed. `line` counts from 0. */
export interface Anchor {
  line: number;
  text: string;
  /** The lines above and below it, if its text alone could be taken for another line's. */
  between?: [string, string];
}

/** Part of a file replaced, as an editor reports it. */
export interface Edit {
  range: Record<"start" | "end", { line: number; character: number }>;
  text: string;
}

const ANCHOR_LENGTH = 200;
const essence = (line = "") => line.trim().slice(0, ANCHOR_LENGTH);
const within = (lines: string[], line: number) => Math.max(0, Math.min(line, lines.length - 1));

/** `code` is the line as the finding quotes it. The file may have been edited while the run went on. */
export function anchorAt(lines: string[], line: number, code?: string): Anchor {
  const at =
    (code?.trim() ? findAgain(lines, { line, text: essence(code) }) : undefined) ?? within(lines, line);
  const text = essence(lines[at]);
  const isUnique = text !== "" && !lines.some((other, index) => index !== at && essence(other) === text);
  return { line: at, text, ...(!isUnique && { between: [essence(lines[at - 1]), essence(lines[at + 1])] }) };
}

/** The nearest line that is still the anchor's. Undefined if it has been changed or removed. */
export function findAgain(lines: string[], { line, text, between }: Anchor): number | undefined {
  const from = within(lines, line);
  const isSame = (at: number) => at >= 0 && at < lines.length && essence(lines[at]) === text;
  const fits = (at: number) =>
    isSame(at) &&
    (!between || (essence(lines[at - 1]) === between[0] && essence(lines[at + 1]) === between[1]));
  for (let distance = 0; distance < lines.length; distance++) {
    if (fits(from + distance)) return from + distance;
    if (fits(from - distance)) return from - distance;
  }
  return isSame(from) ? from : undefined;
}

/** Where a line is after some edits, each of which applies to the text that the one before it left. */
export function lineAfter(line: number, edits: readonly Edit[]): number {
  return edits.reduce((at, { range: { start, end }, text }) => {
    const added = text.split("\n").length - 1;
    if (end.line < at || (end.line === at && end.character === 0))
      return at + added - (end.line - start.line);
    return start.line < at ? Math.min(at, start.line + added) : at;
  }, line);
}
