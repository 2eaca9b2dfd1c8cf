import * as vscode from "vscode";

let reminders = 0;

/** A notification fades, so a status bar item brings it back. Once disposed, `recall` does nothing. */
export function remind(
  text: string,
  bringBack: () => unknown,
): vscode.Disposable & { recall: () => unknown } {
  let isOpen = true;
  const recall = () => isOpen && bringBack();
  const item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  item.text = text;
  item.command = `dwf.reminder.${++reminders}`;
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  item.show();
  const owned = vscode.Disposable.from(item, vscode.commands.registerCommand(item.command, recall));
  return {
    recall,
    dispose() {
      isOpen = false;
      owned.dispose();
    },
  };
}
