import { isJsonObject, type Json, type JsonObject } from "../../base/json";
import type { DashboardKind } from "../../protocol/script";

interface Rule {
  fits: (value: Json | undefined) => boolean;
  expected: string;
}

const text: Rule = { fits: (value) => typeof value === "string" && value !== "", expected: "a name" };
const field: Rule = { fits: (value) => isJsonObject(value) && text.fits(value.field), expected: "{ field }" };
const listOf = (item: Rule): Rule => ({
  fits: (value) => Array.isArray(value) && value.length > 0 && value.every(item.fits),
  expected: `a non-empty list of ${item.expected}`,
});
const either = (first: Rule, second: Rule): Rule => ({
  fits: (value) => first.fits(value) || second.fits(value),
  expected: `${first.expected} or ${second.expected}`,
});
const oneOf = (...words: Json[]): Rule => ({
  fits: (value) => words.includes(value ?? null),
  expected: words.map((word) => JSON.stringify(word)).join(" or "),
});
const optional = (rule: Rule): Rule => ({
  ...rule,
  fits: (value) => value === undefined || rule.fits(value),
});

const RULES: Record<DashboardKind, Record<string, Rule>> = {
  chart: {
    type: optional(oneOf("line", "bar", "scatter")),
    x: field,
    y: either(field, listOf(field)),
    scale: optional(oneOf("linear", "log")),
    baseline: optional(field),
  },
  table: { columns: listOf(field), key: optional(text) },
  metrics: { metrics: listOf(field) },
  graph: { key: text, dependsOn: text, status: text, label: optional(text), group: optional(text) },
  board: {
    key: text,
    status: text,
    columns: listOf(text),
    cardTitle: optional(text),
    detail: optional(listOf(field)),
  },
};

export function specProblems(kind: DashboardKind, spec: JsonObject): string[] {
  return Object.entries(RULES[kind])
    .filter(([key, rule]) => !rule.fits(spec[key]))
    .map(([key, rule]) => `"${key}" must be ${rule.expected}`);
}
