import { t } from "@vscode/l10n";
import type { ComponentChildren } from "preact";

export function listed(items: string[]): string {
  return items.join(t(", "));
}

/** Fills a translated sentence's placeholders with elements, which `t` cannot do. */
export function withElements(sentence: string, ...parts: ComponentChildren[]): ComponentChildren[] {
  return sentence.split(/\{(\d)\}/).map((piece, at) => (at % 2 === 0 ? piece : parts[Number(piece)]));
}
