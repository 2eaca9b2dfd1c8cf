import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { Project } from "../../app/project";
import { nameIn, nameProblem, requireName } from "../../app/saved/library";
import { type SaveRequest, saveWorkflow } from "../../app/saved/save";
import { slugOf } from "../../app/scripts/drafts";

type Place = Pick<SaveRequest, "name" | "scope">;

const SCOPES = [
  {
    label: t("This project"),
    description: t(".zcode/workflows, to commit and share"),
    scope: "project",
  },
  {
    label: t("All projects"),
    description: t("~/.zcode/workflows, on this machine"),
    scope: "global",
  },
] as const;

/** Asks for whatever is not given. */
export async function askWhereToSave(label: string, given: Partial<Place> = {}): Promise<Place | undefined> {
  const options = { title: t("Save Workflow"), ignoreFocusOut: true };
  const value = nameProblem(slugOf(label)) ? "" : slugOf(label);
  const name =
    given.name ??
    (await vscode.window.showInputBox({
      ...options,
      prompt: t("The name to run it by"),
      value,
      validateInput: (typed) => nameProblem(nameIn(typed)),
    }));
  if (!name) return undefined;
  requireName(nameIn(name));
  const scope =
    given.scope ??
    (
      await vscode.window.showQuickPick(SCOPES, {
        ...options,
        placeHolder: t("Where should it be available?"),
      })
    )?.scope;
  return scope && { name, scope };
}

/** The sidebar's watcher can miss a new folder, so it is told. */
export async function saveAndList(project: Project, request: SaveRequest) {
  const saved = await saveWorkflow(project, request);
  await vscode.commands.executeCommand("dwf.refreshSaved");
  return saved;
}
