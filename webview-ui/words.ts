import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";

/** The start of a text, on one line. */
export function excerpt(text: string, length = 160): string {
  const start = text.slice(0, length).replace(/\s+/g, " ").trim();
  return text.length > length ? `${start}…` : start;
}

export function listed(items: string[]): string {
  return items.join(t(", "));
}

/** Fills a translated sentence's placeholders with elements, which `t` cannot do. */
export function withElements(sentence: string, ...parts: ComponentChildren[]): ComponentChildren[] {
  return sentence.split(/\{(\d)\}/).map((piece, at) => (at % 2 === 0 ? piece : parts[Number(piece)]));
}
