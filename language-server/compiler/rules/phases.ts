import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { facadeName } from "../symbols";
import { walk } from "../syntax";
import { callsOf, requireLiteral, type RuleContext } from "./context";

const computedAdvice = () =>
  t(
    'Name the phase with a string literal, as in phase("Review"), because phases are drawn before the run. Put what varies in a log() line.',
  );

export function checkPhases(context: RuleContext): void {
  const { findings } = context;
  for (const { call } of callsOf(context, "phase")) {
    const name = requireLiteral(context, Code.badPhase, call.arguments[0]!, computedAdvice());
    if (name?.trim() === "") {
      findings.add(
        Code.badPhase,
        call.arguments[0]!,
        t("A phase's name cannot be blank. Say what happens in it."),
      );
    }
    if (!ts.isExpressionStatement(call.parent)) {
      const message = t("Write phase(…) as a statement of its own: it covers the rest of its block.");
      findings.add(Code.badPhase, call, message);
    }
  }
}

/** Whether a phase reports or publishes something, itself or through the script's functions. */
export function publishes(checker: ts.TypeChecker, marker: ts.CallExpression): boolean {
  const { statements = [] } = marker.parent.parent as Partial<ts.Block>;
  const nameOf = (call: ts.CallExpression) => facadeName(checker.getSymbolAtLocation(call.expression));
  const isMarker = (node: ts.Node) =>
    ts.isExpressionStatement(node) &&
    ts.isCallExpression(node.expression) &&
    nameOf(node.expression) === "phase";
  const later = [...statements].filter(({ pos }) => pos >= marker.end);
  const next = later.findIndex(isMarker);
  const code = new Set<ts.Node>(
    later.slice(0, next < 0 ? undefined : next).filter((node) => !ts.isFunctionDeclaration(node)),
  );
  let found = false;
  for (const part of code) {
    walk(part, (node) => {
      if (!ts.isCallExpression(node)) return;
      found ||= /^(report|artifact\..*)$/.test(nameOf(node) ?? "");
      for (const callee of [node.expression, ...node.arguments]) {
        const declaration = checker.getSymbolAtLocation(callee)?.valueDeclaration;
        const isFunction = checker.getTypeAtLocation(callee).getCallSignatures().length > 0;
        if (isFunction && declaration?.getSourceFile() === marker.getSourceFile()) code.add(declaration);
      }
    });
  }
  return found;
}
