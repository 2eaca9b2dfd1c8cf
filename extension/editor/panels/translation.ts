import chinese from "../../../l10n/panels.l10n.zh-cn.json";

export interface Translation {
  /** The language that the strings are really in. */
  lang: string;
  strings: Record<string, string>;
}

/** For the pages and for the wording in extension/protocol, neither of which can reach `vscode.l10n`. */
export function translationFor(editorLanguage: string): Translation {
  return editorLanguage.toLowerCase() === "zh-cn"
    ? { lang: "zh-CN", strings: chinese }
    : { lang: "en", strings: {} };
}
