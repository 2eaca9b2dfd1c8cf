import * as vscode from "vscode";
import type { ModelInfo } from "../../protocol/model";
import { modelWords } from "../../wording/models";

export async function pickModelFrom(models: ModelInfo[], title: string): Promise<string | undefined> {
  const items = models.map((model) => ({
    label: model.name,
    description: model.id,
    detail: modelWords(model),
  }));
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true }))?.description;
}

export async function setDefaultModel(id: string): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("dwf");
  // A user setting would have no effect under the workspace's own.
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(
    "model",
    id,
    configuration.inspect("model")?.workspaceValue === undefined ? Global : Workspace,
  );
}
