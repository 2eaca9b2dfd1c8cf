import type * as vscode from "vscode";
import type { ExternalTools, ModelCatalog } from "../protocol/model";
import type { CommandChoices } from "../protocol/reuse";
import type { CheckedDocument, Compile } from "../protocol/script";
import type { RunSettings } from "../protocol/settings";
import type { RunSummary } from "../protocol/state/summary";
import type { Launch, OwnedRun, Runs } from "../runs/api";

export interface LocatedRun {
  folder: vscode.WorkspaceFolder;
  runs: Runs;
  summary: RunSummary;
}

/** The run that a launch amends, and the user's word on its finished commands. */
export interface Predecessor {
  runId: string;
  commands?: CommandChoices;
}

/** What the editor's features share. A request that cannot be met rejects with a `Refusal`. */
export interface EditorServices {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;

  /** Opened on first use, once per folder. */
  runsOf(folder: vscode.WorkspaceFolder): Promise<Runs>;
  /** Looks in every folder of the workspace. */
  findRun(runId: string): Promise<LocatedRun>;
  /**
   * Starts an approved run and follows it with questions and notifications. It opens no panel, and leaves
   * a refusal, such as a missing model, for the caller to show.
   */
  launch(
    folder: vscode.WorkspaceFolder,
    launch: Launch,

    amends?: Predecessor,
  ): Promise<OwnedRun>;

  /** Starts the language server if need be. */
  compile: Compile;
  /** Fires after each check of an open workflow. */
  onChecked: vscode.Event<CheckedDocument>;
  lastCheck(uri: vscode.Uri): CheckedDocument | undefined;

  models: ModelCatalog;
  onModelsChanged: vscode.Event<void>;
  externalTools: ExternalTools;
  /**
   * The user's configuration, with the remembered model mapping. `model` is `dwf.model`, even if that is
   * not available; failing that the first available model; and absent if there is none.
   */
  defaultSettings(folder: vscode.WorkspaceFolder): Promise<RunSettings>;
  /** Adds to the mapping that later runs start with. `launch` does this for its own. */
  rememberModelMap(modelMap: RunSettings["modelMap"]): Promise<void>;
}
