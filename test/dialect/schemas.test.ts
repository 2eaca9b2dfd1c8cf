import { validate } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import type { Json } from "../../extension/base/json";
import { narrowSchema } from "../../extension/base/narrowSchema";
import { violationsOf } from "../../extension/base/validate";
import { sampleOf } from "../../extension/runtime/rehearsal/samples";

const N = { type: "integer" };
const SCHEMAS: Json[] = [
  { type: "array", items: { $ref: "#/$defs/alias" }, $defs: { alias: { $ref: "#/$defs/n" }, n: N } },
  { type: ["string", "null"], enum: ["a", null] },
  { type: ["string", "null"], enum: ["a"] },
  { type: "object", required: ["n"] },
  { type: "object", properties: { n: N, s: true }, additionalProperties: true },
  { type: "object", properties: { n: N }, anyOf: [{ required: ["n"] }, { required: ["s"] }] },
  { oneOf: [N, { type: "array", items: N, minItems: 1 }] },
  {
    allOf: [{ $ref: "#/definitions/base" }, { properties: { n: { minimum: 2 } } }],
    definitions: { base: { type: "object", properties: { n: N }, required: ["n"] } },
  },
  {
    type: "object",
    properties: { n: N, next: { $ref: "#" } },
    required: ["n"],
    $schema: "http://json-schema.org/draft-07/schema#",
  },
  { type: "array", items: [N, { type: "string" }], additionalItems: false },
  { type: "object", properties: { type: { const: "a" }, definitions: N }, required: ["type"] },
];
const VALUES: Json[] = [
  ...[
    null,
    "a",
    "b",
    1,
    1.5,
    [],
    [1],
    [1, "a"],
    [1, "a", 2],
    ["a"],
    {},
    { s: 1 },
    { no: 1 },
    { n: 1 },
    { n: 2 },
    { n: "a" },
  ],
  ...[{ n: 1, next: { n: 2 } }, { n: 1, next: {} }, { type: "a" }, { type: "a", definitions: "a" }],
];

test.for(SCHEMAS.map((schema) => JSON.stringify(schema)))("%s allows what the library allows", (text) => {
  const narrowed = narrowSchema(JSON.parse(text));
  const fits = (value: Json) => validate(value, JSON.parse(text), "7").valid;
  expect(VALUES.filter((value) => violationsOf(narrowed, value).length === 0)).toEqual(VALUES.filter(fits));
  for (const turn of [1, 2, 3]) expect(sampleOf(narrowed, turn)).toSatisfy(fits);
});

test.for<Json>([
  "object",
  { type: "text" },
  { $ref: "https://example.com/a" },
  { $ref: "#/absent" },
  { $ref: "#" },
  { required: "n" },
  { enum: "a" },
  { type: "object", properties: { file: { type: "string", pattern: "^[\\w-\\.]+$" } } },
])("%j is refused", (schema) => expect(() => narrowSchema(schema)).toThrow("not a JSON Schema"));
