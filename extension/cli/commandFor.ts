import path from "node:path";
import { quote } from "shell-quote";
import { workspacePath } from "../app/findings";
import { valueOfArgs } from "../protocol/args";
import { mayAsk } from "../protocol/script";
import { DEFAULT_SETTINGS, LIMITS } from "../protocol/settings";
import type { RunState } from "../protocol/state/runState";
import type { Launch } from "../runs/api";
import type { RunFlags } from "./settings";

const flagOf = (setting: string) => `--${setting.replace(/[A-Z]/g, "-$&").toLowerCase()}`;

/** What to type in the workspace for this very run, with its model, budget and permissions. */
export function commandFor(
  { script, args, settings, fresh, askAgain = [] }: Launch,
  { file, amends }: { file?: string; amends?: RunState },
  { mcpConfig }: RunFlags,
): string {
  const before = amends?.settings ?? DEFAULT_SETTINGS;
  const shown = (given: string) => workspacePath(process.cwd(), given) ?? path.resolve(given);
  const each = (flag: string, values: (string | false | undefined)[]) =>
    values.flatMap((value) => (value ? [flag, value] : []));
  return quote([
    ...(amends ? ["dwf", "amend", amends.runId] : ["dwf", "run"]),
    ...(file ? [shown(file)] : []),
    ...each("--args", [Object.keys(args).length > 0 && JSON.stringify(valueOfArgs(script.header, args))]),
    ...each("--model", [mayAsk(script) && settings.model !== before.model && settings.model]),
    ...LIMITS.flatMap((limit) =>
      each(flagOf(limit), [settings[limit] !== before[limit] && String(settings[limit])]),
    ),
    ...(settings.readOnly ? ["--read-only"] : []),
    ...each("--allow-command", settings.allowedCommands),
    ...each("--mcp-config", [settings.externalTools.length > 0 && mcpConfig && shown(mcpConfig)]),
    ...each("--ask-again", askAgain),
    ...(fresh ? ["--fresh"] : []),
  ]);
}
