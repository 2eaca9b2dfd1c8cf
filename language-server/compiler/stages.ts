import type { Diagnostic, ScriptHeader } from "../../extension/protocol/script";
import { argDeclarations, asArgWarning, isPointlessCheck, isSoundAt } from "./argTypes";
import type { Findings } from "./findings";
import type { TypedScript } from "./program";
import type { RuleContext } from "./rules/context";
import { checkEscapes } from "./rules/escapes";
import { collectSites } from "./sites";
import { checkArgumentCounts, checkTypes } from "./typeErrors";

/**
 * Args were once all `unknown`, and a script that compiled so must go on compiling. So if their types bring
 * errors, it is checked again without them.
 */
export function checkWithArgs<Facts>(
  findings: Findings,
  header: ScriptHeader | undefined,
  typeWith: (argTypes?: string) => TypedScript,
  applyRules: (context: RuleContext) => Facts,
  prefix: string,
) {
  const check = (script: TypedScript, forgiven: Diagnostic[] = []) =>
    checkInStages(script, findings.fork(), applyRules, forgiven, prefix);
  const argTypes = argDeclarations(header);
  const typed = check(typeWith(argTypes));
  const { errors } = typed;
  const isWorthTrying =
    argTypes && errors[0] && (errors.some(isPointlessCheck) || isSoundAt(typeWith(), errors[0]));
  const untyped = isWorthTrying ? check(typeWith()) : undefined;
  const isForgiven = (error: Diagnostic) =>
    untyped !== undefined &&
    (untyped.errors.length === 0 ||
      (isPointlessCheck(error) && !untyped.errors.some((other) => isSamePlace(error, other))));
  const forgiven = errors.filter(isForgiven);
  const kept =
    untyped?.errors.length === 0 ? untyped : forgiven.length > 0 ? check(typed.script, forgiven) : typed;
  for (const found of [...kept.findings.sorted(), ...forgiven.map(asArgWarning)]) findings.include(found);
  return kept;
}

const isSamePlace = (a: Diagnostic, b: Diagnostic) => a.line === b.line && a.column === b.column;

/** `facts` is absent if an error kept the rules from running. `errors` leaves out the header's. */
function checkInStages<Facts>(
  script: TypedScript,
  findings: Findings,
  applyRules: (context: RuleContext) => Facts,
  forgiven: Diagnostic[],
  prefix: string,
) {
  const headerErrors = findings.errors().length;
  const isSound = () => findings.errors().length === headerErrors;
  checkTypes(script, findings);
  for (const error of forgiven) findings.remove(error);
  const table = collectSites(script, prefix);
  const context = { ...script, table, findings };
  if (isSound()) checkArgumentCounts(context);
  // Each stage trusts the one before: the rules assume valid calls, and that the table holds them all.
  if (isSound()) checkEscapes(context);
  const facts = isSound() ? applyRules(context) : undefined;
  return { script, table, findings, facts, errors: findings.errors().slice(headerErrors) };
}
