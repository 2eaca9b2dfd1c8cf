import ts from "typescript";
import type { Name } from "../graphs/core";
import type { TypedScript } from "../program";
import { unwrap } from "../syntax";
import { declarationOf, isConstant } from "./constants";
import type { Frame } from "./values/frame";

const MAX_STEPS = 64;

export interface WrittenName extends Name {
  /** The argument, at this call or one further out, that gives the name. */
  at?: ts.Node;
}

/** As much of a subagent's name as constants and the arguments along this chain of calls fix. */
export function nameOf(script: TypedScript, argument: ts.Expression | undefined, frame?: Frame): WrittenName {
  let at = argument;
  let steps = 0;
  let text = "";

  /** Appends to `text`, and tells whether all of `written` was known. */
  function append(written: ts.Expression | undefined, within: Frame | undefined): boolean {
    if (!written || ++steps > MAX_STEPS) return false;
    const node = unwrap(written);
    if (ts.isStringLiteralLike(node)) return ((text += node.text), true);
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.PlusToken) {
      return append(node.left, within) && append(node.right, within);
    }
    if (ts.isTemplateExpression(node)) {
      text += node.head.text;
      return node.templateSpans.every(
        (span) => append(span.expression, within) && ((text += span.literal.text), true),
      );
    }
    const declaration = declarationOf(script, node);
    if (isConstant(declaration)) return append(declaration.initializer, within);
    if (!declaration || !ts.isParameter(declaration) || declaration.dotDotDotToken) return false;

    const callee = within?.frameOf(declaration.parent);
    const site =
      callee?.node === declaration.parent && isFixed(callee, declaration) ? callee.origin?.site : undefined;
    const given = site?.written?.[declaration.parent.parameters.indexOf(declaration)];
    at = given ?? at;
    return append(given, site?.caller);
  }

  const whole = append(argument, frame);
  return { text, whole, at };
}

/** Whether a parameter only ever holds the argument of the call that made its frame. */
function isFixed({ recursion, interpreter }: Frame, parameter: ts.Node): boolean {
  return !recursion && !interpreter.coarse && !interpreter.assigned.has(parameter);
}
