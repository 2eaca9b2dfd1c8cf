import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { isAssignment, isInlineFunction, literalText, unwrap } from "../syntax";
import type { RuleContext } from "./context";

/** Above all, this catches a prompt cut short by a missing `+` between its lines. */
export function checkUnusedExpressions({ table, findings, file }: RuleContext): void {
  for (const node of table.statements) {
    if (!isOnlyAValue(unwrap(node.expression))) continue;
    if (literalText(node.expression) === "use strict") continue;
    // A statement's full start is where the one before it ends.
    const followsText = /["'`]/.test(file.text[node.pos - 1]!) && /["'`]/.test(file.text[node.getStart()]!);
    if (followsText) {
      const fix = findings.fix(t("Join it to the line above"), [[node.pos, node.pos], " +"]);
      findings.add(
        Code.unusedExpression,
        node.expression,
        t("This text is not part of the line above. Add a + between them."),
        fix,
      );
    } else {
      findings.add(
        Code.unusedExpression,
        node.expression,
        t("This value is never used. Assign, return or remove it."),
      );
    }
  }
}

function isOnlyAValue(node: ts.Expression): boolean {
  if (isAssignment(node)) return false;
  if (ts.isBinaryExpression(node)) {
    return !SEQUENCING.includes(node.operatorToken.kind) || isOnlyAValue(unwrap(node.right));
  }
  if (ts.isConditionalExpression(node))
    return [node.whenTrue, node.whenFalse].map(unwrap).every(isOnlyAValue);
  return (
    ts.isLiteralExpression(node) ||
    ts.isTemplateExpression(node) ||
    ts.isIdentifier(node) ||
    ts.isPropertyAccessExpression(node) ||
    ts.isElementAccessExpression(node) ||
    ts.isArrayLiteralExpression(node) ||
    ts.isObjectLiteralExpression(node) ||
    isInlineFunction(node)
  );
}

const SEQUENCING = [
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.QuestionQuestionToken,
  ts.SyntaxKind.CommaToken,
];
