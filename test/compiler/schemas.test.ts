import { format } from "@cfworker/json-schema";
import { expect, test } from "vitest";
import { conform } from "../../extension/base/validate";
import { FORMATS } from "../../language-server/compiler/schemas/docComment";
import { checkMarked } from "./marked";

const schemaOf = (type: string, declarations = "") =>
  checkMarked(`${declarations}\nawait agent().ask<${type}>("x");`).schemas["ask#1"];
const [string, number] = [{ type: "string" }, { type: "number" }];
const closed = (properties: object, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

test.each([
  ["string", undefined],
  ["unknown", {}],
  ["boolean", { type: "boolean" }],
  [`"only"`, { const: "only" }],
  [`"line" | 2 | "bar" | null`, { enum: ["line", 2, "bar", null] }],
  ["number | boolean | null", { anyOf: [number, { type: "boolean" }, { type: "null" }] }],
  ["string[]", { type: "array", items: string }],
  ["[string, number?]", { type: "array", prefixItems: [string, number], items: false, minItems: 1 }],
  ["readonly [string, ...number[]]", { type: "array", prefixItems: [string], items: number, minItems: 1 }],
  ["Record<string, number>", { type: "object", additionalProperties: number }],
  [`Record<"a" | "b", number>`, closed({ a: number, b: number })],
  [
    "{ a?: boolean; b: string } & { c: number }",
    closed({ a: { type: "boolean" }, b: string, c: number }, ["b", "c"]),
  ],
  [`{ list: { id: number }[] }["list"][number]`, closed({ id: number })],
  ["`v${number}`", { type: "string", pattern: "^v-?\\d+(\\.\\d+)?$" }],
  ["(string & { brand: 1 })[]", { type: "array", items: string }],
  [`{ k: "a" } | { k: "b" }`, { anyOf: [closed({ k: { const: "a" } }), closed({ k: { const: "b" } })] }],
])("%s", (type, schema) => expect(schemaOf(type)).toEqual(schema));

test("an enum keeps its written order, whatever came before", () => {
  const declarations = `const first = "low" as const; type Level = "high" | "low";`;
  expect(schemaOf("{ level?: Level }", declarations).properties).toEqual({
    level: { enum: ["high", "low"] },
  });
});

test("only a type that refers to itself goes into $defs", () => {
  const declarations = `interface Leaf { n: number } interface Tree { leaf: Leaf; kids: Tree[] }`;
  const tree = { $ref: "#/$defs/Tree" };
  expect(schemaOf("{ a: Tree; b: Tree }", declarations)).toEqual({
    ...closed({ a: tree, b: tree }),
    $defs: { Tree: closed({ leaf: closed({ n: number }), kids: { type: "array", items: tree } }) },
  });
  const json = schemaOf("Data", "type Data = number | Data[] | { [key: string]: Data };");
  expect([[[1, { a: [2] }]], [{ a: ["x"] }]].map((value) => conform(json, value).violations.length)).toEqual([
    0, 1,
  ]);
});

test("every JSDoc tag becomes a constraint", () => {
  const declarations = `interface All {
    /**
     * Mail it to @owner.
     * Second line.
     * @minLength 3
     * @maxLength 9 at most
     * @pattern ^\\S+@\\S+$
     * @format email
     * @see elsewhere
     */
    to: string;
    /** @minimum -1 @maximum 5 @exclusiveMinimum -2 @exclusiveMaximum 5.5 @default 2 */
    n: number; /** Not about list. */
    list: { /** Inline. @minItems 1 @maxItems 2 */ items: string[]; /** @default 7 */ text?: string };
  }`;
  expect(schemaOf("Partial<All>", declarations).properties).toEqual({
    to: {
      ...string,
      description: "Mail it to @owner.\nSecond line.",
      minLength: 3,
      maxLength: 9,
      pattern: "^\\S+@\\S+$",
      format: "email",
    },
    n: { ...number, minimum: -1, maximum: 5, exclusiveMinimum: -2, exclusiveMaximum: 5.5, default: 2 },
    list: closed(
      {
        items: { type: "array", items: string, description: "Inline.", minItems: 1, maxItems: 2 },
        text: { ...string, default: "7" },
      },
      ["items"],
    ),
  });
});

test("the validator enforces formats and patterns, and applies defaults", () => {
  const schema = schemaOf(
    `{ /** @format date */ on: string; /** @pattern ^a\\-b$ */ id: string; /** @default 3 */ n: number }`,
  );
  expect(conform(schema, { on: "2024-02-29", id: "a-b" })).toEqual({
    value: { on: "2024-02-29", id: "a-b", n: 3 },
    violations: [],
  });
  expect(conform(schema, { on: "2023-02-29", id: "ab" }).violations.map(({ path }) => path)).toEqual([
    "$.on",
    "$.id",
  ]);
  expect(FORMATS.toSorted()).toEqual(Object.keys(format).toSorted());
});

test.each(["@minimum low", "@maximum many", "@pattern (", "@format colour", "@default many"])(
  "%s is ignored, with a warning",
  (tag) => expect(schemaOf(`{ /** ${tag} */ «9109 n: number» }`)).toEqual(closed({ n: number })),
);

test("an ask with no type argument returns text, whatever TypeScript infers", () => {
  const { schemas } = checkMarked(
    `const n: number[] = await agent().«9111 ask»("x"); report(await agent().ask("y"));`,
  );
  expect(schemas).toEqual({});
});

test("a list of trees is an array, and only the tree is a definition", () => {
  const trees = { type: "array", items: { $ref: "#/$defs/Tree" } };
  expect(schemaOf("Tree[]", "interface Tree { children: Tree[] }")).toEqual({
    ...trees,
    $defs: { Tree: closed({ children: trees }) },
  });
});

test.each([
  ["Old. @deprecated use m", { description: "Old." }],
  ["@default 2 @unit ms", { default: 2 }],
  ["@default 0.5 if unsure", { default: 0.5 }],
])("/** %s */ is read without its other words", (comment, expected) => {
  expect(schemaOf(`{ /** ${comment} */ n: number }`).properties.n).toEqual({ ...number, ...expected });
});

test("a pattern may put a dash beside a class escape", () => {
  const schema = schemaOf(`{ /** @pattern ^[\\w-.]+@[.-\\w]+$ */ to: string }`);
  expect(["a-b.c@d-e.f", "a b@c"].map((to) => conform(schema, { to }).violations.length)).toEqual([0, 1]);
});

test("a hole has a schema if its type can be JSON", () => {
  const { schemas } = checkMarked(`await hole<string>("a"); await hole<Map<string, 1>>("b");`);
  expect(Object.values(schemas)).toEqual([string]);
});
