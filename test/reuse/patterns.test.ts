import fc from "fast-check";
import { expect, test } from "vitest";
import { requiredTexts } from "../../extension/reuse/patterns";

test.each([
  ["item 7\\b", ["item 7"]],
  ["TODO|FIXME", ["TODO", "FIXME"]],
  ["colou?r", ["colo"]],
  ["function\\s+parse\\(", ["function"]],
  ["(?i)todo", [""]],
  ["\\x41b", [""]],
])("%s needs one of %j", (pattern, texts) => {
  expect(requiredTexts(pattern)).toEqual(texts);
});

test("no line matches without one of the texts", () => {
  const atom = fc.constantFrom("a", "b", "c", "名", ".", "\\.", "\\|", "\\w", "[ab]", "(a|b)");
  const piece = fc.tuple(atom, fc.constantFrom("", "", "", "?", "*", "+", "{0,2}", "+?", "|"));
  const line = fc.string({ unit: fc.constantFrom("a", "b", "c", "名", ".", "|"), maxLength: 5 });
  const property = fc.property(fc.array(piece, { maxLength: 4 }), line, (pieces, text) => {
    const pattern = pieces.flat().join("");
    const holdsOne = requiredTexts(pattern).some((required) => text.includes(required));
    expect(holdsOne || !new RegExp(pattern, "u").test(text)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
