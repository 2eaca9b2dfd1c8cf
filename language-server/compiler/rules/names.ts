import ts from "typescript";
import { Code } from "../codes";
import { literalText, unwrap } from "../syntax";
import { callsOf, isElementCallback, type RuleContext } from "./context";

/** A second subagent with the same name ends the run, so refuse the cases that are plain from the text. */
export function checkNames(context: RuleContext): void {
  const { findings } = context;
  const calls = callsOf(context, "agent");
  const taken = new Set(calls.map(({ call }) => literalText(call.arguments[0])));
  const firstUses = new Map<string, ts.Node>();
  for (const { call } of calls) {
    const [argument, persona] = call.arguments;
    const name = literalText(argument);
    if (!argument || !name) continue;
    const fanOut = enclosingFanOut(context, call);
    const isExempt = persona && isComputed(context, persona);
    if (isExempt && !fanOut) continue;
    const earlier = firstUses.get(name);
    if (fanOut) {
      const message =
        `Every item would hire a subagent named ${JSON.stringify(name)}, and a repeated name ends the run. ` +
        `Build the name from the item, or leave it out.`;
      findings.add(
        isExempt ? Code.nameMayRepeat : Code.nameInFanOut,
        argument,
        message,
        perItemFix(context, argument, name, fanOut.item),
      );
    } else if (earlier) {
      let count = 2;
      while (taken.has(`${name}-${count}`)) count++;
      const fresh = JSON.stringify(`${name}-${count}`);
      taken.add(`${name}-${count}`);
      const message =
        `Line ${findings.lineOf(earlier)} already hires a subagent named ${JSON.stringify(name)}. ` +
        `To continue that conversation, keep it in a constant and ask it again; otherwise choose another name.`;
      findings.add(
        Code.duplicateName,
        argument,
        message,
        findings.fix(`Rename it ${fresh}`, [argument, fresh]),
      );
    } else firstUses.set(name, argument);
  }
}

function isComputed(context: RuleContext, persona: ts.Expression): boolean {
  const value = unwrap(persona);
  if (!ts.isObjectLiteralExpression(value)) {
    return !ts.isLiteralExpression(value) && context.table.byCall.get(value)?.member !== "model";
  }
  return value.properties.some(
    (property) => !ts.isPropertyAssignment(property) || isComputed(context, property.initializer),
  );
}

function enclosingFanOut({ checker }: RuleContext, call: ts.Node): { item?: ts.BindingName } | undefined {
  for (let node = call; node.parent; node = node.parent) {
    const { parent } = node;
    if (ts.isForOfStatement(parent) && parent.statement === node) {
      const { initializer } = parent;
      return {
        item: ts.isVariableDeclarationList(initializer) ? initializer.declarations[0]?.name : undefined,
      };
    }
    if (isElementCallback(checker, node)) return { item: node.parameters[0]?.name };
  }
  return undefined;
}

function perItemFix(
  { checker, findings }: RuleContext,
  argument: ts.Node,
  name: string,
  item?: ts.BindingName,
) {
  const printable = ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike;
  const type =
    item && ts.isIdentifier(item) && checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(item));
  if (!type || !(type.flags & printable)) {
    const isOnlyArgument = (argument.parent as ts.CallExpression).arguments.length === 1;
    const { end } = (argument.parent as ts.CallExpression).arguments;
    return findings.fix(
      "Leave the name out",
      isOnlyArgument ? [[argument.getStart(), end], ""] : [argument, "undefined"],
    );
  }
  const head = JSON.stringify(name)
    .slice(1, -1)
    .replace(/`|\$\{/g, "\\$&");
  return findings.fix("Name it after the item", [argument, `\`${head}-\${${item.getText()}}\``]);
}
