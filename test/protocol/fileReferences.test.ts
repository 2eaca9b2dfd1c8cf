import { expect, test } from "vitest";
import { placeOf, splitReferences } from "../../extension/protocol/fileReferences";

test.each([
  ["See src/a.ts:12.", ["src/a.ts@12"]],
  ["(a.ts:3:7) and lib/b.test.mjs#L4-L9", ["a.ts@3", "lib/b.test.mjs@4"]],
  ["问题在src/工具/总结.ts:8这一行", ["src/工具/总结.ts@8"]],
  ["见 文档/总结.md:2", ["文档/总结.md@2"]],
  ["C:\\work\\a.ts:5", ["C:\\work\\a.ts@5"]],
  ["at 12:30, version 1.2:3, https://example.com:8080/a.ts:1", []],
])("references in %s", (text, expected) => {
  const parts = splitReferences(text);
  expect(parts.flatMap((part) => (typeof part === "string" ? [] : `${part.path}@${part.line}`))).toEqual(
    expected,
  );
  expect(parts.map((part) => (typeof part === "string" ? part : part.text)).join("")).toBe(text);
});

test.each([
  [
    { path: "my docs/总结.md", line: 4 },
    { path: "my docs/总结.md", line: 4 },
  ],
  [{ where: "src/a.ts:9" }, { path: "src/a.ts", line: 9 }],
  [
    { file: "Makefile", line: 2 },
    { path: "Makefile", line: 2 },
  ],
  [{ location: "Paris" }, undefined],
  [{ path: "https://example.com/a.ts", line: 1 }, undefined],
])("the place of %j", (item, expected) => {
  expect(placeOf(item)?.reference).toEqual(expected);
});
