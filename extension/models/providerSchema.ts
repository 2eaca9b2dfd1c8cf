import { isJsonObject, type Json, type JsonObject } from "../base/json";

/** Providers refuse or ignore these, so they go into the description, and are enforced here. */
const SPELLED_OUT = [
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"],
  ...["minItems", "maxItems", "pattern", "format", "default"],
];

/** Types that refer to one another would otherwise be inlined in every order. */
const MAX_INLINED_REFS = 32;

export interface ProviderSchema {
  schema: JsonObject;
  /** False if it is looser in shape than the original, which the model should then be shown too. */
  faithful: boolean;
}

/** Rewrites a schema in the small dialect that every provider takes: no references, tuples or null type. */
export function providerSchema(root: JsonObject): ProviderSchema {
  let faithful = true;
  let inlined = 0;

  function rewrite(source: Json | undefined, within: string[]): JsonObject {
    if (!isJsonObject(source)) return {};
    const { $ref, ...beside } = source;
    if (typeof $ref === "string") {
      const target = pointee(root, $ref);
      if (!within.includes($ref) && inlined++ < MAX_INLINED_REFS) {
        return rewrite({ ...target, ...beside }, [...within, $ref]);
      }
      faithful = false;
      return rewrite(
        { type: target.type ?? "object", description: `A nested ${$ref.split("/").at(-1)}.` },
        within,
      );
    }

    const notes = SPELLED_OUT.filter((key) => key in source).map(
      (key) => `${key}: ${JSON.stringify(source[key])}`,
    );
    const choices = "const" in source ? [source.const] : listOf(source.enum);
    const members = listOf(source.anyOf ?? source.oneOf).filter(isJsonObject);
    const types = [source.type ?? choices.map(typeOf)].flat();
    if (types.includes("null") || members.some(isNull))
      notes.push(types.length === 1 ? "always null" : "may be null");

    const alternatives = members.filter((member) => !isNull(member));
    const kinds = [...new Set(types)].filter((type) => type !== "null");
    const shape =
      alternatives.length > 0
        ? union(alternatives.map((member) => rewrite(member, within)))
        : union(kinds.map((type) => shapeOf(type, source, within)));
    const strings = choices.filter((choice) => typeof choice === "string");
    if (shape.type === "string" && strings.length > 0) shape.enum = strings;
    else if (choices.length > 0) notes.push(`one of: ${JSON.stringify(choices)}`);

    const words = [source.description, shape.description, notes.length > 0 && `(${notes.join("; ")})`];
    const description = words.filter((part) => typeof part === "string").join(" ");
    return description ? { ...shape, description } : shape;
  }

  function shapeOf(type: Json, source: JsonObject, within: string[]): JsonObject {
    if (type === "array") {
      const tuple = listOf(source.prefixItems ?? source.items);
      if (tuple.length > 0) faithful = false;
      const items = [...tuple, source.items].filter(isJsonObject).map((item) => rewrite(item, within));
      return { type, items: union(items) };
    }
    if (type !== "object") return { type };
    const members = Object.entries(isJsonObject(source.properties) ? source.properties : {});
    const properties = Object.fromEntries(members.map(([key, member]) => [key, rewrite(member, within)]));
    const required = listOf(source.required).filter((key) => typeof key === "string" && key in properties);
    if (isJsonObject(source.additionalProperties)) faithful = false;
    return { type, properties, ...(required.length > 0 && { required }) };
  }

  const schema = rewrite(root, []);
  return { schema, faithful };
}

/** For a tool that is not ours, whose root may be missing or a union. */
export function providerParameters(schema: JsonObject): JsonObject {
  const { anyOf, oneOf, ...own } = schema;
  const members = [own, ...listOf(anyOf ?? oneOf), ...listOf(own.allOf)].filter(isJsonObject);
  const properties = Object.fromEntries(
    members
      .map((member) => (typeof member.$ref === "string" ? pointee(schema, member.$ref) : member))
      .flatMap((member) => (isJsonObject(member.properties) ? Object.entries(member.properties) : [])),
  );
  return providerSchema({ ...own, $ref: null, type: "object", properties }).schema;
}

function union(members: JsonObject[]): JsonObject {
  const distinct = [...new Map(members.map((member) => [JSON.stringify(member), member])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : { ...distinct[0] };
}

function pointee(root: JsonObject, ref: string): JsonObject {
  const step = (at: JsonObject, key: string) => (isJsonObject(at[key]) ? at[key] : {});
  return ref.split("/").slice(1).reduce(step, root);
}

const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const isNull = (schema: JsonObject) => schema.type === "null" || schema.const === null;
const typeOf = (value: Json) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
