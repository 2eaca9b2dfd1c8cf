import type { Json } from "../base/json";
import { oneLine } from "./text";

/** Without the noise of binary fractions, as in 1.2000000000000002. */
export function numberText(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(12)));
}

/** Any JSON on one line, each field with its name. It reads no more than it shows. */
export function gist(value: Json, limit: number): string {
  if (typeof value === "number") return numberText(value);
  if (typeof value !== "object" || value === null) return oneLine(String(value), limit);
  const isList = Array.isArray(value);
  let text = "";
  for (const [key, part] of isList ? value.entries() : Object.entries(value)) {
    if (text.length >= limit) return `${text}…`;
    const inner = gist(part, Math.max(0, limit - text.length - 1)) || "–";
    const isNested = typeof part === "object" && part !== null && (isList || !Array.isArray(part));
    const shown = isNested ? `(${inner})` : inner;
    text += isList ? `${text && ", "}${shown}` : `${text && " · "}${key}: ${shown}`;
  }
  return text;
}
