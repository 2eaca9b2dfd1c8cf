// What a model id means. It is written `[provider/]model[$level]`, where the level says how hard to think.
import { t } from "@vscode/l10n";
import { hasAsks, type ScriptManifest } from "./script";
import type { RunSettings, SettingProblem } from "./settings";

type ModelSettings = Pick<RunSettings, "model" | "modelMap">;

export interface ModelChoice {
  id: string;
  effort?: string;
}

export interface AvailableModels {
  ids: string[];
  /** No other id works, as in the editor. A server may serve models that it does not list. */
  isComplete: boolean;
}

export function splitModelId(text: string): ModelChoice {
  const [id = text, effort] = text.split("$");
  return { id, effort: effort || undefined };
}

/** The user's replacement for a model that a script names. It may be given with the level or without. */
function replacementOf(named: string, { modelMap }: ModelSettings): string | undefined {
  const key = [named, splitModelId(named).id].find((each) => Object.hasOwn(modelMap, each));
  return key && modelMap[key];
}

/** The model of a subagent whose persona names this one, only a level, or none. A replacement with no level keeps the script's. */
export function chooseModel(named: string | undefined, settings: ModelSettings): ModelChoice | undefined {
  if (!named || named.startsWith("$")) {
    const own = settings.model ? splitModelId(settings.model) : undefined;
    return own && named ? { ...own, effort: splitModelId(named).effort } : own;
  }
  const { id, effort = splitModelId(named).effort } = splitModelId(replacementOf(named, settings) ?? named);
  return { id, effort };
}

export function isAvailable(model: string, { ids, isComplete }: AvailableModels): boolean {
  return !isComplete || ids.includes(splitModelId(model).id);
}

/** The models that a script names and the user has not replaced. Only a list can vouch for them. */
export function unreplacedModels({ models }: ScriptManifest, settings: ModelSettings): string[] {
  return models.filter((named) => !replacementOf(named, settings));
}

const withoutProvider = (id: string) => id.slice(id.indexOf("/") + 1);

/**
 * Checks every model that a script may use. The map that comes back also replaces each name that differs
 * from exactly one available id only by its provider.
 */
export function resolveModels(script: ScriptManifest, settings: ModelSettings, available: AvailableModels) {
  const modelMap = { ...settings.modelMap };
  const problems: SettingProblem[] = [];
  if (!hasAsks(script)) return { modelMap, problems };

  const defaultProblem = problemWithDefault(script, settings.model, available);
  if (defaultProblem) problems.push({ field: "model", message: defaultProblem });
  for (const named of script.models) {
    const replacement = replacementOf(named, settings);
    const { id } = splitModelId(named);
    if (replacement ? isAvailable(replacement, available) : available.ids.includes(id)) continue;
    const alike = available.ids.filter((each) => withoutProvider(each) === withoutProvider(id));
    if (!replacement && alike.length === 1) modelMap[id] = alike[0]!;
    else {
      const message = t(
        'The script names "{0}", which is not available (9011). Choose a model to use in its place.',
        named,
      );
      problems.push({ field: `model:${named}`, message, options: available.ids });
    }
  }
  return { modelMap, problems };
}

export const noModelWords = () =>
  t(
    "No language model is available. Sign in to GitHub Copilot, or add a model provider. A rehearsal needs no model.",
  );

function problemWithDefault(script: ScriptManifest, model: string | undefined, available: AvailableModels) {
  if (available.isComplete && available.ids.length === 0) return noModelWords();
  if (!model)
    return script.models.length === 0
      ? t("This workflow needs a model. Choose one, or rehearse it.")
      : undefined;
  return isAvailable(model, available)
    ? undefined
    : t('The model "{0}" is not available. Choose a model.', model);
}
