import { approveSnippet } from "../../app/snippet";
import { evaluateSnippet } from "../../runs/snippet";
import { readSource } from "../../app/scripts/sourceFile";
import { worldOf } from "../../runs/workspaceWorld";
import { compileToRun } from "../scriptFile";
import { EXIT, plain, print, printAside, printJson } from "../terminal";
import { openProject } from "../project";

interface EvalFlags {
  timeout?: number;
  yes?: boolean;
  json?: boolean;
}

export async function evaluate(file: string, { timeout, yes, json }: EvalFlags): Promise<number> {
  const script = compileToRun(file, readSource(file), "snippet");
  const project = openProject({ yes });
  await approveSnippet(project, script);
  const interrupt = new AbortController();
  // Its commands have process groups of their own, and would outlive a signal's default action.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
  const logs: string[] = [];
  const result = await evaluateSnippet({
    script,
    world: worldOf(project),
    distDir: project.distDir,
    timeoutMs: timeout && timeout * 1000,
    signal: interrupt.signal,
    onLog: (message) => (json ? logs.push(message) : printAside(plain(message))),
  });
  if (json) printJson({ ...result, logs });
  else if (!result.ok) {
    const { code, message, line } = result.error;
    printAside(plain(`${file}${line ? `:${line}` : ""} ${code}: ${message}`));
  } else if (result.value !== undefined) {
    const { value } = result;
    print(plain(typeof value === "string" ? value : JSON.stringify(value, undefined, 2)));
  }
  return result.ok ? EXIT.ok : interrupt.signal.aborted ? EXIT.stopped : EXIT.errored;
}
