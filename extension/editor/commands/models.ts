import { t } from "@vscode/l10n";
import type { ModelCatalog } from "../../protocol/model";
import type { RunState } from "../../protocol/state/runState";
import type { RunSettings } from "../../protocol/settings";
import { noModelRefusal } from "../models/catalog";
import { pickModelFrom, setDefaultModel } from "../models/picking";

async function pickModel(models: ModelCatalog, title: string): Promise<string | undefined> {
  const listed = await models.list();
  if (listed.length === 0) throw noModelRefusal();
  return pickModelFrom(listed, title);
}

export async function selectDefaultModel(models: ModelCatalog): Promise<void> {
  const id = await pickModel(models, t("Default model for subagents"));
  if (id) await setDefaultModel(id);
}

/** Asks again for the run's default model, and for each one that its script names. */
export async function pickRunModels(
  models: ModelCatalog,
  { settings, origin }: RunState,
): Promise<Partial<RunSettings> | undefined> {
  const title = settings.model
    ? t("Model to use in place of {0}", settings.model)
    : t("Model to use in place of the default");
  const model = await pickModel(models, title);
  if (!model) return undefined;
  const modelMap = { ...settings.modelMap };
  for (const named of origin?.script.models ?? []) {
    const chosen = await pickModel(models, t("Model to use where the script names {0}", named));
    if (!chosen) return undefined;
    modelMap[named] = chosen;
  }
  return { model, modelMap };
}
