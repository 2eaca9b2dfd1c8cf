import type * as vscode from "vscode";
import type { Located } from "../app/folders";
import type { Project } from "../app/project";
import type { ExternalTools, ModelCatalog } from "../protocol/model";
import type { CheckedDocument, Compile, ScriptCheck } from "../protocol/script";

export interface EditorProject extends Project {
  folder: vscode.WorkspaceFolder;
  name: string;
}

export type LocatedRun = Located<EditorProject>;

/** What the editor's features share. A request that cannot be met rejects with a `Refusal`. */
export interface EditorServices {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;

  /** Opened on first use, once per folder. */
  projectOf(folder: vscode.WorkspaceFolder): Promise<EditorProject>;
  /** One for each folder of the workspace. */
  projects(): Promise<EditorProject[]>;
  /** Looks in every folder of the workspace. */
  findRun(runId: string): Promise<LocatedRun>;

  /** Starts the language server if need be. */
  compile: Compile;
  /** Fires after each check of an open workflow. */
  onChecked: vscode.Event<CheckedDocument>;
  /** Undefined until the language server has checked the document as it is now. */
  currentCheck(document: vscode.TextDocument): ScriptCheck | undefined;

  models: ModelCatalog;
  onModelsChanged: vscode.Event<void>;
  externalTools: ExternalTools;
}
