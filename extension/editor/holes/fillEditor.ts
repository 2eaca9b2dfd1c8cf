import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { applyFill } from "../../app/fill";
import { fillCopyOf, linkOf, openingLineOf, prepareCopiedFill, removeFillCopy } from "../../app/fillCopy";
import { Refusal } from "../../protocol/errors";
import type { OpenHole } from "../../protocol/events";
import { isFillCopy } from "../../protocol/fillCopies";
import type { Panels } from "../panels";
import type { EditorServices, LocatedRun } from "../services";

export async function openFillEditor(run: LocatedRun, hole: OpenHole): Promise<void> {
  const document = await vscode.workspace.openTextDocument(await fillCopyOf(run, run.summary.runId, hole));
  const { end } = document.lineAt(
    Math.min(openingLineOf(document.getText()) + 1, document.lineCount - 1),
  ).range;
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(end, end), preview: false });
}

export function fillLenses(document: vscode.TextDocument): vscode.CodeLens[] {
  const line = openingLineOf(document.getText());
  // The command takes no arguments. The editor drops them whenever an edit renews the lens, and a click would
  // then fail.
  const action = { title: t("$(check) Fill the hole with this code"), command: "dwf.applyFill" };
  return [new vscode.CodeLens(new vscode.Range(line, 0, line, 0), action)];
}

export async function applyEditedFill(services: EditorServices, panels: Panels): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || !isFillCopy(document.fileName))
    throw new Refusal(t("This file no longer belongs to an open hole."));
  const { runId } = linkOf(document.fileName);
  const run = await services.findRun(runId);
  const text = document.getText();
  await applyFill(run, await prepareCopiedFill(run, document.fileName, text));
  // What was typed while the code waited for approval is in no fill, so that copy stays.
  if (document.getText() === text) await discard(document);
  await panels.showRun(runId);
}

async function discard(document: vscode.TextDocument): Promise<void> {
  // Or closing it would ask whether to save.
  if (document.isDirty && !(await document.save())) return;
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === document.fileName);
  await vscode.window.tabGroups.close(tabs);
  removeFillCopy(document.fileName);
}
