import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { ModelCatalog } from "../../protocol/model";
import type { RunState } from "../../protocol/state/runState";
import type { RunSettings } from "../../protocol/settings";
import { NO_MODEL } from "../models/catalog";

async function pickModel(models: ModelCatalog, title: string): Promise<string | undefined> {
  const items = (await models.list()).map(({ id, name }) => ({ label: name, description: id }));
  if (items.length === 0) throw new Refusal(NO_MODEL);
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true }))?.description;
}

export async function selectDefaultModel(models: ModelCatalog): Promise<void> {
  const id = await pickModel(models, t("Default model for subagents"));
  if (!id) return;
  const configuration = vscode.workspace.getConfiguration("dwf");
  // A user setting would have no effect under the workspace's own.
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(
    "model",
    id,
    configuration.inspect("model")?.workspaceValue === undefined ? Global : Workspace,
  );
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
