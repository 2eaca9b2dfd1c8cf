// Makes `t` follow the editor's language. It is imported first, since some modules word their constants on load.
import { config } from "@vscode/l10n";
import * as vscode from "vscode";

const contents = vscode.l10n.bundle ?? {};
config({ contents });

/** `lang` is the language that the strings are really in: English, unless we have a translation. */
export const translation = { lang: vscode.l10n.bundle ? "zh-CN" : "en", strings: contents };

/** For text that a model reads. */
export function inEnglish<Result>(write: () => Result): Result {
  config({ contents: {} });
  try {
    return write();
  } finally {
    config({ contents });
  }
}
