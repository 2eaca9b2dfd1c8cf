import { metaOffset } from "../../extension/protocol/dialects";
import type { SourceRange } from "../../extension/protocol/script";
import { HOST } from "./facade/members";

// A script is checked as what it runs as: the body of an async function. That makes top-level `await` and
// `return` legal, and lets any declaration shadow the facade. It is a declaration, since of a function
// expression TypeScript infers the result first, and so recurses backwards through every constant.
const PREFIX = `async function ${HOST}() {\n`;
const SUFFIX = "\n}\n";

const HEADER_START = /^(\s*)\/\*[ \u00a0]zcode-workflow[^\S\n]*(?:\n|$)/;
const HEADER_END = /^[^\S\n]*\*\/[^\S\n]*$/m;

interface HeaderSpan {
  start: number;
  yamlStart: number;
  /** Absent if no line closes the header. */
  yaml?: string;
}

/** A script as TypeScript sees it. Offsets count in `wrapped`; lines and columns are the author's. */
export class ScriptText {
  /** With no BOM and only `\n` line ends, which moves no line or column. */
  readonly source: string;
  readonly wrapped: string;
  readonly start = PREFIX.length;
  readonly end: number;
  readonly header?: HeaderSpan;
  /** It is JavaScript, in Claude Code's dialect. */
  readonly isClaude: boolean;
  // TypeScript's own line map also breaks at U+2028, which editors do not.
  private readonly lineStarts = [this.start];

  constructor(saved: string) {
    this.source = saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    let code = this.source;
    const meta = metaOffset(code);
    this.isClaude = meta !== undefined;
    // A function's body can have neither an export nor a shebang. Spaces keep every position.
    if (meta !== undefined)
      code = `${code.slice(0, meta).replace(/^#!/, "//")}      ${code.slice(meta + "export".length)}`;
    const opening = this.isClaude ? null : HEADER_START.exec(code);
    if (opening) {
      const rest = code.slice(opening[0].length);
      const length = HEADER_END.exec(rest)?.index;
      const yaml = length === undefined ? undefined : rest.slice(0, length);
      this.header = {
        start: this.start + opening[1]!.length,
        yamlStart: this.start + opening[0].length,
        yaml,
      };
      // A glob such as `src/**/*.ts` in the YAML must not end the comment.
      if (yaml) code = opening[0] + yaml.replaceAll("*/", "*_") + rest.slice(length);
    }
    this.wrapped = PREFIX + code + SUFFIX;
    this.end = this.start + this.source.length;
    for (let at = this.source.indexOf("\n"); at >= 0; at = this.source.indexOf("\n", at + 1)) {
      this.lineStarts.push(this.start + at + 1);
    }
  }

  range(from: number, to: number): SourceRange {
    const { line, column } = this.position(from);
    const end = this.position(to);
    return { line, column, endLine: end.line, endColumn: end.column };
  }

  offset(line: number, column: number): number {
    const lineEnd = (this.lineStarts[line] ?? this.end + 1) - 1;
    return Math.min((this.lineStarts[line - 1] ?? this.end) + column - 1, lineEnd);
  }

  /** An offset in the wrapper maps to the nearest end of the script. */
  position(offset: number): { line: number; column: number } {
    const at = Math.min(Math.max(offset, this.start), this.end);
    const row = lastAtOrBefore(this.lineStarts.length, (index) => this.lineStarts[index]!, at);
    return { line: row + 1, column: at - this.lineStarts[row]! + 1 };
  }
}

/** Of `count` things in order, the index of the last that starts at or before `offset`, else 0. */
export function lastAtOrBefore(count: number, startOf: (index: number) => number, offset: number): number {
  let [low, high] = [0, count - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (startOf(middle) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
