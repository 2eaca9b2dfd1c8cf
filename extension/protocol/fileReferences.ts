import type { Json, JsonObject } from "../base/json";
import type { FileReference } from "./panels/messages";

const CJK = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const NAME = String.raw`[\p{L}\p{N}_@.\\\/\-]`;
const PATH = String.raw`(?:[A-Za-z]:[\\\/])?${NAME}{1,300}\.[A-Za-z]\w{0,9}`;
const LINE = String.raw`(?::|#L)(\d{1,7})(?:[:\-]L?\d{1,7})?`;
const IN_PROSE = new RegExp(String.raw`(?<!${NAME}|\w:)(${PATH})${LINE}`, "gu");
/** Chinese and Japanese prose runs straight into a path, with no space before it. */
const RUN_IN_PROSE = new RegExp(String.raw`^${CJK}+(?=[A-Za-z])`, "u");
const WHOLE = new RegExp(String.raw`^((?:[A-Za-z]:)?[^:\n#]{0,400}\.[A-Za-z]\w{0,9})(?:${LINE})?$`, "u");

/** Splits prose around references such as `src/a.ts:12`. */
export function splitReferences(text: string): (string | (FileReference & { text: string }))[] {
  const parts = [];
  let end = 0;
  for (const { 0: whole, 1: path, 2: line, index } of text.matchAll(IN_PROSE)) {
    const skip = RUN_IN_PROSE.exec(whole)?.[0].length ?? 0;
    parts.push(text.slice(end, index + skip), {
      text: whole.slice(skip),
      path: path!.slice(skip),
      line: Number(line),
    });
    end = index + whole.length;
  }
  return [...parts, text.slice(end)];
}

/** Reads a text that is known to be a path, with or without a line. It may hold spaces. */
export function parseReference(text: string): FileReference | undefined {
  const [, path, line] = WHOLE.exec(text) ?? [];
  return path === undefined ? undefined : { path, line: line === undefined ? undefined : Number(line) };
}

const PATH_KEYS = ["path", "file", "filePath", "location", "where"];
const LINE_KEYS = ["line", "lineNumber", "startLine"];
const ANY_NAME = new RegExp(String.raw`^(.+?)(?:${LINE})?$`, "u");

/** A model often gives a line as text, or as a range. */
function lineIn(value: Json | undefined): number | undefined {
  const line = typeof value === "string" ? Number(/^L?(\d{1,7})(-L?\d{1,7})?$/.exec(value)?.[1]) : value;
  return Number.isInteger(line) ? (line as number) : undefined;
}

/** The place that an object such as `{ path, line }` names, and the keys that name it. */
export function placeOf(
  item: JsonObject,
): { reference: FileReference; pathKey: string; lineKey?: string } | undefined {
  const lineKey = LINE_KEYS.find((key) => lineIn(item[key]) !== undefined);
  for (const pathKey of PATH_KEYS) {
    const text = item[pathKey];
    if (typeof text !== "string" || text.includes("://")) continue;
    const [, path, ownLine] = ANY_NAME.exec(text) ?? [];
    const line = lineIn(lineKey ? item[lineKey] : ownLine);
    // With a line, or under a key that says so, a name with no extension, such as Makefile, is still a file.
    const isFile = line !== undefined || pathKey.startsWith("file") || parseReference(text);
    if (path && isFile) return { reference: { path, line }, pathKey, lineKey };
  }
  return undefined;
}
