import { parseArgs } from "../args";
import type { Json } from "../../base/json";
import type { ModelInfo } from "../model";
import type { Choices } from "./messages";
import { resolveModels } from "../modelIds";
import type { ArgSpec, ScriptManifest } from "../script";
import { limitProblems, type SettingProblem } from "../settings";

/** An arg as it would be typed. */
export function argText(value: Json, type: ArgSpec["type"] | undefined): string {
  return typeof value === "string" && type !== "json" ? value : JSON.stringify(value);
}

/** Leaves out what was typed for an arg that an edit has since removed from the header. */
export function chosenArgs({ header }: ScriptManifest, { argTexts }: Choices) {
  const declared = Object.entries(argTexts).filter(([name]) => Object.hasOwn(header?.args ?? {}, name));
  return parseArgs(header, Object.fromEntries(declared));
}

/** The models that a panel lists are the editor's, and no other works there. */
export function chosenModels(script: ScriptManifest, { settings }: Choices, models: ModelInfo[]) {
  return resolveModels(script, settings, { ids: models.map(({ id }) => id), isComplete: true });
}

/** What a form marks as the user types. Models are checked only if given: a rehearsal needs none. */
export function choiceProblems(
  script: ScriptManifest,
  choices: Choices,
  models?: ModelInfo[],
): SettingProblem[] {
  return [
    ...chosenArgs(script, choices).problems.map(({ name, message }) => ({ field: `arg:${name}`, message })),
    ...limitProblems(choices.settings),
    ...(models ? chosenModels(script, choices, models).problems : []),
  ];
}
