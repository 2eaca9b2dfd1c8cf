import type ts from "typescript";
import type { Diagnostic, Fix, TextEdit } from "../../extension/protocol/script";
import { FIRST_WARNING } from "./codes";
import type { ScriptText } from "./text";

/** A node, or a start and end offset. */
export type Place = ts.Node | [number, number];

/** Collects the diagnostics of one compilation. */
export class Findings {
  private readonly found = new Map<string, Diagnostic>();

  constructor(private readonly text: ScriptText) {}

  add(code: number, place: Place, message: string, fix?: Fix): void {
    const severity = code >= FIRST_WARNING && code < FIRST_WARNING + 100 ? "warning" : "error";
    this.include({ code, severity, ...this.rangeOf(place), message, ...(fix && { fix }) });
  }

  include(diagnostic: Diagnostic): void {
    const { code, line, column, message } = diagnostic;
    this.found.set(`${code}@${line}:${column} ${message}`, diagnostic);
  }

  /** A fix that replaces each place with its text. */
  fix(title: string, ...replacements: [Place, string][]): Fix {
    const edits = replacements.map(([place, text]): TextEdit => ({ range: this.rangeOf(place), text }));
    return { title, edits };
  }

  lineOf(node: ts.Node): number {
    return this.rangeOf(node).line;
  }

  errorCodes(): number[] {
    return [...this.found.values()].filter(({ severity }) => severity === "error").map(({ code }) => code);
  }

  sorted(): Diagnostic[] {
    return [...this.found.values()].sort((a, b) => a.line - b.line || a.column - b.column || a.code - b.code);
  }

  private rangeOf(place: Place) {
    return Array.isArray(place) ? this.text.range(...place) : this.text.range(place.getStart(), place.end);
  }
}
