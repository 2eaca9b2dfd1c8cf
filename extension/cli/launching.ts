import { parseArgs } from "../protocol/args";
import { Refusal } from "../protocol/errors";
import type { JsonObject } from "../base/json";
import { hasAsks, type RunnableScript } from "../protocol/script";
import { DEFAULT_SETTINGS } from "../protocol/settings";
import type { Launch } from "../runs/api";
import { openRuns } from "../runs/runs";
import { describePlan } from "./plan";
import { attend } from "./progress";
import { rememberModelMap, type RunFlags, settingsFrom } from "./settings";
import { print, printAside, requireApproval } from "./terminal";
import { terminalHost } from "./workspaceRuns";

export interface LaunchFlags extends RunFlags {
  arg?: Record<string, string>;
  rehearse?: boolean;
}

export function argsFrom(
  script: RunnableScript,
  texts: Record<string, string> = {},
  carried: JsonObject = {},
): JsonObject {
  const { args, problems } = parseArgs(script.header, texts, carried);
  if (problems.length === 0) return args;
  throw new Refusal(
    ["The args do not fit the workflow:", ...problems.map(({ message }) => message)].join("\n  "),
  );
}

/** Shows what will happen and gets the user's yes. With `--json`, stdout is kept for events. */
export async function approve(launch: Launch, flags: RunFlags, question: string, more = ""): Promise<void> {
  const { script, settings, rehearsal } = launch;
  if (!rehearsal && !settings.model && script.models.length === 0 && hasAsks(script)) {
    throw new Refusal(
      "This workflow needs a model. Pass --model ID or set DWF_MODEL, or try it free with --rehearse.",
    );
  }
  if (!flags.json) print(describePlan(launch) + more);
  else if (!flags.yes) printAside(describePlan(launch) + more);
  await requireApproval(question, flags.yes);
  rememberModelMap(flags);
}

/** Takes a compiled script from approval to its end. */
export async function launchScript(
  named: Pick<Launch, "name" | "scriptPath" | "script">,
  flags: LaunchFlags,
) {
  const launch: Launch = {
    ...named,
    args: argsFrom(named.script, flags.arg),
    settings: settingsFrom(flags, DEFAULT_SETTINGS),
    rehearsal: flags.rehearse === true,
  };
  await approve(launch, flags, launch.rehearsal ? "Rehearse it?" : "Run it?");
  const runs = openRuns(terminalHost());
  return attend(runs, flags.json, (listener) => runs.start(launch, listener));
}
