import { t } from "@vscode/l10n";
import ts from "typescript";
import type { Diagnostic, ScriptHeader } from "../../extension/protocol/script";
import { Code } from "./codes";
import type { TypedScript } from "./program";
import { nodeAt } from "./syntax";

/** Casts and comparisons that the declared type makes pointless. They do no harm when the script runs. */
const POINTLESS = [2352, 2358, 2367, 2678];

/** TypeScript's entry for checking a part of a file, which its editor service uses. */
interface PartialChecks {
  getSemanticDiagnostics(file: ts.SourceFile, token: undefined, nodes?: ts.Node[]): readonly ts.Diagnostic[];
}

/** The header's args as members of the facade's `WorkflowArgs`. Empty if it declares none. */
export function argDeclarations(header: ScriptHeader | undefined): string {
  const members = Object.entries(header?.args ?? {}).map(([name, spec]) => {
    const isAlwaysSet = spec.required || spec.default !== undefined;
    const comment = spec.description ? `/** ${spec.description.replaceAll("*/", "*\u200b/")} */\n` : "";
    const type = spec.type === "json" ? "unknown" : spec.type;
    return `${comment}readonly ${JSON.stringify(name)}${isAlwaysSet ? "" : "?"}: ${type};\n`;
  });
  return members.length > 0 ? `interface WorkflowArgs {\n${members.join("")}}\n` : "";
}

export const isPointlessCheck = ({ code }: Diagnostic) => POINTLESS.includes(code);

/** Whether the statement with this error is sound in `untyped`. Much quicker than checking all of it. */
export function isSoundAt({ program, file, text }: TypedScript, { line, column }: Diagnostic): boolean {
  if (program.getSyntacticDiagnostics(file).length > 0) return false;
  const statement = ts.findAncestor(nodeAt(file, text.offset(line, column)), ts.isStatement);
  const found = (program as PartialChecks).getSemanticDiagnostics(file, undefined, statement && [statement]);
  // A persona's unknown key is an error to TypeScript alone.
  return found.every(({ code }) => code === 2353 || code === 2561);
}

export function asArgWarning({ message, ...error }: Diagnostic): Diagnostic {
  return {
    ...error,
    code: Code.argOfOtherType,
    severity: "warning",
    message: t("This does not fit the type that the header gives an argument. {0}", message),
  };
}
