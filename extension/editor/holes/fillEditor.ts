// A person writes a fill in a copy of the whole script, so that completions and errors know the hole's scope.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { createDraft } from "../../app/scripts/drafts";
import { Refusal } from "../../protocol/errors";
import type { OpenHole } from "../../protocol/events";
import type { Panels } from "../panels";
import type { EditorServices, LocatedRun } from "../services";
import { applyFill, prepareFill, splice } from "../../app/fill";

const PLACEHOLDER = `// ${t("Write this step here, and end it with a return.")}`;

interface FillFile {
  runId: string;
  holeId: string;
  scriptHash: string;
  /** The script's text on either side of the body. */
  before: string;
  after: string;
  lens: vscode.Disposable;
}

const fillFiles = new Map<string, FillFile>();
const unixLineEnds = (text: string) => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

export async function openFillEditor(run: LocatedRun, { holeId, name }: OpenHole): Promise<void> {
  const { runId } = run.summary;
  const [begun] =
    [...fillFiles].find(([, fillFile]) => fillFile.runId === runId && fillFile.holeId === holeId) ?? [];
  if (begun) {
    const shown = await vscode.window.showTextDocument(vscode.Uri.parse(begun)).then(Boolean, () => false);
    if (shown) return;
    fillFiles.delete(begun);
  }
  const { source, origin } = await splice(run, runId, holeId, PLACEHOLDER);
  const text = unixLineEnds(source);
  // Earlier fills may still hold the placeholder, so it is looked for from this hole's own line.
  const holeLine = origin.script.sites.find(({ id }) => id === holeId)!.line;
  const at = text.indexOf(PLACEHOLDER, text.split("\n", holeLine - 1).join("\n").length);
  const before = text.slice(0, text.lastIndexOf("\n", at) + 1);
  const after = text.slice(at + PLACEHOLDER.length);

  const uri = vscode.Uri.file(createDraft(run.folder.uri.fsPath, `fill ${name}`, text));
  const document = await vscode.workspace.openTextDocument(uri);
  // The command takes no arguments. The editor drops them whenever an edit renews the lens, and a click would
  // then fail.
  const action = { title: t("$(check) Fill the hole with this code"), command: "dwf.applyFill" };
  const lens = vscode.languages.registerCodeLensProvider(
    { scheme: "file", pattern: "**/workflow-drafts/*.dwf.ts" },
    {
      provideCodeLenses: (open) =>
        String(open.uri) === String(uri)
          ? [new vscode.CodeLens(new vscode.Range(holeLine - 1, 0, holeLine - 1, 0), action)]
          : [],
    },
  );
  fillFiles.set(String(uri), { runId, holeId, scriptHash: origin.scriptHash, before, after, lens });
  const selection = new vscode.Range(document.positionAt(at), document.positionAt(at + PLACEHOLDER.length));
  await vscode.window.showTextDocument(document, { selection, preview: false });
}

export async function applyEditedFill(services: EditorServices, panels: Panels): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const fillFile = document && fillFiles.get(String(document.uri));
  if (!fillFile) throw new Refusal(t("This file no longer belongs to an open hole."));
  const { runId, holeId, scriptHash, before, after, lens } = fillFile;
  const source = unixLineEnds(document.getText());
  if (!source.startsWith(before) || !source.trimEnd().endsWith(after.trimEnd())) {
    throw new Refusal(
      t("Only the hole's body can change. Undo the edits outside it, or amend the run instead."),
    );
  }
  const body = source.trimEnd().slice(before.length, -after.trimEnd().length);
  const run = await services.findRun(runId);
  await applyFill(run, await prepareFill(run, runId, holeId, body, { source, scriptHash }));
  fillFiles.delete(String(document.uri));
  lens.dispose();
  await document.save();
  await panels.showRun(runId);
}
