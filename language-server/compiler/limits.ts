import ts from "typescript";
import { Code } from "./codes";
import type { Findings } from "./findings";
import { parseScript } from "./program";
import type { ScriptText } from "./text";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 400;
const MAX_ASYNC_NESTING = 10;
// A long prompt is often one chain of `+`, which TypeScript walks without recursion.
const OPERANDS_PER_LEVEL = 4;
// More than even broken code can nest, so that short nodes need no visit.
const LEVELS_PER_CHARACTER = 4;

export const TOO_DEEP =
  `This code is nested more than ${MAX_DEPTH} levels deep. ` +
  `Move the inner parts into functions or constants.`;

/** Why a script must not even be parsed, if it must not. */
export function refusalToParse(source: string): string | undefined {
  if (source.length > MAX_BYTES || new TextEncoder().encode(source).length > MAX_BYTES) {
    return "This script is over the limit of 1 MiB. Keep data in workspace files, and read it with files.read().";
  }
  if (asyncNesting(source) <= MAX_ASYNC_NESTING) return undefined;
  return `This script has more than ${MAX_ASYNC_NESTING} "async (" open inside one another. Close their parentheses.`;
}

/** The parser tries each `async (` as a function and then as a call, which doubles its work at each level. */
function asyncNesting(source: string): number {
  const open: boolean[] = [];
  let [depth, deepest] = [0, 0];
  for (const [token] of source.matchAll(/\basync\s*(?:<[^()]{0,80}>\s*)?\(|[()]/g)) {
    if (token !== ")") open.push(token !== "(");
    if (token === ")" && open.pop()) depth--;
    if (token.length > 1) deepest = Math.max(deepest, ++depth);
  }
  return deepest;
}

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
  if (depth + LEVELS_PER_CHARACTER * (node.end - node.pos + 1) < MAX_DEPTH) return undefined;
  const step = ts.isBinaryExpression(node) ? 1 / OPERANDS_PER_LEVEL : 1;
  return ts.forEachChild(node, (child) => firstTooDeep(child, depth + step));
}
