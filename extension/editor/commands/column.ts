import * as vscode from "vscode";

/** Beside the run view, if the user is looking at it, so that it stays in sight. */
export function resultColumn(): vscode.TextDocumentShowOptions {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const fromRunView = input instanceof vscode.TabInputWebview && input.viewType.endsWith("dwf.runView");
  return { viewColumn: fromRunView ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active };
}
