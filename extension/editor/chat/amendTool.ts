import * as vscode from "vscode";
import { createDraft } from "../../app/scripts/drafts";
import { Refusal } from "../../protocol/errors";
import type { RunSettings } from "../../protocol/settings";
import { amendmentOf } from "../commands/amend";
import { confirmRaise } from "../commands/budget";
import { confirmScript } from "../commands/scripts";
import { scriptFileOf } from "../runs/runScript";
import type { LocatedRun } from "../services";
import { requireTrust } from "../workspaceGuards";
import type { ChatParts } from "./parts";
import {
  approvedRun,
  checkFile,
  DECLINED,
  requireOneOf,
  type SettingsInput,
  settingsOf,
} from "./scriptTools";
import { scriptFiles, scriptPathOf, stateOf } from "./workspace";

interface AmendInput extends SettingsInput {
  run_id: string;
  script?: string;
  path?: string;
  name?: string;
  max_requests?: number;
  max_tokens?: number;
  max_cost?: number;
}

const SETTING_OF = {
  max_concurrency: "concurrency",
  subagent_model: "model",
  max_requests: "maxRequests",
  max_tokens: "maxTokens",
  max_cost: "maxCost",
} as const;

/** The budget is part of what the user approved, so only they can raise it. */
async function retune({ runs, summary }: LocatedRun, current: RunSettings, settings: Partial<RunSettings>) {
  const next = { ...current, ...settings };
  const isRaised =
    next.maxRequests > current.maxRequests ||
    next.maxTokens > current.maxTokens ||
    next.maxCost > current.maxCost;
  if (isRaised && !(await confirmRaise(summary, current, next))) return DECLINED;
  await runs.control(summary.runId, { kind: "retune", settings });
  return `The run goes on with ${next.concurrency} asks at once and a budget of ${next.maxRequests} requests, ${next.maxTokens} tokens or $${next.maxCost}.`;
}

/** `nulls` are the fields given as null, each of which goes back to the user's default. */
export async function amendWorkflow(
  { services, panels }: ChatParts,
  input: AmendInput,
  signal: AbortSignal,
  nulls: string[],
): Promise<string> {
  const { run_id: runId, script, path, name, max_requests: maxRequests, max_tokens: maxTokens } = input;
  if (script && path) requireOneOf({ script, path });
  requireTrust();
  const run = await services.findRun(runId);
  const [state, defaults] = await Promise.all([stateOf(run), services.defaultSettings(run.folder)]);
  const resets = Object.entries(SETTING_OF).filter(([field]) => nulls.includes(field));
  const settings: Partial<RunSettings> = {
    ...Object.fromEntries(resets.map(([, setting]) => [setting, defaults[setting]])),
    ...(await settingsOf(services, input)),
    ...(maxRequests && { maxRequests }),
    ...(maxTokens && { maxTokens }),
    ...(input.max_cost && { maxCost: input.max_cost }),
  };
  const changesSettings = Object.keys(settings).length > 0;
  const changesRun = script || path || name || (settings.model && settings.model !== state.settings.model);
  if (state.status === "running" && changesSettings && !changesRun)
    return retune(run, state.settings, settings);

  const given = path ? await scriptPathOf(services, path) : undefined;
  if (!changesSettings && (given ? scriptFiles.read(given) : script) === state.origin?.script.source) {
    throw new Refusal(
      "That is the script that already ran (script_unchanged). Edit it first, or give no script to redo only what changed files affect.",
    );
  }
  const file = script ? createDraft(run.folder.uri.fsPath, name || run.summary.name, script) : given;
  const checked = file ? await checkFile(services, file) : undefined;
  if (checked?.errors) return checked.errors;
  const uri = file ? vscode.Uri.file(file) : scriptFileOf(run);
  const request = await amendmentOf(run, state, { uri, name: name || undefined, settings });
  const approved = await approvedRun(signal, (onClosed) =>
    confirmScript(services, panels, { ...request, onClosed }),
  );
  const where = checked ? `\nScript: ${checked.shownPath}` : "";
  if (!approved) return DECLINED + where;
  if (approved === runId) return `The user changed only its limits, and the same run goes on.${where}`;
  return `The user approved it. Run ${approved} takes its place, and is working in the background.${where}`;
}
