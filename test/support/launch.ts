import { resolveArgs } from "../../extension/protocol/args";
import type { RunnableScript } from "../../extension/protocol/script";
import { DEFAULT_SETTINGS, type RunSettings } from "../../extension/protocol/settings";
import type { Launch, RunListener, Runs } from "../../extension/runs/api";
import { compile } from "../../language-server/compiler";

export function compiled(source: string): RunnableScript {
  const { check, runnable } = compile({ source, lower: true });
  if (runnable) return runnable;
  throw new Error(
    check.diagnostics.map(({ line, code, message }) => `${line}: ${code} ${message}`).join("\n"),
  );
}

export function launchOf(source: string | RunnableScript, settings: Partial<RunSettings> = {}): Launch {
  const script = typeof source === "string" ? compiled(source) : source;
  return {
    name: "flow",
    script,
    args: resolveArgs(script.header, {}).args,
    settings: { ...DEFAULT_SETTINGS, model: "scripted", ...settings },
    rehearsal: false,
  };
}

/** Approves and starts a script, owned by this process. */
export function begin(
  runs: Runs,
  script: string | RunnableScript,
  settings?: Partial<RunSettings>,
  listener?: RunListener,
) {
  const launch = launchOf(script, settings);
  return runs.start(launch, listener);
}

export async function finish(runs: Runs, script: string | RunnableScript, settings?: Partial<RunSettings>) {
  return (await begin(runs, script, settings)).settled;
}
