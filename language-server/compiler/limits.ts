import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "./codes";
import type { Findings } from "./findings";
import { parseScript } from "./program";
import { forEachPart, termsOf, walk } from "./syntax";
import { ScriptText } from "./text";

const MAX_BYTES = 1024 * 1024;
const MAX_DEPTH = 400;
const MAX_ASYNC_NESTING = 10;
// TypeScript looks up each name in a chain of `+` through all the links above it.
const MAX_TERMS = 10_000;
// More than even broken code can nest, so that short nodes need no visit.
const LEVELS_PER_CHARACTER = 4;

/** All but those that plainly close at once. Few scripts have many, so few are parsed to count them. */
const MAYBE_OPEN_ASYNC = /\basync\s*(?:<|\((?![^()"'`/]*\)))/g;

export const tooDeep = () =>
  t(
    "This code is nested more than {0} levels deep. Move the inner parts into functions or constants.",
    MAX_DEPTH,
  );

export const outOfStack = () =>
  t(
    "TypeScript ran out of stack on this script. Give types to constants that are made from one another, and split the longest expressions and functions.",
  );

/** Why a script must not even be parsed, if it must not. */
export function refusalToParse(source: string): string | undefined {
  if (source.length > MAX_BYTES || new TextEncoder().encode(source).length > MAX_BYTES) {
    return t(
      "This script is over the limit of 1 MiB. Keep data in workspace files, and read it with files.read().",
    );
  }
  if ((source.match(MAYBE_OPEN_ASYNC)?.length ?? 0) <= MAX_ASYNC_NESTING) return undefined;
  const code = withinStack(() => withoutProse(new ScriptText(source)));
  if (code === undefined) return tooDeep();
  if (asyncNesting(code) <= MAX_ASYNC_NESTING) return undefined;
  return t(
    'This script has more than {0} "async (" open inside one another. Close their parentheses.',
    MAX_ASYNC_NESTING,
  );
}

/** The script with no strings, template text, regular expressions or comments. */
function withoutProse({ wrapped }: ScriptText): string {
  // Without the word, the parser has nothing to try twice.
  const file = parseScript({ wrapped: wrapped.replace(/\basync\b/g, "     ") });
  let [code, from] = ["", 0];
  walk(file, (node) => {
    if (!ts.isLiteralExpression(node) && !ts.isTemplateLiteralToken(node)) return;
    code += `${wrapped.slice(from, node.getStart(file))}0`;
    from = node.end;
  });
  return (code + wrapped.slice(from)).replace(/\/\/.*|\/\*[^]*?(?:\*\/|$)/g, "");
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
  const excess = file && firstExcess(file, 0);
  if (file && !excess) return file;
  const start = excess ? excess.node.getStart(file) : text.start;
  findings.add(Code.overLimit, [start, start + 1], excess?.message ?? tooDeep());
  return undefined;
}

function firstExcess(node: ts.Node, depth: number): { node: ts.Node; message: string } | undefined {
  if (depth > MAX_DEPTH) return { node, message: tooDeep() };
  if (depth + LEVELS_PER_CHARACTER * (node.end - node.pos + 1) < MAX_DEPTH) return undefined;
  if ((termsOf(node)?.length ?? 0) > MAX_TERMS) {
    return {
      node,
      message: t("This chain of + has more than {0} parts. Put them in an array, and join it.", MAX_TERMS),
    };
  }
  return forEachPart(node, (part) => firstExcess(part, depth + 1));
}
