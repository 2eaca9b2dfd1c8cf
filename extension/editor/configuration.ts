import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { Refusal } from "../protocol/errors";
import type { ModelCatalog } from "../protocol/model";
import { DEFAULT_SETTINGS, type RunSettings } from "../protocol/settings";

const MODEL_MAP = "modelMap";

/** The editor only underlines a setting of the wrong type, and still hands it over. */
function settingsOf(folder: vscode.WorkspaceFolder) {
  const configuration = vscode.workspace.getConfiguration("dwf", folder);
  const read = <T>(key: string, fits: (value: unknown) => boolean, expected: string): T => {
    const value = configuration.get<T>(key);
    if (fits(value)) return value as T;
    throw new Refusal(t("The setting dwf.{0} must be {1}, not {2}.", key, expected, JSON.stringify(value)));
  };
  const isText = (value: unknown) => typeof value === "string";
  const count = (key: string) =>
    read<number>(key, (value) => Number.isInteger(value) && Number(value) >= 1, t("a whole number from 1"));
  const names = (key: string) => [
    ...read<string[]>(key, (value) => Array.isArray(value) && value.every(isText), t("a list of names")),
  ];
  return {
    model: read<string>("model", isText, t("a model id")).trim(),
    concurrency: count("concurrency"),
    maxRequests: count("budget.maxRequests"),
    maxTokens: count("budget.maxTokens"),
    maxCost: read<number>(
      "budget.maxCost",
      (value) => typeof value === "number" && value > 0,
      t("an amount above 0"),
    ),
    readOnly: read<boolean>("readOnly", (value) => typeof value === "boolean", t("true or false")),
    allowedCommands: names("allowedCommands"),
    externalTools: names("externalTools"),
  };
}

export async function defaultSettings(
  folder: vscode.WorkspaceFolder,
  memory: vscode.Memento,
  models: ModelCatalog,
): Promise<RunSettings> {
  const configured = settingsOf(folder);
  return {
    ...DEFAULT_SETTINGS,
    ...configured,
    model: configured.model || (await models.list())[0]?.id,
    modelMap: { ...memory.get(MODEL_MAP, {}) },
  };
}

export async function rememberModelMap(
  memory: vscode.Memento,
  modelMap: RunSettings["modelMap"],
): Promise<void> {
  await memory.update(MODEL_MAP, { ...memory.get(MODEL_MAP, {}), ...modelMap });
}
