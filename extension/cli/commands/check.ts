import { Refusal } from "../../protocol/errors";
import { formatGraph } from "../../wording/graphFormats";
import type { GraphView } from "../../protocol/graphs";
import type { ScriptCheck } from "../../protocol/script";
import { plural } from "../../wording/words";
import { readSource } from "../../app/scripts/sourceFile";
import { compile } from "../compiler";
import { describeDiagnostics } from "../scriptFile";
import { EXIT, paint, plain, print, printAside, printJson } from "../terminal";

export function check(files: string[], { json }: { json?: boolean }): number {
  const exitCodes = files.map((file) => {
    try {
      const source = readSource(file);
      const { check } = compile({ source });
      if (json) printJson(asJson(file, check));
      else printForPerson(file, source, check);
      return check.ok ? EXIT.ok : EXIT.errored;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      printAside(`dwf: ${plain(error.message)}`);
      return EXIT.refused;
    }
  });
  return Math.max(...exitCodes);
}

function asJson(file: string, { ok, diagnostics, sites, schemas, commands, artifacts, phases }: ScriptCheck) {
  return {
    file,
    ok,
    diagnostics: diagnostics.map(({ fix, ...diagnostic }) => diagnostic),
    sites: sites.map(({ id, line, column }) => ({ id, line, column })),
    schemas,
    commands: [...new Set(commands.map(({ program }) => program))],
    artifacts: artifacts.map(({ id, kind }) => ({ id, kind })),
    phases,
  };
}

function printForPerson(file: string, source: string, { ok, diagnostics }: ScriptCheck): void {
  if (diagnostics.length > 0) print(describeDiagnostics(file, source, diagnostics));
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length > errors ? `, ${plural(diagnostics.length - errors, "warning")}` : "";
  print(
    `${plain(file)}: ${ok ? paint("green", "no errors") : paint("red", plural(errors, "error"))}${warnings}`,
  );
}

export function graph(
  file: string,
  options: { view: GraphView; format: "text" | "json" | "mermaid" },
): number {
  const source = readSource(file);
  const { ok, diagnostics, graphs } = compile({ source }).check;
  if (!ok) printAside(describeDiagnostics(file, source, diagnostics));
  if (!graphs) return EXIT.errored;
  print(plain(formatGraph(graphs, options.view, options.format).trimEnd()));
  return ok ? EXIT.ok : EXIT.errored;
}
