import fc from "fast-check";
import { expect, test } from "vitest";
import { anchorAt, findAgain, lineAfter, workspacePath } from "../../extension/app/findings";

const FILE = ["if (a) {", "  one();", "}", "if (b) {", "  two();", "}"];
const edit = (from: [number, number], to: [number, number], text: string) => ({
  range: { start: { line: from[0], character: from[1] }, end: { line: to[0], character: to[1] } },
  text,
});

test.each([
  ["Enter at its start", edit([4, 0], [4, 0], "\n"), 5],
  ["Enter at its end", edit([4, 8], [4, 8], "\r\n"), 4],
  ["typing in it", edit([4, 0], [4, 5], "three"), 4],
  ["deleting the lines above", edit([0, 0], [3, 0], ""), 1],
  ["deleting it with its neighbours", edit([3, 0], [5, 1], ""), 3],
])("line 4 after %s", (_, made, line) => expect(lineAfter(4, [made])).toBe(line));

test("a line is found again after any lines are added around it", () => {
  const noise = fc.array(fc.constantFrom("", "}", "other();"), { maxLength: 8 });
  fc.assert(
    fc.property(noise, noise, fc.constantFrom(1, 2, 4), (above, below, line) => {
      expect(findAgain([...above, ...FILE, ...below], anchorAt(FILE, line))).toBe(line + above.length);
    }),
    { seed: 21 },
  );
});

test("a line that was changed is not taken for its twin", () => {
  expect(findAgain(FILE.with(2, "} else {}"), anchorAt(FILE, 2))).toBeUndefined();
});

test("a finding that quotes its line is placed by that, and one past the end on the last line", () => {
  expect([anchorAt(FILE, 1, "two();").line, anchorAt(FILE, 1, "E501").line, anchorAt(FILE, 99).line]).toEqual(
    [4, 1, 5],
  );
});

test("a path outside the workspace is none of its files", () => {
  const paths = ["a/../b.ts", "/w/..c.ts", "../w2/a.ts", "/etc/hosts", "."].map((given) =>
    workspacePath("/w", given),
  );
  expect(paths).toEqual(["b.ts", "..c.ts", undefined, undefined, undefined]);
});
