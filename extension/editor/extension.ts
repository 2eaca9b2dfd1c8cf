import "./ui/language";
import * as vscode from "vscode";
import { openBuffers } from "./adapters/buffers";
import { registerChat } from "./chat";
import { registerCommands } from "./commands/register";
import { defaultSettings, rememberModelMap } from "./configuration";
import { externalTools } from "./adapters/externalTools";
import { offerResumes } from "./runs/interruptions";
import { LanguageServer } from "./languageServer";
import { Launcher } from "./runs/launcher";
import { EditorModels } from "./models/catalog";
import { showIndicators } from "./needsYou/indicators";
import { Prompts } from "./needsYou/prompts";
import { createPanels } from "./panels";
import { RunDirectory } from "./runs/runDirectory";
import { registerRunFiles } from "./runs/runFiles";
import { RunStates } from "./runs/runStates";
import type { EditorServices } from "./services";

import { decorateSites } from "./siteDecorations";
import { RunTree } from "./tree/runTree";

let shutDown: (() => Promise<unknown>) | undefined;

/** Only wires things up. The language server, the engine and the journal load when first needed. */
export function activate(context: vscode.ExtensionContext): EditorServices | undefined {
  const log = vscode.window.createOutputChannel("Dynamic Workflows", { log: true });
  const server = new LanguageServer(context, log);
  const models = new EditorModels(context);
  const distDir = context.asAbsolutePath("dist");
  const directory = new RunDirectory(
    { distDir, models, canPrompt: true, buffers: openBuffers, externalTools },
    log,
  );
  const states = new RunStates(directory, log);
  const prompts = new Prompts();
  const launcher = new Launcher(directory, models, prompts, log);
  const services: EditorServices = {
    context,
    log,
    runsOf: (folder) => directory.runsOf(folder),
    findRun: (runId) => directory.find(runId),
    async launch(folder, launch, amends) {
      const run = await launcher.start(folder, launch, amends);
      await services.rememberModelMap(launch.settings.modelMap);
      return run;
    },
    compile: server.compile,
    onChecked: server.onChecked,
    lastCheck: (uri) => server.lastCheck(uri),
    models,
    onModelsChanged: models.onDidChange,
    externalTools,
    defaultSettings: (folder) => defaultSettings(folder, context.globalState, models),
    rememberModelMap: (modelMap) => rememberModelMap(context.globalState, modelMap),
  };
  const panels = createPanels(services);
  const tree = new RunTree(directory, states);
  const commands = registerCommands({ services, directory, states, launcher, prompts, panels });
  const providers = () => import("./models/addProvider");
  commands.register("addProvider", async () => (await providers()).addProvider(models.added));
  commands.register("removeProvider", async () => (await providers()).removeProvider(models.added));
  context.subscriptions.push(
    panels,
    tree,
    states,
    prompts,
    models,
    offerResumes(directory, context.workspaceState),
    states.onDidChange(({ state }) => state && prompts.closeIfAnswered(state)),
    showIndicators(directory, tree.view),
    decorateSites(services, directory, states),
    registerRunFiles(directory),
    registerChat({ services, panels, launcher, fillHole: server.fillHole }, commands),
    directory.follow(),
  );
  shutDown = () => Promise.allSettled([directory.close(), server.stop()]);
  // Other extensions must not be able to start a run without the user's approval.
  return context.extensionMode === vscode.ExtensionMode.Test ? services : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
