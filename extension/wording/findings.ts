// Findings as plain text, for each host to escape in its own way.
import { t } from "@vscode/l10n";
import { isJsonObject, type Json } from "../base/json";
import type { FindingParts } from "../protocol/findings";
import type { FileReference } from "../protocol/panels/messages";

export function placeWords({ path, line }: FileReference): string {
  return line === undefined ? path : `${path}:${line}`;
}

/** An item of a result on one line, or on as many as its own texts have. */
export function itemWords(item: Json): string {
  if (typeof item === "string") return item;
  if (Array.isArray(item)) return item.map(itemWords).join(", ");
  if (!isJsonObject(item)) return JSON.stringify(item);
  const entries = Object.entries(item).map(
    ([key, value]) => `${key}: ${isJsonObject(value) ? JSON.stringify(value) : itemWords(value)}`,
  );
  return entries.join("; ");
}

/** A field's name in words: `suggestedFix` is "Suggested fix". */
function labelOf(key: string): string {
  const usual: Partial<Record<string, string>> = { evidence: t("Evidence"), fix: t("Fix") };
  const words = key
    .replace(/(?<=[a-z])(?=[A-Z][a-z])|_/g, " ")
    .replace(/ [A-Z]/g, (start) => start.toLowerCase());
  return Object.hasOwn(usual, key) ? usual[key]! : words.charAt(0).toUpperCase() + words.slice(1);
}

/** Each further field that has something in it, but for the line that it quotes. */
export function detailWords({ details, code }: FindingParts): [label: string, text: string][] {
  return Object.entries(details)
    .filter(([, value]) => value !== null && value !== code)
    .map(([key, value]): [string, string] => [labelOf(key), itemWords(value)])
    .filter(([, text]) => text.trim() !== "");
}

/** Its headline, and then a line for each further field. */
export function findingWords(finding: FindingParts): string {
  const details = detailWords(finding).map(([label, text]) => `${label}: ${text}`);
  return [finding.headline, ...details].filter(Boolean).join("\n");
}
