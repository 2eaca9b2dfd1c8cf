import ts from "typescript";
import type { TypedScript } from "../program";
import { propertyValue, unwrap } from "../syntax";
import { declarationOf, isConstant } from "./constants";
import type { Frame } from "./values/frame";

const MAX_HOPS = 16;

/** An expression, with the copy of the function that it is evaluated in. */
export interface Written {
  node: ts.Expression;
  frame?: Frame;
}

/** Where an option is written, following constants, spreads and, given a frame, the arguments of helpers. */
export function optionOf(
  script: TypedScript,
  options: ts.Expression | undefined,
  key: string,
  frame?: Frame,
  hops = 0,
): Written | undefined {
  if (!options || hops > MAX_HOPS) return undefined;
  const follow = (next: ts.Expression | undefined, within = frame) =>
    optionOf(script, next, key, within, hops + 1);
  const node = unwrap(options);
  if (ts.isObjectLiteralExpression(node)) {
    const own = propertyValue(node, key);
    for (const spread of node.properties.filter(ts.isSpreadAssignment).reverse()) {
      const found = !own || spread.pos > own.pos ? follow(spread.expression) : undefined;
      if (found) return found;
    }
    return own && { node: own, frame };
  }
  const declaration = declarationOf(script, node);
  if (isConstant(declaration)) return follow(declaration.initializer);
  if (!declaration || !ts.isParameter(declaration) || declaration.dotDotDotToken) return undefined;
  const callee = frame?.frameOf(declaration.parent);
  const site = callee?.node === declaration.parent && !callee.interpreter.coarse && callee.origin?.site;
  if (!site) return undefined;
  return follow(site.written?.[declaration.parent.parameters.indexOf(declaration)], site.caller);
}
