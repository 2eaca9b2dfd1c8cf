import { t } from "@vscode/l10n";
import ts from "typescript";
import { Code } from "../codes";
import { Findings } from "../findings";
import { strayBrace, type TypedScript } from "../program";
import type { RuleContext } from "../rules/context";
import { checkDeterminism } from "../rules/determinism";
import { checkTypes } from "../typeErrors";

/** JavaScript itself refuses these, though TypeScript finds them only while it checks types. */
const NOT_JAVASCRIPT = [1100, 1101, 1103, 1104, 1105, 1107, 1115, 1116, 1155, 1212, 1308, 2451];
const IMPORTS_AND_EXPORTS = [1184, 1231, 1232, 1233, 1258, 1473, 1474];
/** These throw only if they are reached. TypeScript takes a call of `require` for an import. */
const UNKNOWN_MODULES = [2307, 2792];
const UNKNOWN_NAMES = [2304, 2552, 2580, 2581, 2582, 2584, 2591, 2592, 2593, 18004];
const BAD_USES_OF_CONSTANTS = [2448, 2588];

export const noModulesAdvice = () =>
  t(
    "A workflow imports nothing, and exports only its meta. Write helpers in this file, and return its result.",
  );

/** Reports only what would keep the script from running. Types are no matter. */
export function checkJavaScript(script: TypedScript, findings: Findings): void {
  const { program, file, text } = script;
  if (program.getSyntacticDiagnostics(file).length > 0 || strayBrace(text, file) !== undefined)
    return checkTypes(script, findings);
  for (const { code, start = 0, length = 0, messageText } of program.getSemanticDiagnostics(file)) {
    const place: [number, number] = [start, start + length];
    const before = file.text.slice(start - 12, start);
    const original = ts.flattenDiagnosticMessageText(messageText, "\n");
    if (NOT_JAVASCRIPT.includes(code)) findings.add(code, place, original);
    else if (IMPORTS_AND_EXPORTS.includes(code)) findings.add(code, place, noModulesAdvice());
    else if (BAD_USES_OF_CONSTANTS.includes(code)) findings.add(Code.throwsIfReached, place, original);
    else if (UNKNOWN_MODULES.includes(code)) {
      if (/require\(\s*$/.test(before)) findings.add(Code.throwsIfReached, place, noModulesAdvice());
    } else if (UNKNOWN_NAMES.includes(code) && !/\btypeof\s+$/.test(before)) {
      const message = t(
        "{0} is not defined, so this throws if it is reached. A workflow has no files, shell, network or timers of its own.",
        file.text.slice(...place),
      );
      findings.add(Code.throwsIfReached, place, message);
    }
  }
}

/** Our own rule, without its advice to use a facade that the script does not have. */
export function checkClocks(context: RuleContext): void {
  const found = new Findings(context.text);
  checkDeterminism({ ...context, findings: found });
  const message = t(
    "A workflow has no clock and no randomness, so that a resumed run takes the same path. Pass the value in `args`.",
  );
  for (const diagnostic of found.sorted()) context.findings.include({ ...diagnostic, message });
}
