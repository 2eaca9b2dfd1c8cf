import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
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
