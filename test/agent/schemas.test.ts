import { expect, test } from "vitest";
import { providerSchema } from "../../extension/models/providerSchema";
import { conform, describeViolations, violationsOf } from "../../extension/base/validate";

const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const [text, number] = [{ type: "string" }, { type: "number" }];
const pair = { type: "array", prefixItems: [text, number], items: false, minItems: 2 };
const shape = {
  anyOf: [object({ kind: { const: "dot" } }), object({ kind: { const: "box" }, w: number, h: number })],
};
const tree = {
  $ref: "#/$defs/Tree",
  $defs: { Tree: object({ n: number, kids: { type: "array", items: { $ref: "#/$defs/Tree" } } }) },
};

test.each([
  [
    object({ ok: { type: "boolean" }, why: text }),
    { ok: "yes" },
    '$.ok: expected boolean, got string "yes"\n$.why: expected string, got nothing',
  ],
  [object({}), { "a b": 1 }, '$["a b"]: expected nothing here, got number 1'],
  [object({ constructor: text }), {}, "$.constructor: expected string, got nothing"],
  [{ enum: ["a", "b"] }, "c", '$: expected "a" or "b", got string "c"'],
  [{ type: "integer" }, 1.5, "$: expected integer, got number 1.5"],
  [{ ...number, minimum: 3 }, 2, "$: expected minimum 3, got number 2"],
  [{ ...text, format: "date" }, "2024-02-30", '$: expected format "date", got string "2024-02-30"'],
  [{ ...text, pattern: "^a" }, "b", '$: expected pattern "^a", got string "b"'],
  [{ ...text, maxLength: 1 }, "😀", ""],
  [pair, ["a"], "$: expected minItems 2, got array of 1"],
  [pair, ["a", "b", 1], '$[1]: expected number, got string "b"\n$[2]: expected nothing here, got number 1'],
  [shape, { kind: "box" }, "$.w: expected number, got nothing\n$.h: expected number, got nothing"],
  [{ anyOf: [text, { type: "null" }] }, 1, "$: expected string or null, got number 1"],
  [tree, { n: 1, kids: [{ n: null, kids: [] }] }, "$.kids[0].n: expected number, got null"],
  [{ type: "object", additionalProperties: number }, { a: [] }, "$.a: expected number, got array of 0"],
  [{}, [null], ""],
  [{ ...text, format: "colour" }, "red", ""],
])("violations %#", (schema, value, expected) => {
  expect(describeViolations(violationsOf(schema, value))).toBe(expected);
});

test("defaults are filled in, and a model's null for an optional member means none", () => {
  const schema = object(
    { a: { ...number, default: 7 }, b: text, c: { anyOf: [text, { type: "null" }] } },
    [],
  );
  expect(conform(schema, { b: null, c: null })).toEqual({ value: { a: 7, c: null }, violations: [] });
  expect(violationsOf(schema, { b: null })).toHaveLength(1);
});

test.each([
  [{ ...number, minimum: 3, description: "Score." }, { ...number, description: "Score. (minimum: 3)" }, true],
  [{ anyOf: [text, { type: "null" }] }, { ...text, description: "(may be null)" }, true],
  [{ type: ["string", "null"] }, { ...text, description: "(may be null)" }, true],
  [{ const: "a" }, { ...text, enum: ["a"] }, true],
  [{ enum: [1, 2] }, { ...number, description: "(one of: [1,2])" }, true],
  [{ type: "array" }, { type: "array", items: {} }, true],
  [pair, { type: "array", items: { anyOf: [text, number] }, description: "(minItems: 2)" }, false],
  [{ type: "object", additionalProperties: number }, { type: "object", properties: {} }, false],
])("provider form %#", (given, schema, faithful) => {
  expect(providerSchema(given)).toEqual({ schema, faithful });
});

test("references are inlined, and types that all refer to each other stay small", () => {
  const names = [..."ABCDEFGHIJKL"];
  const each = object(Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }])));
  const tangle = { $ref: "#/$defs/A", $defs: Object.fromEntries(names.map((name) => [name, each])) };
  for (const given of [tree, tangle]) {
    const { schema, faithful } = providerSchema(given);
    expect([schema.type, faithful, /\$ref|\$defs/.test(JSON.stringify(schema))]).toEqual([
      "object",
      false,
      false,
    ]);
    expect(JSON.stringify(schema).length).toBeLessThan(40_000);
  }
});

test("a deep value of a recursive union is not checked once for each way of reading it", () => {
  const next = { $ref: "#/$defs/Step" };
  const members = [
    ["a", "b"],
    ["c", "d"],
  ].map((tags) => object({ op: { enum: tags }, next }));
  const schema = { ...next, $defs: { Step: { anyOf: [...members, { type: "null" }] } } };
  const value = Array.from({ length: 60 }).reduce((inner) => ({ op: "d", next: inner }), null);
  expect(violationsOf(schema, value)).toEqual([]);
});

test("a deep value of a recursive union with no tag is checked in linear time", () => {
  const node = { $ref: "#/$defs/Node" };
  const member = (key) => ({
    type: "object",
    properties: { [key]: { type: "string" }, next: node },
    required: [key],
  });
  const schema = { ...node, $defs: { Node: { anyOf: [member("a"), member("b")] } } };
  const value = Array.from({ length: 60 }).reduce((next) => ({ b: "", next }), { b: "" });
  expect(conform(schema, value)).toEqual({ value, violations: [] });
});
