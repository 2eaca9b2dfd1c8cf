import { t } from "@vscode/l10n";

/** The start of a text, on one line. It reads only that start, since the text may be megabytes long. */
export function oneLine(text: string, limit = 200): string {
  const characters = [
    ...text
      .slice(0, limit * 8)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  const isCut = characters.length > limit || text.length > limit * 8;
  return characters.slice(0, limit).join("") + (isCut ? "…" : "");
}

/** The first few lines of a list, and a last one that counts the rest. */
export function firstOf(lines: string[], limit: number): string[] {
  return lines.length > limit ? [...lines.slice(0, limit), t("and {0} more", lines.length - limit)] : lines;
}
