import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import type { CodeReview } from "../../app/person";
import { LANGUAGE_ID } from "../../protocol/script";
import { notify } from "./notify";
import { remind } from "./reminder";
import { oneLine } from "../../wording/text";

const SCHEME = "dwf-review";
const texts = new Map<string, string>();
let provider: vscode.Disposable | undefined;
let shown = 0;

/** Read-only, so that what is approved is what was shown. */
async function documentOf(name: string, text: string): Promise<vscode.Uri> {
  provider ??= vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => texts.get(uri.toString()),
  });
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${++shown}/${name}` });
  texts.set(uri.toString(), text);
  await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), LANGUAGE_ID);
  return uri;
}

function shows({ input }: vscode.Tab, uri: vscode.Uri): boolean {
  if (input instanceof vscode.TabInputTextDiff) return String(input.modified) === String(uri);
  return input instanceof vscode.TabInputText && String(input.uri) === String(uri);
}

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter((tab) => shows(tab, uri));
}

/** A dialog or quick-pick would cover the code. */
function askUntilDisposed(
  { title, action, commands }: CodeReview,
  show: () => Thenable<unknown>,
  decide: (approved: boolean) => void,
) {
  const runs =
    commands.length > 0 ? t("It runs: {0}", oneLine(commands.join("; "), 600)) : t("It adds no command.");
  const ask = (): void =>
    notify("Warning", t("{0}. {1}", title, runs), {
      [t("Show Code")]: reminder.recall,
      [action]: () => decide(true),
      [t("Decline")]: () => decide(false),
    });
  const reminder = remind(t("$(code) Code awaits your approval"), () => show().then(ask));
  ask();
  return reminder;
}

/** Shows code and asks whether it may run. Closing its tab declines. */
export async function approveCode(review: CodeReview, signal?: AbortSignal): Promise<boolean> {
  const { title, source, addition: { before, line = 1 } = {} } = review;
  const proposed = await documentOf(t("Proposed code"), source);
  const current = before === undefined ? undefined : await documentOf(t("Current code"), before);
  let decide: (approved: boolean) => void = () => {};
  const decision = new Promise<boolean>((resolve) => (decide = resolve));
  signal?.addEventListener("abort", () => decide(false));
  // From before the tab opens, since it can be closed before the editor says that it is open.
  const owned = [
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => shows(tab, proposed)) && tabsOf(proposed).length === 0) decide(false);
    }),
  ];
  try {
    signal?.throwIfAborted();
    // A model may propose code at any moment, so the focus stays where the user is typing.
    const options = {
      selection: new vscode.Range(line - 1, 0, line - 1, 0),
      preview: false,
      preserveFocus: true,
    };
    const show = () =>
      current
        ? vscode.commands.executeCommand("vscode.diff", current, proposed, title, options)
        : vscode.commands.executeCommand("vscode.open", proposed, options);
    await show();
    owned.push(askUntilDisposed(review, show, decide));
    return (await decision) && !signal?.aborted;
  } finally {
    vscode.Disposable.from(...owned).dispose();
    await vscode.window.tabGroups.close(tabsOf(proposed));
    for (const uri of [current, proposed]) texts.delete(String(uri));
  }
}
