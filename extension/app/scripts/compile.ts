import { Refusal } from "../../protocol/errors";
import type { CompileRequest, Diagnostic, RunnableScript } from "../../protocol/script";
import type { Project } from "../project";
import { diagnosticsText } from "./scriptFacts";

/** It keeps the diagnostics, so that a host can show them in its own way. */
export class ScriptErrors extends Refusal {
  constructor(
    readonly file: string,
    readonly source: string,
    readonly diagnostics: Diagnostic[],
    consequence?: string,
  ) {
    super([consequence, diagnosticsText(file, source, diagnostics)].filter(Boolean).join("\n"));
  }
}

/** `file` is only what errors call the script, and `consequence` is the sentence before them. */
export async function compileOrRefuse(
  project: Pick<Project, "compile">,
  { file, consequence, ...request }: CompileRequest & { file: string; consequence?: string },
): Promise<RunnableScript> {
  const { check, runnable } = await project.compile({ ...request, lower: true });
  if (runnable) return runnable;
  throw new ScriptErrors(file, request.source, check.diagnostics, consequence);
}
