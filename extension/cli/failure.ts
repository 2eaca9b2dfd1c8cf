import { SettingProblems } from "../app/checkSettings";
import { ScriptErrors } from "../app/scripts/compile";
import { Refusal } from "../protocol/errors";
import type { SettingProblem } from "../protocol/settings";
import { describeDiagnostics } from "./scriptFile";
import { EXIT, plain, printAside } from "./terminal";

/** Says which flag mends a problem with a model. */
function withFlagAdvice({ field, message, options }: SettingProblem): string {
  if (field === "model")
    return `${message}\n  Pass --model ID or set DWF_MODEL, or try it free with --rehearse.`;
  if (!options) return message;
  return `${message}\n  Pass --map-model NAMED=ID. Available: ${options.slice(0, 20).join(", ") || "none"}.`;
}

/** Prints why a command failed. */
export function exitCodeFor(error: unknown): number {
  if (error instanceof ScriptErrors) {
    printAside(describeDiagnostics(error.file, error.source, error.diagnostics));
    return EXIT.errored;
  }
  // The system's errors name their cause and path. Any other is a fault of ours, and keeps its stack.
  if (!(error instanceof Error && (error instanceof Refusal || "syscall" in error))) throw error;
  const message =
    error instanceof SettingProblems ? error.problems.map(withFlagAdvice).join("\n") : error.message;
  printAside(`dwf: ${plain(message)}`);
  return EXIT.refused;
}
