import { ScriptErrors } from "../app/scripts/compile";
import type { Diagnostic, Dialect, RunnableScript } from "../protocol/script";
import { compile } from "./compiler";
import { columnsOf, paint, plain, printAside } from "./terminal";

const FRAME_WIDTH = 120;

/** Prints any warnings, and throws `ScriptErrors` if the script cannot run. */
export function compileToRun(file: string, source: string, dialect?: Dialect): RunnableScript {
  const { check, runnable } = compile({ source, dialect, lower: true });
  if (!runnable) throw new ScriptErrors(file, source, check.diagnostics);
  if (check.diagnostics.length > 0) printAside(describeDiagnostics(file, source, check.diagnostics));
  return runnable;
}

export function describeDiagnostics(file: string, source: string, diagnostics: Diagnostic[]): string {
  const lines = source.split(/\r\n?|[\n\u2028\u2029]/);
  const describe = (diagnostic: Diagnostic) => {
    const { line, column, severity, code, message } = diagnostic;
    const colour = severity === "error" ? "red" : "yellow";
    const [text, marker] = frame(lines[line - 1] ?? "", diagnostic);
    return [
      `${plain(file)}:${line}:${column} ${paint(colour, `${severity} ${code}`)}: ${plain(message)}`,
      `  ${paint("dim", `${line} |`)} ${text}`,
      `  ${paint("dim", `${" ".repeat(String(line).length)} |`)} ${paint(colour, marker)}\n`,
    ].join("\n");
  };
  return diagnostics.map(describe).join("\n");
}

/** The part of a line around a diagnostic, and a marker that lines up under it. */
function frame(text: string, { line, column, endLine, endColumn }: Diagnostic): [string, string] {
  const from = Math.max(0, column - 1 - FRAME_WIDTH / 2);
  const to = from + FRAME_WIDTH;
  const shown = (start: number, end: number) => plain(text.slice(start, end)).replaceAll("\t", "  ");
  const width = (start: number, end: number) => columnsOf(shown(start, end));
  const marked = width(column - 1, endLine === line ? Math.min(to, endColumn - 1) : to);
  return [shown(from, to), " ".repeat(width(from, column - 1)) + "^".repeat(Math.max(1, marked))];
}
