import { config } from "@vscode/l10n";
import ts from "typescript";
import chinese from "../../../l10n/bundle.l10n.zh-cn.json";
import { TYPESCRIPT_CHINESE } from "../lib.generated";

/** Sets the language of our messages and of TypeScript's. Any but Simplified Chinese leaves them English. */
export function speak(locale: string | undefined): void {
  if (!/^zh(-cn|-hans\b.*)?$/i.test(locale ?? "")) return;
  config({ contents: chinese });
  ts.validateLocaleAndSetLanguage("zh-cn", {
    getExecutingFilePath: () => "/",
    resolvePath: (path) => path,
    fileExists: () => true,
    readFile: () => TYPESCRIPT_CHINESE,
  });
}
