import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { scriptSuffix } from "../../protocol/dialects";
import type { RunState } from "../../protocol/state/runState";
import { runFileUri } from "./runFiles";
import type { LocatedRun } from "../services";

/** An open document has no BOM, and one kind of line end. */
export function showsSource(document: vscode.TextDocument, source: string): boolean {
  const plain = (text: string) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  return plain(document.getText()) === plain(source);
}

/** The file that the run was started from, if it is still there. */
export function scriptFileOf({ folder, summary: { scriptPath } }: LocatedRun): vscode.Uri | undefined {
  const file = scriptPath && path.resolve(folder.uri.fsPath, scriptPath);
  return file && fs.existsSync(file) ? vscode.Uri.file(file) : undefined;
}

/** The author's file if it is unchanged, or else the run's own copy. */
export async function scriptAsItRan(run: LocatedRun, { runId, origin }: RunState): Promise<vscode.Uri> {
  const file = scriptFileOf(run);
  if (file && origin && showsSource(await vscode.workspace.openTextDocument(file), origin.script.source))
    return file;
  return runFileUri(runId, run.summary.name + scriptSuffix(origin?.script.source ?? ""), {
    kind: "script",
    hash: origin?.scriptHash,
  });
}
