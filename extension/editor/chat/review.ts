import * as vscode from "vscode";
import { LANGUAGE_ID } from "../../protocol/script";
import { withoutIcons } from "../plainText";

const SCHEME = "dwf-review";
const texts = new Map<string, string>();
let provider: vscode.Disposable | undefined;
let shown = 0;

export interface Review {
  title: string;
  /** The label of the row that approves. */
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

async function close(uris: vscode.Uri[]): Promise<void> {
  const keys = uris.map(String);
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => {
      const uri =
        input instanceof vscode.TabInputTextDiff ? input.modified : (input as vscode.TabInputText)?.uri;
      return keys.includes(String(uri));
    });
  await vscode.window.tabGroups.close(tabs);
  for (const key of keys) texts.delete(key);
}

/** Shows code and asks whether it may run. A quick-pick, unlike a dialog, lets the user scroll through it. */
export async function approveCode(review: Review, signal?: AbortSignal): Promise<boolean> {
  const { title, action, source, before, line = 1, commands } = review;
  const proposed = await documentOf("Proposed code", source);
  const current = before === undefined ? undefined : await documentOf("Current code", before);
  const options = { selection: new vscode.Range(line - 1, 0, line - 1, 0), preview: false };
  if (current) await vscode.commands.executeCommand("vscode.diff", current, proposed, title, options);
  else await vscode.window.showTextDocument(proposed, options);

  const approve = {
    label: `$(check) ${action}`,
    detail: withoutIcons(commands.length > 0 ? `Runs: ${commands.join("  ·  ")}` : "It adds no command."),
  };
  const closer = new vscode.CancellationTokenSource();
  if (signal?.aborted) closer.cancel();
  signal?.addEventListener("abort", () => closer.cancel());
  // Declining comes first, so that a stray Enter approves nothing.
  const chosen = await vscode.window.showQuickPick(
    [{ label: "$(close) Decline" }, approve],
    { title: withoutIcons(title), placeHolder: "Look the code over, then choose", ignoreFocusOut: true },
    closer.token,
  );
  await close(current ? [current, proposed] : [proposed]);
  return chosen === approve && !signal?.aborted;
}
