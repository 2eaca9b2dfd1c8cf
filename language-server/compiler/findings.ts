import type ts from "typescript";
import type { Diagnostic, Fix, TextEdit } from "../../extension/protocol/script";
import { FIRST_WARNING } from "./codes";
import type { ScriptText } from "./text";

/** A node, or a start and end offset. */
export type Place = ts.Node | [number, number];

const keyOf = ({ code, line, column, message }: Diagnostic) => `${code}@${line}:${column} ${message}`;

/** Collects the diagnostics of one compilation. */
export class Findings {
  private readonly found = new Map<string, Diagnostic>();

  constructor(private readonly text: ScriptText) {}

  add(code: number, place: Place, message: string, fix?: Fix): void {
    const severity = code >= FIRST_WARNING && code < FIRST_WARNING + 100 ? "warning" : "error";
    this.include({ code, severity, ...this.rangeOf(place), message, ...(fix && { fix }) });
  }

  include(diagnostic: Diagnostic): void {
    this.found.set(keyOf(diagnostic), diagnostic);
  }

  remove(diagnostic: Diagnostic): void {
    this.found.delete(keyOf(diagnostic));
  }

  /** A fix that replaces each place with its text. */
  fix(title: string, ...replacements: [Place, string][]): Fix {
    const edits = replacements.map(([place, text]): TextEdit => ({ range: this.rangeOf(place), text }));
    return { title, edits };
  }

  /** A copy to go on from, in case what is found next has to be dropped. */
  fork(): Findings {
    const copy = new Findings(this.text);
    for (const diagnostic of this.found.values()) copy.include(diagnostic);
    return copy;
  }

  lineOf(node: ts.Node): number {
    return this.rangeOf(node).line;
  }

  errors(): Diagnostic[] {
    return [...this.found.values()].filter(({ severity }) => severity === "error");
  }

  errorCodes(): number[] {
    return this.errors().map(({ code }) => code);
  }

  sorted(): Diagnostic[] {
    return [...this.found.values()].sort((a, b) => a.line - b.line || a.column - b.column || a.code - b.code);
  }

  private rangeOf(place: Place) {
    return Array.isArray(place) ? this.text.range(...place) : this.text.range(place.getStart(), place.end);
  }
}
