import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { type BuiltIn, builtInPath } from "../../app/builtIns";
import { stateOf } from "../../app/folders";
import { slugOf } from "../../app/scripts/drafts";
import type { ReportFormat } from "../../protocol/findings";
import type { ConfirmRequest, Panels } from "../panels";
import type { EditorServices, LocatedRun } from "../services";
import { notify } from "../ui/notify";
import { folderFor, requireTrust } from "../workspaceGuards";
import { confirmScript } from "./scripts";

/** The built-in script, relative to the extension, and the name that its copies start with. */
export const REVIEW = { name: "review", template: "dist/review.dwf.ts" };

export function confirmBuiltIn(
  services: EditorServices,
  panels: Panels,
  script: BuiltIn,
  request: Omit<ConfirmRequest, "uri">,
): Promise<void> {
  const uri = vscode.Uri.file(builtInPath(services.context.asAbsolutePath("dist"), script));
  return confirmScript(services, panels, { ...request, uri });
}

/** Git sees only what is saved. False if the user backs out. */
async function offerToSave(folder: vscode.WorkspaceFolder): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && vscode.workspace.getWorkspaceFolder(uri)?.index === folder.index,
  );
  if (unsaved.length === 0) return true;
  const [save, skip] = [t("Save and Review"), t("Review What Is Saved")];
  const detail = unsaved
    .slice(0, 10)
    .map(({ uri }) => vscode.workspace.asRelativePath(uri))
    .join("\n");
  const question = t("A review sees only what is saved. Save these files first?");
  const chosen = await vscode.window.showWarningMessage(question, { modal: true, detail }, save, skip);
  if (chosen === save) return (await Promise.all(unsaved.map(async (each) => each.save()))).every(Boolean);
  return chosen === skip;
}

/** `given` is whatever the command was called with: chat passes the words after /review, and a menu its own context. */
export async function startReview(services: EditorServices, panels: Panels, given: unknown): Promise<void> {
  requireTrust();
  const folder = await folderFor((given as vscode.SourceControl | undefined)?.rootUri);
  if (!folder || !(await offerToSave(folder))) return;
  const words = typeof given === "string" ? given : "";
  const [named = "", base] = /(?<=^|\s)base=(\S+)/.exec(words) ?? [];
  const focus = words.replace(named, "").trim();
  const { language } = vscode.env;
  const args = {
    ...(base && { base }),
    ...(focus && { focus }),
    ...(!language.startsWith("en") && {
      language: new Intl.DisplayNames("en", { type: "language" }).of(language) ?? language,
    }),
  };
  await confirmBuiltIn(services, panels, "review", {
    folder,
    name: REVIEW.name,
    args,
    settings: { readOnly: true },
  });
}

export async function exportReport(run: LocatedRun): Promise<void> {
  const formats: (vscode.QuickPickItem & { format: ReportFormat; ending: string })[] = [
    {
      label: t("Web page"),
      description: t("One file, with the results, graph and cost"),
      format: "html",
      ending: "html",
    },
    { label: "Markdown", description: t("For a pull request"), format: "markdown", ending: "md" },
    { label: "SARIF", description: t("The findings, for code scanning"), format: "sarif", ending: "sarif" },
  ];
  const chosen = await vscode.window.showQuickPick(formats, {
    placeHolder: t("Export as… Secrets are blotted."),
  });
  if (!chosen) return;
  const defaultUri = vscode.Uri.joinPath(
    run.folder.uri,
    `${slugOf(run.summary.name)}-report.${chosen.ending}`,
  );
  const target = await vscode.window.showSaveDialog({ defaultUri });
  if (!target) return;
  const { reportText } = await import("../../app/reports/reportText");
  await vscode.workspace.fs.writeFile(
    target,
    Buffer.from(await reportText(run, await stateOf(run), chosen.format)),
  );
  notify("Information", t("Saved {0}.", vscode.workspace.asRelativePath(target)), {
    [t("Open")]: () =>
      chosen.format === "html" && !vscode.env.remoteName
        ? vscode.env.openExternal(target)
        : vscode.commands.executeCommand("vscode.open", target),
  });
}
