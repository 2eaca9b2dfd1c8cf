// What the core words through `@vscode/l10n` follows the editor's language, but what a model reads stays English.
import { config } from "@vscode/l10n";
import * as vscode from "vscode";
import { translationFor } from "../panels/translation";

const contents = { ...translationFor(vscode.env.language).strings, ...vscode.l10n.bundle };

export function useEditorLanguage(): void {
  config({ contents });
}

export function inEnglish<Args extends unknown[], Result>(write: (...args: Args) => Result) {
  return (...args: Args): Result => {
    config({ contents: {} });
    try {
      return write(...args);
    } finally {
      useEditorLanguage();
    }
  };
}
