import type ts from "typescript";

/** Stands for what only the run will know. */
export interface Unknown {
  kind: "unknown";
  code: ts.Node;
  /** In a list: it stands for any number of items. */
  spread?: boolean;
}

/** As much of a value as the script's text fixes. Parts are worked out when they are asked for. */
export type Known =
  | Unknown
  | { kind: "text"; parts: (string | Unknown)[] }
  | { kind: "plain"; value: number | boolean | undefined }
  | { kind: "list"; items: Item[] }
  | { kind: "record"; fields: Map<string, Lazy>; /** It has no other fields. */ closed: boolean };

export type Lazy = () => Known;
export type Item = Lazy | Unknown;

export const unknown = (code: ts.Node): Unknown => ({ kind: "unknown", code });
export const textOf = (...parts: (string | Unknown)[]): Known => ({ kind: "text", parts });
export const valueOf = (item: Item): Known => (typeof item === "function" ? item() : item);
export const isSingle = (item: Item): item is Lazy => typeof item === "function";

/** What a value becomes in a template. `code` names it if that is not known. */
export function partsOf(value: Known, code: ts.Node): (string | Unknown)[] {
  if (value.kind === "text") return value.parts;
  if (value.kind === "plain") return [String(value.value)];
  return [value.kind === "unknown" ? value : unknown(code)];
}

/** The text, if all of it is known. */
export function wholeText(value: Known): string | undefined {
  const isWhole = value.kind === "text" && value.parts.every((part) => typeof part === "string");
  return isWhole ? (value.parts as string[]).join("") : undefined;
}

export function hasWords(value: Known): boolean {
  return value.kind === "text" && value.parts.some((part) => typeof part === "string" && /\p{L}/u.test(part));
}

export function itemsOf(value: Known, code: ts.Node): Item[] {
  return value.kind === "list" ? value.items : [{ ...unknown(code), spread: true }];
}

/** Undefined if the field or index is not known. */
export function partAt(value: Known, key: string): Known | undefined {
  if (value.kind === "record") return value.fields.get(key)?.();
  if (value.kind !== "list" || !/^\d+$/.test(key)) return undefined;
  const upTo = value.items.slice(0, Number(key) + 1);
  return upTo.every(isSingle) ? upTo[Number(key)]?.() : undefined;
}
