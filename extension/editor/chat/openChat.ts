import * as vscode from "vscode";
import { shortId } from "../../protocol/state/selectors";

/** Sends the participant a command about a run, which it knows by the first digits of its id. */
export function askInChat(command: "status" | "fill", runId: string, ...words: string[]): Thenable<unknown> {
  const query = ["@workflow", `/${command}`, shortId(runId), ...words].join(" ");
  return vscode.commands.executeCommand("workbench.action.chat.open", { query });
}
