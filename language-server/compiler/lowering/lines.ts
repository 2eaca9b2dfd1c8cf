import { decodedMappings, TraceMap } from "@jridgewell/trace-mapping";
import type { TypedScript } from "../program";

// After these tokens a line break cannot change the meaning.
const BREAKABLE = /(?:[([]|(?:[,?:+=]|=>|&&|\|\|) )$/;

/**
 * Gives each line of emitted code the author's line. The printer joins a call's arguments into one line, so
 * this parts them again; otherwise an error would be blamed on the line where its statement starts.
 */
export function alignLines({ file, text }: TypedScript, emitted: string, sourceMap: string) {
  const mappings = decodedMappings(new TraceMap(sourceMap));
  const lineStarts = file.getLineStarts();
  const lines: string[] = [];
  const sourceLines: number[] = [];
  let current = 1;
  for (const [index, line] of emitted.split(/(?<=[\n\u2028\u2029])/).entries()) {
    let from = 0;
    for (const [order, [column, , wrappedLine = 0]] of (mappings[index] ?? []).entries()) {
      const sourceLine = text.position(lineStarts[wrappedLine]!).line;
      if (order === 0) current = sourceLine;
      if (sourceLine === current || !BREAKABLE.test(line.slice(Math.max(from, column - 3), column))) continue;
      lines.push(`${line.slice(from, column).trimEnd()}\n`);
      sourceLines.push(current);
      [from, current] = [column, sourceLine];
    }
    lines.push(line.slice(from));
    sourceLines.push(current);
  }
  return { code: lines.join(""), sourceLines };
}
