import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { RunState } from "../../protocol/state/runState";
import { plural } from "../../wording/words";
import { GuidedRefusal } from "../ui/notify";
import { checkOf, editorRange } from "../panels/ScriptFollower";
import type { ConfirmRequest, Panels } from "../panels";
import { oneLine } from "../../wording/text";
import { scriptAsItRan } from "../runs/runScript";
import type { EditorServices, LocatedRun } from "../services";
import { folderFor, requireTrust } from "../workspaceGuards";

/** `consequence` is the sentence before the first error. */
export async function requireNoErrors(
  services: EditorServices,
  uri: vscode.Uri,
  consequence: string,
  folder?: vscode.WorkspaceFolder,
): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  const check = await checkOf(services, document, folder);
  const [first, ...others] = check.diagnostics.filter(({ severity }) => severity === "error");
  if (!first) return;
  const selection = editorRange(first);
  const place = `${vscode.workspace.asRelativePath(uri)}:${first.line}:${first.column}`;
  const cause = oneLine(first.message, 400);
  const message =
    others.length > 0
      ? t("{0} {1}: {2} (and {3})", consequence, place, cause, plural(others.length, "more error"))
      : t("{0} {1}: {2}", consequence, place, cause);
  throw new GuidedRefusal(message, {
    [t("Show Error")]: () => vscode.window.showTextDocument(document, { selection }),
  });
}

export async function confirmScript(
  services: EditorServices,
  panels: Panels,
  request: Omit<ConfirmRequest, "folder"> & Partial<ConfirmRequest>,
): Promise<void> {
  requireTrust();
  const folder = request.folder ?? (await folderFor(request.uri));
  if (!folder) return;
  await requireNoErrors(services, request.uri, t("Nothing was started."), folder);
  await panels.confirm({ ...request, folder });
}

export async function openScript(run: LocatedRun, state: RunState, line = 1): Promise<void> {
  await vscode.window.showTextDocument(await scriptAsItRan(run, state), {
    selection: new vscode.Range(line - 1, 0, line - 1, 0),
  });
}
