import type { JsonSchema } from "../base/schema";

const LIMITS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "format",
] as const;

/** A schema in TypeScript's notation, which the script's author wrote it in. */
export function schemaText(schema: JsonSchema): string {
  const named = Object.entries(schema.$defs ?? {}).map(
    ([name, part]) => `type ${name} = ${typeText(part, "")}`,
  );
  return [typeText(schema, "") + remark(schema), ...named].join("\n\n");
}

function remark(schema: JsonSchema): string {
  const limits = LIMITS.filter((name) => name in schema).map((name) => `${name} ${schema[name]}`);
  const words = [schema.description?.replace(/\s+/g, " "), ...limits].filter(Boolean);
  return words.length > 0 ? `  // ${words.join("; ")}` : "";
}

function typeText(schema: JsonSchema, indent: string): string {
  const nested = (part: JsonSchema) => typeText(part, indent);
  if (schema.$ref) return schema.$ref.replace("#/$defs/", "");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.anyOf) return schema.anyOf.map(nested).join(" | ");
  if (schema.type === "object") return objectText(schema, indent);
  if (schema.type !== "array") return schema.type ?? "unknown";
  const item = schema.items || {};
  const list = item.anyOf || item.enum ? `(${nested(item)})[]` : `${nested(item)}[]`;
  if (!schema.prefixItems) return list;
  return `[${[...schema.prefixItems.map(nested), ...(schema.items ? [`...${list}`] : [])].join(", ")}]`;
}

function objectText(
  { properties = {}, required = [], additionalProperties }: JsonSchema,
  indent: string,
): string {
  const inner = `${indent}  `;
  const line = (name: string, part: JsonSchema) =>
    `${inner}${name}: ${typeText(part, inner)}${remark(part)}\n`;
  const lines = Object.entries(properties).map(([name, part]) =>
    line(required.includes(name) ? name : `${name}?`, part),
  );
  if (additionalProperties) lines.push(line("[key: string]", additionalProperties));
  return lines.length > 0 ? `{\n${lines.join("")}${indent}}` : "{}";
}
