import { expect, test } from "vitest";
import { suggestionRows, wrapped } from "../../extension/editor/needsYou/questionRows";

test("a text is wrapped at its words, and a wide script takes twice the room", () => {
  const text = "The column is read by three services. ".repeat(5).trim();
  expect(wrapped(text, 6).join(" ")).toBe(text);
  expect(wrapped(text, 2)).toEqual([expect.stringMatching(/^.{54,62}$/), expect.stringMatching(/…$/)]);
  expect(wrapped("列".repeat(50), 6).map(({ length }) => length)).toEqual([31, 19]);
  expect(wrapped("x".repeat(100), 6).join("")).toBe("x".repeat(100));
  expect(wrapped(" \n", 6)).toEqual([]);
});

test("suggestions that start alike show where they differ", () => {
  const start = "Migrate the table in one transaction during the night, ".repeat(4);
  const rows = suggestionRows([`${start}and keep the old column`, `${start}and drop the old column`, "Wait"]);
  expect(rows.map(({ detail }) => detail)).toEqual([
    "…keep the old column",
    "…drop the old column",
    undefined,
  ]);
});
