import { expect, test } from "vitest";

import { commandLine } from "../../extension/wording/words";

test("a command cannot reorder its own text", () => {
  expect(commandLine("rm", ["a\u202etxt.b", { text: "x\u2066", literal: false }])).toBe(
    String.raw`rm "a\u202etxt.b" ‹x\u2066›`,
  );
});
