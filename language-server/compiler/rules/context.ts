import { t } from "@vscode/l10n";
import ts from "typescript";
import type { FacadeMember } from "../facade/members";
import type { Findings } from "../findings";
import type { TypedScript } from "../program";
import type { FacadeCall, SiteTable } from "../sites";
import { constantText, libraryName } from "../symbols";
import { isInlineFunction, literalText, outermost, unwrap } from "../syntax";

export interface RuleContext extends TypedScript {
  table: SiteTable;
  findings: Findings;
}

export function callsOf({ table }: RuleContext, member: FacadeMember): FacadeCall[] {
  return table.calls.filter((call) => call.member === member);
}

/** An argument's value if it is a literal. Otherwise reports it, offering to inline a constant. */
export function requireLiteral(
  { checker, findings }: RuleContext,
  code: number,
  argument: ts.Expression,
  message: string,
): string | undefined {
  const literal = literalText(argument);
  if (literal !== undefined) return literal;
  const constant = constantText(checker, argument);
  const quoted = JSON.stringify(constant);
  const fix =
    constant === undefined ? undefined : findings.fix(t("Write {0} here", quoted), [argument, quoted]);
  findings.add(code, argument, message, fix);
  return undefined;
}

const PER_ELEMENT =
  /^(Readonly)?Array\.(map|flatMap|forEach|filter|some|every|find|findIndex|reduce|reduceRight|from)$/;

/** Whether a node is an inline callback that an array method calls for each element. */
export function isElementCallback(
  checker: ts.TypeChecker,
  node: ts.Node,
): node is ts.ArrowFunction | ts.FunctionExpression {
  const call = isInlineFunction(node) ? outermost(node).parent : undefined;
  const callee = call && ts.isCallExpression(call) ? unwrap(call.expression) : undefined;
  if (!callee || !ts.isPropertyAccessExpression(callee)) return false;
  return PER_ELEMENT.test(libraryName(checker.getSymbolAtLocation(callee.name)) ?? "");
}
