import "./ui/language";
import * as vscode from "vscode";
import { registerChat } from "./chat";
import { claimClaudeScripts } from "./claudeScripts";
import { registerCommands } from "./commands/register";
import { openProject } from "./project";
import { externalTools } from "./adapters/externalTools";
import { registerFindings } from "./findings";
import { offerResumes } from "./runs/interruptions";
import { LanguageServer } from "./languageServer";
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
  const prompts = new Prompts();
  const directory = new RunDirectory(
    (folder) => openProject(folder, { context, log, server, models, prompts }),
    log,
  );
  const states = new RunStates(directory, log);

  const services: EditorServices = {
    context,
    log,
    projectOf: (folder) => directory.projectOf(folder),
    projects: () => directory.projects(),
    findRun: (runId) => directory.find(runId),

    compile: server.compile,
    onChecked: server.onChecked,
    currentCheck: server.currentCheck,
    models,
    onModelsChanged: models.onDidChange,
    externalTools,
  };
  const panels = createPanels(services);
  const tree = new RunTree(directory, states);
  const commands = registerCommands({ services, directory, states, prompts, panels });
  const providers = () => import("./models/addProvider");
  commands.register("addProvider", async () => (await providers()).addProvider(models.added));
  commands.register("removeProvider", async () => (await providers()).removeProvider(models.added));
  context.subscriptions.push(
    panels,
    tree,
    states,
    prompts,
    models,
    directory.onDidRemove((runId) => panels.closeRun(runId)),
    offerResumes(directory, context.workspaceState),
    states.onDidChange(({ state }) => state && prompts.closeIfAnswered(state)),
    showIndicators(directory, tree.view),
    decorateSites(services, directory, states),
    registerFindings(services, directory, panels, commands),
    registerRunFiles(directory),
    claimClaudeScripts(),
    registerChat(services, panels, commands),
    directory.follow(),
  );
  shutDown = () => Promise.allSettled([directory.close(), server.stop()]);
  // Other extensions must not be able to start a run without the user's approval.
  return context.extensionMode === vscode.ExtensionMode.Test ? services : undefined;
}

export async function deactivate(): Promise<void> {
  await shutDown?.();
}
