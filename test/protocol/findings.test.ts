import { expect, test } from "vitest";
import { findingItems, findingsOf, isAtLeast } from "../../extension/protocol/findings";

const only = (item) => findingsOf({ findings: [item] })[0];

test("a finding is sorted into its parts, and no field is dropped", () => {
  const item = { file: "a.ts", line: 2, issue: "Off by one", severity: "High", status: "verified", fix: "<" };
  expect(only(item)).toEqual({
    index: 0,
    headline: "Off by one",
    severity: "high",
    tags: ["High", "verified"],
    place: { path: "a.ts", line: 2 },
    details: { fix: "<" },
  });
});

test.each([
  [{ where: "src/订单 表.ts:12" }, { path: "src/订单 表.ts", line: 12 }],
  [
    { path: ".\\src\\a.ts", startLine: 3 },
    { path: "src/a.ts", line: 3 },
  ],
  [{ path: "Makefile", line: 0 }, { path: "Makefile" }],
  [{ location: "a.ts" }, { path: "a.ts" }],
  [{ where: "deploy/Dockerfile:12" }, { path: "deploy/Dockerfile", line: 12 }],
  [{ file: "Dockerfile" }, { path: "Dockerfile" }],
  [
    { path: "bin/deploy", line: "12-15" },
    { path: "bin/deploy", line: 12 },
  ],
  [
    { path: "a.ts:3:9", line: "many" },
    { path: "a.ts", line: 3 },
  ],
  [{ path: "/api/users" }, undefined],
  [{ location: "https://example.com:8080" }, undefined],
  [{ location: "everywhere" }, undefined],
])("%j is at %j", (item, place) => expect(only(item)?.place).toEqual(place));

test.each([
  ["critical", "high"],
  ["严重", "high"],
  ["nit", "low"],
  ["odd", "medium"],
  [undefined, "medium"],
])("the severity %s counts as %s", (severity, counted) =>
  expect(only({ path: "a.ts", severity }).severity).toBe(counted),
);

test("an item with no location is listed, but is no finding", () => {
  const value = { findings: ["Slow", { path: "a.ts" }] };
  expect(findingItems(value).map(({ headline }) => headline)).toEqual(["Slow", ""]);
  expect(findingsOf(value).map(({ index }) => index)).toEqual([1]);
});

test.each([undefined, null, "text", [{ path: "a.ts" }], { findings: null }])("%j has none", (value) =>
  expect(findingItems(value)).toEqual([]),
);

test("severities are ordered", () => {
  expect(["low", "medium", "high"].map((each) => isAtLeast(each, "medium"))).toEqual([false, true, true]);
});
