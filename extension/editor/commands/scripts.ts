import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { Refusal } from "../../protocol/errors";
import type { JsonObject } from "../../protocol/json";
import type { RunState } from "../../protocol/runState";
import { plural } from "../../protocol/wording";
import { GuidedRefusal } from "../notify";
import type { Panels } from "../panels";
import { oneLine } from "../plainText";
import { runFileUri } from "../runFiles";
import type { EditorServices, LocatedRun } from "../services";
import { showsSource } from "../siteDecorations";
import { folderFor, requireTrust } from "../workspaceGuards";

async function requireNoErrors(services: EditorServices, uri: vscode.Uri): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  const checked = services.lastCheck(uri);
  const { check } =
    checked?.version === document.version ? checked : await services.compile({ source: document.getText() });
  const [first, ...others] = check.diagnostics.filter(({ severity }) => severity === "error");
  if (!first) return;
  const selection = new vscode.Range(
    first.line - 1,
    first.column - 1,
    first.endLine - 1,
    first.endColumn - 1,
  );
  const place = `${vscode.workspace.asRelativePath(uri)}:${first.line}:${first.column}`;
  const more = others.length > 0 ? ` (and ${plural(others.length, "more error")})` : "";
  throw new GuidedRefusal(`Nothing was started. ${place}: ${oneLine(first.message, 400)}${more}`, {
    "Show Error": () => vscode.window.showTextDocument(document, { selection }),
  });
}

export async function confirmScript(
  services: EditorServices,
  panels: Panels,
  request: {
    uri: vscode.Uri;
    folder?: vscode.WorkspaceFolder;
    name?: string;
    args?: JsonObject;
    rehearsal?: boolean;
  },
): Promise<void> {
  requireTrust();
  const folder = request.folder ?? (await folderFor(request.uri));
  if (!folder) return;
  await requireNoErrors(services, request.uri);
  await panels.confirm({ ...request, folder });
}

function scriptFileOf({ folder, summary: { scriptPath } }: LocatedRun): vscode.Uri | undefined {
  const file = scriptPath && path.resolve(folder.uri.fsPath, scriptPath);
  return file && fs.existsSync(file) ? vscode.Uri.file(file) : undefined;
}

function storedScriptOf({ summary: { runId, name } }: LocatedRun): vscode.Uri {
  return runFileUri(runId, `${name}.dwf.ts`, { kind: "script" });
}

/** A new run of the script as it is today, with the same args. */
export function runAgain(
  services: EditorServices,
  panels: Panels,
  run: LocatedRun,
  { origin }: RunState,
): Promise<void> {
  const uri = scriptFileOf(run);
  if (!uri)
    throw new Refusal("The script's file is gone. Open the Script as It Ran, save a copy and run that.");
  return confirmScript(services, panels, {
    uri,
    folder: run.folder,
    name: origin?.name,
    args: origin?.args,
    rehearsal: origin?.rehearsal,
  });
}

/** Opens the author's file if it is unchanged, since only then do the run's line numbers fit it. */
export async function openScript(run: LocatedRun, { origin }: RunState, line = 1): Promise<void> {
  const file = scriptFileOf(run);
  const unchanged =
    file && origin && showsSource(await vscode.workspace.openTextDocument(file), origin.script.source);
  await vscode.window.showTextDocument(unchanged ? file : storedScriptOf(run), {
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
  });
}
