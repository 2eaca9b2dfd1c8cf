import ts from "typescript";
import type { ControlEdgeKind } from "../../../../extension/protocol/graphs";
import type { TypedScript } from "../../program";
import { unwrap } from "../../syntax";
import { excerpt } from "../labels";
import type { Arm } from "../trace";

const OPPOSITES: Record<string, string> = { "===": "!==", "!==": "===", "==": "!=", "!=": "==" };
/** Any other number may be NaN, for which a comparison and its opposite are both false. */
const OPPOSITES_FOR_COUNTS: typeof OPPOSITES = { ...OPPOSITES, ">": "<=", "<=": ">", "<": ">=", ">=": "<" };
const OR = " or ";

/** What an arm of a choice is called. */
export function conditionOf(script: TypedScript, { prefix = "", condition }: Arm): string {
  if (!condition) return prefix;
  if (prefix !== "not " || !ts.isExpression(condition)) return prefix + excerpt(script, condition);
  const node = unwrap(condition);
  if (ts.isPrefixUnaryExpression(node) && node.operator === ts.SyntaxKind.ExclamationToken)
    return excerpt(script, unwrap(node.operand));
  if (!ts.isBinaryExpression(node)) return prefix + excerpt(script, node);
  const isCount = ts.isPropertyAccessExpression(node.left) && /^(length|size)$/.test(node.left.name.text);
  const opposite = (isCount ? OPPOSITES_FOR_COUNTS : OPPOSITES)[ts.tokenToString(node.operatorToken.kind)!];
  return opposite
    ? `${excerpt(script, node.left)} ${opposite} ${excerpt(script, node.right)}`
    : `not (${excerpt(script, node)})`;
}

interface Way {
  kind: ControlEdgeKind;
  via?: string;
  /** The choice whose arm it is, if that has two. */
  choice?: unknown;
}

/** One label for two ways of one kind between the same points. Either label alone would be false. */
export function eitherWay(a: Way, b: Way): Way {
  const { kind } = a;
  if (a.via === b.via) return { kind, via: a.via, choice: a.choice };
  if (a.choice && a.choice === b.choice)
    return { kind: kind === "branch" ? "next" : kind, via: undefined, choice: undefined };
  const isShort = a.via && b.via && !a.via.includes(OR) && !b.via.includes(OR);
  return { kind, via: isShort ? a.via + OR + b.via : undefined, choice: undefined };
}
