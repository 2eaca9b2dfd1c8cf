import fs from "node:fs/promises";
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { scriptName } from "../../app/scripts/drafts";
import { Refusal } from "../../protocol/errors";
import type { SavedWorkflow } from "../../app/saved/library";
import { allSaved, stateOf } from "../../app/folders";
import type { Panels } from "../panels";
import { confirmScript, requireNoErrors } from "../commands/scripts";
import { pickScript } from "../commands/targets";
import { command, confirm, GuidedRefusal, notify } from "../ui/notify";
import { oneLine } from "../../wording/text";
import { withoutIcons } from "../ui/plainText";
import type { EditorServices } from "../services";
import { folderFor, requireFolders } from "../workspaceGuards";
import { askWhereToSave, saveAndList } from "./save";
import { placeOf } from "./savedTree";

/** The workflow of a row, or of a name such as a keybinding gives, or else the user's choice. */
async function pickSaved(services: EditorServices, target: unknown): Promise<SavedWorkflow | undefined> {
  requireFolders();
  const saved = await allSaved(await services.projects());
  const rowPath = (target as Partial<SavedWorkflow> | undefined)?.path;
  const named = saved.find(({ name, path }) => name === target || path === rowPath);
  if (named) return named;
  const items = saved.map((workflow) => ({
    label: `${workflow.problem ? "$(error) " : ""}${withoutIcons(workflow.name)}`,
    description: placeOf(workflow),
    detail: withoutIcons(oneLine(workflow.problem ?? workflow.header?.description ?? "")),
    workflow,
  }));
  if (items.length === 0) {
    throw new GuidedRefusal(t("No workflow is saved yet."), {
      [t("Save Workflow")]: command("dwf.saveWorkflow"),
    });
  }
  const options = { placeHolder: t("Choose a saved workflow"), matchOnDetail: true };
  return (await vscode.window.showQuickPick(items, options))?.workflow;
}

/** The confirmation panel has the form for its args. */
export async function runSaved(services: EditorServices, panels: Panels, target: unknown): Promise<void> {
  const workflow = await pickSaved(services, target);
  if (!workflow) return;
  const uri = vscode.Uri.file(workflow.path);
  if (workflow.problem) {
    throw new GuidedRefusal(t("{0} is broken. {1}", workflow.name, workflow.problem), {
      [t("Open")]: command("vscode.open", uri),
    });
  }
  await confirmScript(services, panels, { uri, name: workflow.name });
}

/** A run's row gives the script as it ran, fills included. Anything else gives a file. */
async function subjectOf(services: EditorServices, target: unknown) {
  const runId = (target as { runId?: string } | undefined)?.runId;
  if (runId) {
    const run = await services.findRun(runId);
    const { origin } = await stateOf(run);
    if (!origin) throw new Refusal(t("That run's script was not stored."));
    return { folder: run.folder, label: origin.name, source: origin.script.source };
  }
  const uri = await pickScript(target);
  const folder = uri && (await folderFor(uri));
  if (!folder) return undefined;
  await requireNoErrors(services, uri, t("Nothing was saved."));
  return {
    folder,
    label: scriptName(uri.path),
    source: (await vscode.workspace.openTextDocument(uri)).getText(),
  };
}

export async function saveFromEditor(services: EditorServices, target: unknown): Promise<void> {
  const subject = await subjectOf(services, target);
  const place = subject && (await askWhereToSave(subject.label));
  const saved =
    place && (await saveAndList(await services.projectOf(subject.folder), { ...subject, ...place }));
  if (saved)
    notify("Information", t("Saved as {0}.", saved.name), {
      [t("Open")]: command("vscode.open", vscode.Uri.file(saved.path)),
    });
}

export async function deleteSaved(services: EditorServices, target: unknown): Promise<void> {
  const workflow = await pickSaved(services, target);
  if (!workflow) return;
  const { name, path } = workflow;
  if (
    !(await confirm(
      t("Delete the saved workflow {0}?", name),
      t("{0} is removed. Its runs are kept.", path),
      t("Delete"),
    ))
  )
    return;
  await fs.rm(path);
  await vscode.commands.executeCommand("dwf.refreshSaved");
}
