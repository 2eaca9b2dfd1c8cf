import ts from "typescript";
import { Code } from "./codes";
import type { Findings } from "./findings";
import { parseScript } from "./program";
import type { ScriptText } from "./text";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 400;
// A long prompt is often one chain of `+`, which TypeScript walks without recursion.
const OPERANDS_PER_LEVEL = 4;

export const TOO_DEEP =
  `This code is nested more than ${MAX_DEPTH} levels deep. ` +
  `Move the inner parts into functions or constants.`;

export function isOversized(source: string): boolean {
  return source.length > MAX_BYTES || new TextEncoder().encode(source).length > MAX_BYTES;
}

export const TOO_LARGE =
  "This script is over the limit of 1 MiB. Keep data in workspace files, and read it with files.read().";

/** Runs `work`, or gives undefined if it overflows the stack. */
export function withinStack<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError && error.message.includes("call stack")) return undefined;
    throw error;
  }
}

/** The parsed script, unless it is nested too deeply for the recursive passes that follow. */
export function parseWithinDepth(text: ScriptText, findings: Findings): ts.SourceFile | undefined {
  const file = withinStack(() => parseScript(text));
  const tooDeep = file && firstTooDeep(file, 0);
  if (file && !tooDeep) return file;
  const start = tooDeep ? tooDeep.getStart(file) : text.start;
  findings.add(Code.overLimit, [start, start + 1], TOO_DEEP);
  return undefined;
}

function firstTooDeep(node: ts.Node, depth: number): ts.Node | undefined {
  if (depth > MAX_DEPTH) return node;
  const step = ts.isBinaryExpression(node) ? 1 / OPERANDS_PER_LEVEL : 1;
  return ts.forEachChild(node, (child) => firstTooDeep(child, depth + step));
}
