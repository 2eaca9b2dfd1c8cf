// Opening what a run made.
import path from "node:path";
import * as vscode from "vscode";
import { runFileUri } from "../runs/runFiles";

/** Beside the run view, if the user is looking at it, so that it stays in sight. */
export function resultColumn(): vscode.TextDocumentShowOptions {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const fromRunView = input instanceof vscode.TabInputWebview && input.viewType.endsWith("dwf.runView");
  return { viewColumn: fromRunView ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active };
}

/** A side is absent where the file did not exist. */
type Sides = readonly [file: vscode.Uri, before: vscode.Uri | undefined, after: vscode.Uri | undefined];

/** Several files open in one editor under `title`. A single one gets a plain diff, under `titleOf` its name. */
export async function showDiffs(
  runId: string,
  sides: Sides[],
  title: string,
  titleOf: (name: string) => string,
) {
  if (sides.length > 1) return void (await vscode.commands.executeCommand("vscode.changes", title, sides));
  const [file, before, after] = sides[0]!;
  const nothing = runFileUri(runId, file.path, { kind: "nothing" });
  const heading = titleOf(path.basename(file.fsPath));
  await vscode.commands.executeCommand(
    "vscode.diff",
    before ?? nothing,
    after ?? nothing,
    heading,
    resultColumn(),
  );
}
