// Makes `t` follow the editor's language. It is imported first, since some modules word their constants on load.
import * as vscode from "vscode";
import { setTranslations } from "../../wording/language";

/** `lang` is the language that the strings are really in: English, unless we have a translation. */
export const translation = { lang: vscode.l10n.bundle ? "zh-CN" : "en", strings: vscode.l10n.bundle ?? {} };

setTranslations(translation.strings);
