import { commandsOf } from "../../wording/words";
import { evaluateSnippet } from "../../runs/snippet";
import { readSource } from "../../app/scripts/sourceFile";
import { worldOf } from "../../runs/workspaceWorld";
import { compileToRun } from "../scriptFile";
import { EXIT, labelled, plain, print, printAside, printJson, requireApproval } from "../terminal";
import { terminalHost } from "../workspaceRuns";

interface EvalFlags {
  timeout?: number;
  yes?: boolean;
  json?: boolean;
}

export async function evaluate(file: string, { timeout, yes, json }: EvalFlags): Promise<number> {
  const script = compileToRun(file, readSource(file), "snippet");
  if (script.commands.length > 0) {
    printAside(labelled([["Commands", commandsOf(script)]]));
    await requireApproval("Run it?", yes);
  }
  const host = terminalHost();
  const interrupt = new AbortController();
  // Its commands have process groups of their own, and would outlive a signal's default action.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
  const logs: string[] = [];
  const result = await evaluateSnippet({
    script,
    world: worldOf(host),
    distDir: host.distDir,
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
