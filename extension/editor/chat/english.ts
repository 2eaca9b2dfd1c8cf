// The shared wording follows the editor's language, but what a model reads stays English.
import { config } from "@vscode/l10n";
import * as vscode from "vscode";
import * as forModels from "../../authoring/runText";
import * as wording from "../../protocol/wording";
import { translationFor } from "../panels/translation";

function inEnglish<Args extends unknown[]>(write: (...args: Args) => string) {
  return (...args: Args): string => {
    config({ contents: {} });
    try {
      return write(...args);
    } finally {
      config({ contents: translationFor(vscode.env.language).strings });
    }
  };
}

export const runLine = inEnglish(forModels.runLine);
export const runText = inEnglish(forModels.runText);
export const runPartText = inEnglish(forModels.runPartText);
export const statusText = inEnglish(wording.statusWords);
