import { t } from "@vscode/l10n";
import { parseArgs } from "../args";
import type { Json } from "../../base/json";
import type { ModelInfo } from "../model";
import type { Choices } from "./messages";
import { hasAsks, type ArgSpec, type ScriptManifest } from "../script";

export interface ChoiceProblem {
  /** A setting's name, `arg:<name>` or `model:<id>`. */
  field: string;
  message: string;
}

export const LIMIT_LABELS = {
  concurrency: () => t("Asks at once"),
  maxRequests: () => t("Request budget"),
  maxTokens: () => t("Token budget"),
  maxCost: () => t("Cost budget (USD)"),
};

export const LIMITS = Object.keys(LIMIT_LABELS) as (keyof typeof LIMIT_LABELS)[];

/** An arg as it would be typed. */
export function argText(value: Json, type: ArgSpec["type"] | undefined): string {
  return typeof value === "string" && type !== "json" ? value : JSON.stringify(value);
}

/** Leaves out what was typed for an arg that an edit has since removed from the header. */
export function chosenArgs({ header }: ScriptManifest, { argTexts }: Choices) {
  const declared = Object.entries(argTexts).filter(([name]) => Object.hasOwn(header?.args ?? {}, name));
  return parseArgs(header, Object.fromEntries(declared));
}

/** What stands in the way of a run. Models are checked only if given: a rehearsal needs none. */
export function choiceProblems(
  script: ScriptManifest,
  choices: Choices,
  models?: ModelInfo[],
): ChoiceProblem[] {
  const { settings } = choices;
  const problems = chosenArgs(script, choices).problems.map(({ name, message }) => ({
    field: `arg:${name}`,
    message,
  }));
  for (const field of LIMITS) {
    const [value, label] = [settings[field], LIMIT_LABELS[field]()];
    if (field === "maxCost") {
      if (!(value > 0)) problems.push({ field, message: t("{0} must be more than 0.", label) });
    } else if (!Number.isSafeInteger(value) || value < 1)
      problems.push({ field, message: t("{0} must be a whole number, 1 or more.", label) });
  }
  if (!models || !hasAsks(script)) return problems;
  const available = new Set<string | undefined>(models.map(({ id }) => id));
  if (models.length === 0) {
    const message = t(
      "No language model is available. Install or sign in to a model provider, or rehearse without one.",
    );
    return [...problems, { field: "model", message }];
  }
  if (!available.has(settings.model)) {
    const message = settings.model
      ? t('The model "{0}" is not available. Choose a model.', settings.model)
      : t("Choose a model.");
    problems.push({ field: "model", message });
  }
  for (const id of script.models) {
    if (available.has(settings.modelMap[id] ?? id)) continue;
    problems.push({
      field: `model:${id}`,
      message: t('The script names "{0}", which is not available. Choose a model to use in its place.', id),
    });
  }
  return problems;
}
