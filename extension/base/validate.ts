import { validate } from "@cfworker/json-schema";
import { isJsonObject, type Json, type JsonObject, parseJson } from "./json";
import type { JsonSchema, Violation } from "./schema";

export interface Conformed {
  /** With defaults filled in. */
  value: Json;
  violations: Violation[];
}

interface Rules {
  root: JsonSchema;
  /** Null may stand for a member that is left out, and a JSON string for a list or an object. */
  isLenient: boolean;
  /** By path. Without it, each member of a recursive union would check the whole subtree again. */
  unions: Map<JsonSchema[], Map<string, Conformed>>;
}

export function violationsOf(schema: JsonSchema, value: Json): Violation[] {
  return check(schema, value, "$", { root: schema, isLenient: false, unions: new Map() }).violations;
}

/** Checks what a model wrote. What it plainly meant is not worth a request to repair. */
export function conform(schema: JsonSchema, value: Json): Conformed {
  return check(schema, value, "$", { root: schema, isLenient: true, unions: new Map() });
}

export function describeViolations(violations: Violation[]): string {
  return violations.map(({ path, expected, got }) => `${path}: expected ${expected}, got ${got}`).join("\n");
}

function resolveRef(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const { $ref, ...beside } = schema;
  return $ref ? { ...root.$defs?.[$ref.slice("#/$defs/".length)], ...beside } : schema;
}

// The library judges single values. The walk is ours, because it also fills in defaults and picks the
// union member that the model meant, where the library would report the faults of every member.
function check(declared: JsonSchema, value: Json, path: string, rules: Rules): Conformed {
  const schema = resolveRef(declared, rules.root);
  const { anyOf, properties, additionalProperties, required, items, prefixItems, $defs, ...own } = schema;
  const failed = validate(value, own, "2020-12", {}, false).errors.map(({ keyword }) => keyword);
  // JSON can spell a number too large to hold, which would reach the script as null.
  const overflows = value === Infinity || value === -Infinity;
  const wrongKind = overflows || failed.some((keyword) => ["type", "enum", "const"].includes(keyword));
  const unquoted = wrongKind && /array|object/.test(`${schema.type}`) ? unquote(value, rules) : undefined;
  if (unquoted) return check(schema, unquoted, path, rules);
  if (wrongKind) return { value, violations: [mismatch(schema, value, path, rules)] };

  const inner = anyOf
    ? checkUnionOnce(schema, anyOf, value, path, rules)
    : Array.isArray(value)
      ? checkItems(schema, value, path, rules)
      : isJsonObject(value)
        ? checkMembers(schema, value, path, rules)
        : { value, violations: [] };
  const bounds = failed.map((keyword) => ({
    path,
    expected: `${keyword} ${JSON.stringify(schema[keyword as keyof JsonSchema])}`,
    got: describeValue(value),
  }));
  return { value: inner.value, violations: bounds.concat(inner.violations) };
}

/** The list or object that a string spells. */
function unquote(value: Json, { isLenient }: Rules): Json | undefined {
  return isLenient && typeof value === "string" && /^\s*[[{]/.test(value) ? parseJson(value) : undefined;
}

function checkUnionOnce(schema: JsonSchema, anyOf: JsonSchema[], value: Json, path: string, rules: Rules) {
  const known = rules.unions.get(anyOf) ?? new Map<string, Conformed>();
  const checked = known.get(path) ?? checkUnion(schema, value, path, rules);
  rules.unions.set(anyOf, known.set(path, checked));
  return checked;
}

function checkUnion(schema: JsonSchema, value: Json, path: string, rules: Rules): Conformed {
  const unquoted = unquote(value, rules);
  if (unquoted) {
    // Where a string is allowed, it stays one.
    const asText = checkUnion(schema, value, path, { ...rules, isLenient: false, unions: new Map() });
    return asText.violations.length === 0 ? asText : checkUnion(schema, unquoted, path, rules);
  }
  const members = (schema.anyOf ?? []).map((member) => resolveRef(member, rules.root));
  const tagged = members.filter((member) => !contradictsTag(member, value));
  let closest: Conformed | undefined;
  for (const member of tagged.length > 0 ? tagged : members) {
    const tried = check(member, value, path, rules);
    if (tried.violations.length === 0) return tried;
    const [first] = tried.violations;
    const wrongKind = first?.path === path && first.expected === describeSchema(member, rules);
    if (!wrongKind && tried.violations.length < (closest?.violations.length ?? Infinity)) closest = tried;
  }
  return closest ?? { value, violations: [mismatch(schema, value, path, rules)] };
}

function contradictsTag({ properties = {} }: JsonSchema, value: Json): boolean {
  if (!isJsonObject(value)) return false;
  return Object.entries(properties).some(([key, member]) => {
    const tags = member.const === undefined ? member.enum : [member.const];
    const given = value[key] ?? undefined;
    return tags && given !== undefined && !tags.includes(given);
  });
}

function checkItems(schema: JsonSchema, items: Json[], path: string, rules: Rules): Conformed {
  const checked = items.map((item, index) => {
    const itemSchema = schema.prefixItems?.[index] ?? schema.items;
    return checkPart(itemSchema, item, `${path}[${index}]`, rules);
  });
  return { value: checked.map(({ value }) => value), violations: checked.flatMap((item) => item.violations) };
}

function checkMembers(schema: JsonSchema, object: JsonObject, path: string, rules: Rules): Conformed {
  const declared = new Map(Object.entries(schema.properties ?? {}));
  const required = new Set(schema.required);
  const members = new Map<string, Conformed>();
  const missing: Violation[] = [];
  for (const [key, value] of Object.entries(object)) {
    const checked = checkPart(
      declared.get(key) ?? schema.additionalProperties,
      value,
      pathTo(path, key),
      rules,
    );
    const leftOut = rules.isLenient && value === null && !required.has(key);
    if (!leftOut || checked.violations.length === 0) members.set(key, checked);
  }
  for (const [key, member] of declared) {
    if (members.has(key)) continue;
    if (member.default !== undefined) members.set(key, { value: member.default, violations: [] });
    else if (required.has(key)) missing.push(mismatch(member, undefined, pathTo(path, key), rules));
  }
  return {
    value: Object.fromEntries([...members].map(([key, { value }]) => [key, value])),
    violations: [...members.values()].flatMap((member) => member.violations).concat(missing),
  };
}

function checkPart(
  schema: JsonSchema | false | undefined,
  value: Json,
  path: string,
  rules: Rules,
): Conformed {
  if (schema) return check(schema, value, path, rules);
  const violations = schema === false ? [{ path, expected: "nothing here", got: describeValue(value) }] : [];
  return { value, violations };
}

function pathTo(path: string, key: string): string {
  return /^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`;
}

function mismatch(schema: JsonSchema, value: Json | undefined, path: string, rules: Rules): Violation {
  return { path, expected: describeSchema(schema, rules), got: describeValue(value) };
}

function describeSchema(declared: JsonSchema, rules: Rules): string {
  const schema = resolveRef(declared, rules.root);
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  const choices =
    schema.enum?.map((choice) => JSON.stringify(choice)) ??
    schema.anyOf?.map((member) => describeSchema(member, rules));
  return choices ? [...new Set(choices)].join(" or ") : (schema.type ?? "any value");
}

function describeValue(value: Json | undefined): string {
  if (value === undefined) return "nothing";
  if (value === null) return "null";
  if (Array.isArray(value)) return `array of ${value.length}`;
  if (typeof value === "object") return "object";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return `${typeof value} ${text.length > 60 ? `${text.slice(0, 60)}…` : text}`;
}
