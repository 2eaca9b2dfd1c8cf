import { expect, test } from "vitest";
import { RESULT_BYTES, runPartText, runText } from "../../extension/app/tools/runText";
import { finish } from "../support/launch";
import { project } from "../support/project";

test("a large run fits one tool result, and its parts page without loss", async () => {
  const p = await project();
  const state = await finish(
    p.openRuns(),
    `for (let n = 0; n < 2000; n++) report({ n });
    await world.run("no-such-program-here").catch(() => {});
    return "汉字🙂".repeat(3000);`,
  );
  const text = runText(state);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(RESULT_BYTES);
  expect(text).toMatch(
    /## result, cut short[^]*## failures \(1\)\nno-such-program-here[^]*## reports \(2000\), cut short/,
  );
  const pages = [1, 2, 3, 4].map((page) => runPartText(state, "result", page).split("\n")[1]);
  expect(pages.join("")).toBe(state.value);
  expect(() => runPartText(state, "result", 5)).toThrow("is 4");
});
