import * as vscode from "vscode";
import { isClaudeWorkflow, looksLikeClaudeWorkflow } from "../protocol/dialects";
import { LANGUAGE_ID } from "../protocol/script";

const SAVED = /\/\.claude\/workflows\/[^/]+\.js$/;

/**
 * Gives our language to each JavaScript file that is a workflow in Claude Code's dialect. The checks, lenses and
 * menus all follow from that, and other JavaScript is left alone.
 */
export function claimClaudeScripts(): vscode.Disposable {
  // Once for each, so that the user can change the language back.
  const claimed = new WeakSet<vscode.TextDocument>();
  function claim(document: vscode.TextDocument): void {
    if (document.languageId !== "javascript" || claimed.has(document)) return;
    const isWorkflow = SAVED.test(document.uri.path) ? isClaudeWorkflow : looksLikeClaudeWorkflow;
    if (!isWorkflow(document.getText())) return;
    claimed.add(document);
    vscode.languages
      .setTextDocumentLanguage(document, LANGUAGE_ID)
      .then(undefined, () => claimed.delete(document));
  }
  vscode.workspace.textDocuments.forEach(claim);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(claim),
    vscode.workspace.onDidSaveTextDocument(claim),
  );
}
