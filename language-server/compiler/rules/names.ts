import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { placeholdersIn, templateText } from "../mistakes/placeholders";
import { isAssignment, literalText, unwrap } from "../syntax";
import { callsOf, isElementCallback, type RuleContext } from "./context";

/** A second subagent or worktree with the same name ends the run, so refuse the cases that are plain from the text. */
export function checkNames(context: RuleContext): void {
  checkSubagentNames(context);
  checkWorktreeNames(context);
}

function checkWorktreeNames(context: RuleContext): void {
  const taken = new Set<string>();
  for (const { call } of callsOf(context, "worktree")) {
    const name = literalText(call.arguments[0]);
    if (name === undefined) continue;
    const isInFanOut = enclosingFanOut(context, call) !== undefined;
    if (isInFanOut || taken.has(name)) {
      const message = t(
        "This makes a second worktree named {0}, which ends the run. Share the first, or give each its own name.",
        JSON.stringify(name),
      );
      context.findings.add(isInFanOut ? Code.nameInFanOut : Code.duplicateName, call.arguments[0]!, message);
    }
    taken.add(name);
  }
}

function checkSubagentNames(context: RuleContext): void {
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
      const message = t(
        "Every item would hire a subagent named {0}, and a repeated name ends the run. Build the name from the item, or leave it out.",
        JSON.stringify(name),
      );
      findings.add(
        isExempt ? Code.nameMayRepeat : Code.nameInFanOut,
        argument,
        message,
        perItemFix(context, argument as ts.StringLiteralLike, fanOut.item),
      );
    } else if (earlier) {
      let count = 2;
      while (taken.has(`${name}-${count}`)) count++;
      const fresh = JSON.stringify(`${name}-${count}`);
      taken.add(`${name}-${count}`);
      const message = t(
        "Line {0} already hires a subagent named {1}. To continue that conversation, keep it in a constant and ask it again; otherwise choose another name.",
        findings.lineOf(earlier),
        JSON.stringify(name),
      );
      findings.add(
        Code.duplicateName,
        argument,
        message,
        findings.fix(t("Rename it {0}", fresh), [argument, fresh]),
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

/** `fixer ??= agent("fixer")` hires one subagent for each time that `fixer` is declared. */
function variableFilledOnce(checker: ts.TypeChecker, { parent }: ts.Node): ts.Node | undefined {
  const fills = isAssignment(parent) && ["??=", "||="].includes(parent.operatorToken.getText());
  return fills && ts.isIdentifier(parent.left)
    ? checker.getSymbolAtLocation(parent.left)?.valueDeclaration
    : undefined;
}

function enclosingFanOut({ checker }: RuleContext, call: ts.Node): { item?: ts.BindingName } | undefined {
  for (let node = variableFilledOnce(checker, call) ?? call; node.parent; node = node.parent) {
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

function perItemFix(context: RuleContext, argument: ts.StringLiteralLike, item?: ts.BindingName) {
  const { checker, findings } = context;
  const head = templateText(context, argument);
  // In `"reviewer-${path}"`, the quotes are the whole mistake.
  if (ts.isStringLiteral(argument) && placeholdersIn(context, argument).length > 0)
    return findings.fix(t("Use backticks"), [argument, `\`${head}\``]);
  const printable = ts.TypeFlags.StringLike | ts.TypeFlags.NumberLike;
  const type =
    item && ts.isIdentifier(item) && checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(item));
  if (!type || !(type.flags & printable)) {
    const isOnlyArgument = (argument.parent as ts.CallExpression).arguments.length === 1;
    const { end } = (argument.parent as ts.CallExpression).arguments;
    return findings.fix(
      t("Leave the name out"),
      isOnlyArgument ? [[argument.getStart(), end], ""] : [argument, "undefined"],
    );
  }
  return findings.fix(t("Name it after the item"), [argument, `\`${head}-\${${item.getText()}}\``]);
}
