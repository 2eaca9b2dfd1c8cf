// DWF_PROPERTY_RUNS sets the number of random schemas.
import { format, Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampleOf } from "../../../extension/runtime/rehearsal/samples";

const numRuns = Number(process.env.DWF_PROPERTY_RUNS ?? 600);
const turns = (count) => Array.from({ length: count }, (_, index) => index + 1);
const object = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

function expectFit(schema, turn) {
  const value = sampleOf(schema, turn);
  const { errors } = new Validator(structuredClone(schema), "2020-12").validate(value);
  expect(errors, JSON.stringify({ schema, value })).toEqual([]);
  expect(JSON.parse(JSON.stringify(sampleOf(schema, turn)))).toEqual(value);
}

const some = (model) => fc.record(model, { requiredKeys: ["type"], noNullPrototype: true });
const numbers = fc
  .tuple(fc.constantFrom("number", "integer"), fc.integer({ min: -500, max: 500 }))
  .chain(([type, witness]) => {
    const value = type === "number" ? witness / 8 : witness;
    const bound = (sign, ...gaps) =>
      fc.constantFrom(...gaps, 0.01, 0.5, 1, 90).map((gap) => value + sign * gap);
    return some({
      type: fc.constant(type),
      minimum: bound(-1, 0),
      maximum: bound(1, 0),
      exclusiveMinimum: bound(-1),
      exclusiveMaximum: bound(1),
    });
  });
const sized = (type, min, max, rest = {}) =>
  fc.nat(type === "string" ? 30 : 3).chain((size) =>
    some({
      type: fc.constant(type),
      [min]: fc.integer({ min: 0, max: size }),
      [max]: fc.integer({ min: size, max: size + 4 }),
      ...rest,
    }),
  );
const reference = { $ref: "#/$defs/Node" };
const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      numbers,
      sized("string", "minLength", "maxLength"),
      fc.constantFrom(...Object.keys(format)).map((name) => ({ type: "string", format: name })),
      fc.constantFrom({ type: "boolean" }, { type: "null" }, {}, { const: null }, { enum: ["a", 2, false] }),
      fc.constant({ type: "array", items: reference }),
      fc.constant({ anyOf: [object({ next: reference }), { type: "null" }] }),
      fc.constant({ type: "object", properties: { next: reference }, additionalProperties: reference }),
    ),
    sized("array", "minItems", "maxItems", { items: tie("schema") }),
    fc.array(tie("schema"), { minLength: 1, maxLength: 3 }).map((anyOf) => ({ anyOf })),
    fc
      .tuple(fc.array(tie("schema"), { maxLength: 3 }), fc.nat(3), fc.option(tie("schema"), { nil: false }))
      .map(([prefixItems, min, items]) => ({
        type: "array",
        prefixItems,
        items,
        minItems: Math.min(min, prefixItems.length),
      })),
    fc
      .tuple(
        fc.dictionary(fc.constantFrom("a", "名", "key-1", "b c"), tie("schema"), { noNullPrototype: true }),
        fc.nat(4),
        fc.option(tie("schema"), { nil: false }),
      )
      .map(([properties, count, additionalProperties]) => ({
        ...object(properties),
        required: Object.keys(properties).slice(0, count),
        additionalProperties,
      })),
  ),
}));

test("a sample fits any schema, on any turn, and is the same each time", () => {
  fc.assert(
    fc.property(schema, schema, fc.integer({ min: 1, max: 5000 }), (root, Node, turn) => {
      for (const each of [1, 2, turn])
        expectFit(JSON.parse(JSON.stringify({ ...root, $defs: { Node } })), each);
    }),
    { seed: 7, numRuns },
  );
});

test.each([
  { pattern: "^[A-Z]{2,5}-\\d+$" },
  { pattern: "^[0-9a-f]{40}$" },
  { pattern: "^v?\\d+\\.\\d+\\.\\d+(-(alpha|beta)\\.\\d+)?$" },
  { pattern: "^(feat|fix|docs)(\\([a-z]+\\))?: .+" },
  { pattern: "^src/.*\\.tsx?$", maxLength: 8 },
  { pattern: "^[a-z]+(?:-[a-z]+)*$", minLength: 25, maxLength: 25 },
  { pattern: "\\.md$", minLength: 30 },
  { pattern: "^[\\u4e00-\\u4e05]{2}[^\\w\\s]\\p{Lu}$" },
  { pattern: "^(['\"])\\w+\\1$" },
  { pattern: "^(?=.*\\d)(?!a)[a-z0-9]{8,}$" },
  { pattern: "^https://", format: "uri", minLength: 60 },
])("a string fits %j", (keywords) => {
  for (const turn of turns(40)) expectFit({ type: "string", ...keywords }, turn);
});

test("names and ids differ between items and between turns", () => {
  const item = object({
    name: { type: "string" },
    id: { type: "integer" },
    ticket: { type: "string", pattern: "^[A-Z]+-\\d+$" },
  });
  expect(sampleOf({ type: "array", items: item }, 1)).toHaveLength(3);
  const items = turns(30).flatMap((turn) => sampleOf({ type: "array", items: item }, turn));
  for (const key of ["name", "id", "ticket"]) {
    expect(new Set(items.map((each) => each[key])).size).toBe(items.length);
  }
  expect(sampleOf(undefined, 1)).not.toBe(sampleOf(undefined, 2));
});

test("retry loops end, even those that see only every other turn", () => {
  const review = object({
    approved: { type: "boolean" },
    blocked: { type: "boolean" },
    verdict: { enum: ["fail", "unsure", "pass"] },
    issues: { type: "array", items: { type: "string" } },
    score: { type: "number" },
    confidence: { type: "number", minimum: 0, maximum: 1 },
  });
  const answers = turns(40).map((turn) => sampleOf(review, turn));
  expect(answers[0].approved).toBe(false);
  expect(answers[1]).toMatchObject({ approved: true, issues: [] });
  for (const done of [
    (answer) => answer.approved && !answer.blocked,
    (answer) => answer.verdict === "pass",
    (answer) => answer.issues.length === 0,
    (answer) => answer.score >= 90,
    (answer) => answer.score === 0,
    (answer) => answer.confidence > 0.9,
  ]) {
    for (const parity of [0, 1]) {
      expect(answers.filter((_, index) => index % 2 === parity).some(done), `${done}`).toBe(true);
    }
  }
});

test("a type with no finite value still gets an answer", () => {
  expect(sampleOf({ ...reference, $defs: { Node: object({ next: reference }) } }, 1)).toBeNull();
});
