import type { Diagnostic, ScriptHeader } from "../../protocol/script";

const DIAGNOSTICS_SHOWN = 12;
const QUOTED_CHARACTERS = 200;

/** Such as `target: string, depth?: number = 2`. */
export function argsSignature(header: ScriptHeader | undefined): string {
  return Object.entries(header?.args ?? {})
    .map(([name, { type, required, default: fallback }]) =>
      fallback === undefined
        ? `${name}${required ? "" : "?"}: ${type}`
        : `${name}?: ${type} = ${JSON.stringify(fallback)}`,
    )
    .join(", ");
}

/** For a model. Each quotes its line, so that a fix needs no second look at the file. */
export function diagnosticsText(file: string, source: string, diagnostics: Diagnostic[]): string {
  const lines = source.split(/\r\n?|\n/);
  const shown = diagnostics
    .toSorted((a, b) => Number(a.severity !== "error") - Number(b.severity !== "error"))
    .slice(0, DIAGNOSTICS_SHOWN)
    .map(({ line, column, severity, code, message }) => {
      const from = Math.max(0, column - QUOTED_CHARACTERS / 2);
      const quoted = (lines[line - 1] ?? "").slice(from, from + QUOTED_CHARACTERS).toWellFormed();
      return `${file}:${line}:${column} ${severity} ${code}: ${message}\n  > ${quoted.trim()}`;
    });
  const more = diagnostics.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join("\n");
}
