import { isJsonObject, type Json, type JsonObject } from "./json";
import type { JsonSchema } from "./schema";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const NOTES = ["$schema", "$id", "$comment", "$defs", "definitions", "nullable"];
const VALUES = ["const", "enum", "default", "examples"];
const OF_OBJECTS = ["properties", "required", "additionalProperties"];
const OF_ARRAYS = ["items", "prefixItems"];

const invalid = (reason: string) => new TypeError(`This is not a JSON Schema: ${reason}.`);
const shown = (value: Json | undefined) => String(JSON.stringify(value)).slice(0, 80);

/**
 * Rewrites a JSON Schema of any draft in the forms that `JsonSchema` has. Other keywords stay as they are, for
 * the validator's library. `oneOf` becomes `anyOf`, so a value may fit more than one of its members.
 */
export function narrowSchema(root: Json): JsonSchema {
  const names = new Map<string, string>();
  const $defs: Record<string, JsonObject> = {};

  function targetOf(pointer: Json): Json {
    if (typeof pointer !== "string" || !/^#(\/|$)/.test(pointer))
      throw invalid(`the $ref ${shown(pointer)} leads outside it`);
    let target: Json | undefined = root;
    for (const step of decodeURIComponent(pointer).split("/").slice(1))
      target = (target as JsonObject | undefined)?.[step.replaceAll("~1", "/").replaceAll("~0", "~")];
    if (target === undefined) throw invalid(`the $ref ${shown(pointer)} leads nowhere`);
    return target;
  }

  /** The validator follows one reference at a time, so a definition must not be just another. */
  function definitionAt(pointer: Json, passed: Json[] = []): Json {
    if (passed.includes(pointer)) throw invalid(`the $ref ${shown(pointer)} leads only to itself`);
    const target = targetOf(pointer);
    return isJsonObject(target) && target.$ref ? definitionAt(target.$ref, [...passed, pointer]) : target;
  }

  function refer(pointer: string): string {
    if (!names.has(pointer)) {
      const target = definitionAt(pointer);
      const name = `${/\w*$/.exec(pointer)![0] || "Root"}${names.size + 1}`;
      names.set(pointer, name);
      $defs[name] = narrow(target);
    }
    return `#/$defs/${names.get(pointer)}`;
  }

  function narrow(given: Json): JsonObject {
    if (typeof given === "boolean") return given ? {} : { enum: [] };
    if (!isJsonObject(given)) throw invalid(`${shown(given)} stands where an object should`);
    if (Array.isArray(given.allOf)) {
      const { allOf, ...own } = given;
      const parts = allOf.map((part) => (isJsonObject(part) && part.$ref ? definitionAt(part.$ref) : part));
      return narrow(parts.filter(isJsonObject).reduce(merged, own));
    }
    const types = [given.type ?? impliedType(given) ?? []].flat();
    const unknown = types.find((type) => !TYPES.includes(type as string));
    if (unknown !== undefined) throw invalid(`${shown(unknown)} is no type`);
    if (given.nullable === true && types.length > 0) types.push("null");
    if (types.length > 1) return unionOf(given, types as string[]);

    const schema: JsonObject = types[0] ? { type: types[0] } : {};
    for (const [key, value] of Object.entries(given)) {
      if (key === "type" || NOTES.includes(key)) continue;
      if (key === "$ref") schema.$ref = refer(value as string);
      else if (key === "properties") schema.properties = membersOf(value);
      else if (key === "enum") schema.enum = listOf(key, value);
      else if (key === "pattern") schema.pattern = patternOf(value);
      else if (key === "anyOf" || key === "oneOf") schema.anyOf = alternatives(given, listOf(key, value));
      else if (key === "prefixItems" || (key === "items" && Array.isArray(value)))
        schema.prefixItems = listOf(key, value).map(narrow);
      else if (key === "items" || key === "additionalItems") schema.items = value !== false && narrow(value);
      else if (key === "additionalProperties") {
        if (value !== true && !given.patternProperties) schema[key] = value !== false && narrow(value);
      } else if (key === "required") {
        // In draft 3 it is a flag of the member itself.
        if (typeof value !== "boolean") schema.required = listOf(key, value);
      } else if (!VALUES.includes(key) && JSON.stringify(value).includes('"$ref":'))
        throw new TypeError(`A $ref inside ${key} is not supported. Write that part of the schema in place.`);
      else schema[key] = value;
    }
    if (schema.anyOf) for (const key of [...OF_OBJECTS, ...OF_ARRAYS]) delete schema[key];
    else if (Array.isArray(schema.required)) declareRequired(schema, schema.required as string[]);
    return schema;
  }

  function unionOf(given: JsonObject, types: string[]): JsonObject {
    const { description, nullable, ...rest } = given;
    const allowsNull = !Array.isArray(given.enum) || given.enum.includes(null) || nullable === true;
    const anyOf = [...new Set(types)]
      .filter((type) => type !== "null" || allowsNull)
      .map((type) => (type === "null" ? { type } : narrow({ ...rest, type })));
    return { ...(description !== undefined && { description }), anyOf };
  }

  /** What stands beside a union holds for each of its members. */
  function alternatives(given: JsonObject, members: Json[]): Json[] {
    const shared = Object.entries(given).filter(([key]) => [...OF_OBJECTS, ...OF_ARRAYS].includes(key));
    return members.map((member) =>
      narrow(shared.length > 0 ? { ...Object.fromEntries(shared), allOf: [member] } : member),
    );
  }

  function membersOf(properties: Json): JsonObject {
    if (!isJsonObject(properties)) throw invalid("its properties are not an object");
    return Object.fromEntries(Object.entries(properties).map(([name, member]) => [name, narrow(member)]));
  }

  const schema = narrow(root);
  return names.size > 0 ? { ...schema, $defs } : schema;
}

function listOf(key: string, value: Json): Json[] {
  if (Array.isArray(value)) return value;
  throw invalid(`its ${key} is not a list`);
}

/** The validator would fail on it only once an answer had been paid for. */
function patternOf(value: Json): Json {
  try {
    new RegExp(value as string, "u");
    return value;
  } catch (error) {
    throw invalid(`its pattern is not valid (${(error as Error).message})`);
  }
}

function impliedType(schema: JsonObject): string | undefined {
  return schema.properties ? "object" : schema.items || schema.prefixItems ? "array" : undefined;
}

/** The validator looks for a required member only among those that are declared. */
function declareRequired(schema: JsonObject, required: string[]): void {
  const declared = (schema.properties ?? {}) as JsonObject;
  const others = required.filter((name) => !Object.hasOwn(declared, name));
  if (others.length === 0) return;
  const anything = others.map((name): [string, Json] => [name, schema.additionalProperties || {}]);
  schema.properties = { ...declared, ...Object.fromEntries(anything) };
}

/** Both at once. Where each sets one keyword, other than its members, the second's holds. */
function merged(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...first, ...second };
  const [ours, theirs] = [first.properties, second.properties];
  if (isJsonObject(ours) && isJsonObject(theirs)) {
    const twice = Object.keys(ours).filter((name) => Object.hasOwn(theirs, name));
    const joined = twice.map((name): [string, Json] => [name, { allOf: [ours[name]!, theirs[name]!] }]);
    both.properties = { ...ours, ...theirs, ...Object.fromEntries(joined) };
  }
  if (Array.isArray(first.required) && Array.isArray(second.required))
    both.required = [...new Set([...first.required, ...second.required])];
  return both;
}
