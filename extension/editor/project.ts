import type * as vscode from "vscode";
import type { ModelCatalog } from "../protocol/model";
import { openBuffers } from "./adapters/buffers";
import { externalTools } from "./adapters/externalTools";
import { editorPerson } from "./adapters/person";
import { saveIfOpen } from "./adapters/scriptFiles";
import { defaultSettings, rememberModelMap } from "./configuration";
import type { LanguageServer } from "./languageServer";
import type { Prompts } from "./needsYou/prompts";
import { follow } from "./runs/following";
import type { EditorProject } from "./services";
import { requireTrust } from "./workspaceGuards";

interface Parts {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  server: LanguageServer;
  models: ModelCatalog;
  prompts: Prompts;
}

/** A folder of the workspace, as the use cases see it. */
export async function openProject(
  folder: vscode.WorkspaceFolder,
  { context, log, server, models, prompts }: Parts,
): Promise<EditorProject> {
  const { openRuns } = await import("../runs/runs");
  const host = {
    workspace: folder.uri.fsPath,
    distDir: context.asAbsolutePath("dist"),
    models,
    canPrompt: true,
    buffers: openBuffers,
    externalTools,
  };
  const project: EditorProject = {
    ...host,
    folder,
    name: folder.name,
    runs: openRuns(host),
    person: editorPerson,
    compile: (request) => server.compile({ ...request, workspace: host.workspace }),
    fillHole: server.fillHole,
    listsEveryModel: true,
    defaultSettings: () => defaultSettings(folder, context.globalState, models),
    rememberModelMap: (modelMap) => rememberModelMap(context.globalState, modelMap),
    requireTrust,
    saveIfOpen,
    follow: (begin) => follow(project, prompts, log, begin),
  };
  return project;
}
