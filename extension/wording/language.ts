import { config } from "@vscode/l10n";

let contents: Record<string, string> = {};

/** Makes `t` give these translations. */
export function setTranslations(translations: Record<string, string>): void {
  config({ contents: (contents = translations) });
}

/** For text that a model reads. */
export function inEnglish<Result>(write: () => Result): Result {
  config({ contents: {} });
  try {
    return write();
  } finally {
    config({ contents });
  }
}
