import * as vscode from "vscode";
import { Declined } from "../../app/person";
import { Refusal } from "../../protocol/errors";
import { plainWords } from "../../wording/refusals";
import { withoutLinks } from "./plainText";

/**
 * Buttons, by label. Any extension can press the first through an editor command, so it must never approve or
 * spend.
 */
export type Actions = Record<string, () => unknown>;

export const command =
  (id: string, ...args: unknown[]) =>
  () =>
    vscode.commands.executeCommand(id, ...args);

/** A refusal with buttons that lead out of it. */
export class GuidedRefusal extends Refusal {
  constructor(
    message: string,
    readonly actions: Actions,
  ) {
    super(message);
  }
}

/** Returns at once: a notification may go unanswered for ever. */
export function notify(
  level: "Information" | "Warning" | "Error",
  message: string,
  actions: Actions = {},
): void {
  const show: (message: string, ...items: string[]) => Thenable<string | undefined> =
    vscode.window[`show${level}Message`];
  Promise.resolve(show(withoutLinks(message), ...Object.keys(actions)))
    // A closing window rejects every notification. To report that in another would never end.
    .catch(() => undefined)
    .then((chosen) => chosen && actions[chosen]?.())
    .catch(showFailure);
}

export function showFailure(error: unknown): void {
  if (error instanceof Declined) return;
  const actions = error instanceof GuidedRefusal ? error.actions : {};
  notify(error instanceof Refusal ? "Warning" : "Error", plainWords(error), actions);
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}
