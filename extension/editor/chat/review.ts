import * as vscode from "vscode";
import { LANGUAGE_ID } from "../../protocol/script";
import { notify } from "../notify";
import { oneLine } from "../plainText";

const SCHEME = "dwf-review";
const texts = new Map<string, string>();
let provider: vscode.Disposable | undefined;
let shown = 0;

export interface Review {
  title: string;
  /** The label of the button that approves. */
  action: string;
  source: string;
  /** With this, the code is shown as a change. */
  before?: string;
  /** Where the new code starts. */
  line?: number;
  commands: string[];
}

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

function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const shownIn = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputTextDiff
      ? input.modified
      : (input as vscode.TabInputText | undefined)?.uri;
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => String(shownIn(tab)) === String(uri));
}

/** A dialog or quick-pick would cover the code. A notification fades, so the status bar can bring it back. */
async function decisionOn(uri: vscode.Uri, { title, action, commands }: Review, signal?: AbortSignal) {
  const runs =
    commands.length > 0
      ? vscode.l10n.t("It runs: {0}", oneLine(commands.join("; "), 600))
      : vscode.l10n.t("It adds no command.");
  const reminder = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  const owned: vscode.Disposable[] = [reminder];
  const approved = await new Promise<boolean>((decide) => {
    const ask = () =>
      notify("Warning", vscode.l10n.t("{0}. {1}", title, runs), {
        [action]: () => decide(true),
        [vscode.l10n.t("Decline")]: () => decide(false),
      });
    const command = `dwf.review.${uri.path.split("/")[1]}`;
    owned.push(
      vscode.commands.registerCommand(command, ask),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.length > 0 && tabsOf(uri).length === 0) decide(false);
      }),
    );
    const backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    Object.assign(reminder, {
      text: vscode.l10n.t("$(code) Code awaits your approval"),
      command,
      backgroundColor,
    }).show();
    signal?.addEventListener("abort", () => decide(false));
    if (signal?.aborted) decide(false);
    else ask();
  });
  vscode.Disposable.from(...owned).dispose();
  return approved;
}

/** Shows code and asks whether it may run. Closing its tab declines. */
export async function approveCode(review: Review, signal?: AbortSignal): Promise<boolean> {
  const { title, source, before, line = 1 } = review;
  const proposed = await documentOf(vscode.l10n.t("Proposed code"), source);
  const current = before === undefined ? undefined : await documentOf(vscode.l10n.t("Current code"), before);
  const options = { selection: new vscode.Range(line - 1, 0, line - 1, 0), preview: false };
  if (current) await vscode.commands.executeCommand("vscode.diff", current, proposed, title, options);
  else await vscode.window.showTextDocument(proposed, options);
  const approved = await decisionOn(proposed, review, signal);
  await vscode.window.tabGroups.close(tabsOf(proposed));
  for (const uri of [current, proposed]) texts.delete(String(uri));
  return approved && !signal?.aborted;
}
