import fs from "node:fs";
import { format } from "prettier";
import { expect, test } from "vitest";
import { applyFill } from "../../extension/app/fill";
import { fillCopyOf, openingLineOf, prepareCopiedFill } from "../../extension/app/fillCopy";
import { hosted } from "./rig";

const SCRIPT = `const base=40, twice = (n:number) => 2*n
const total = await hole<number>('The total','Add two.')\r
log('it\\'s '+total)
return twice(total)`;

async function atTheHole() {
  const p = await hosted({});
  const running = p.startRun(SCRIPT);
  const hole = await running.event("hole-reached");
  const copy = await fillCopyOf(p.app, running.runId, hole);
  const withBody = (body) => {
    const lines = fs.readFileSync(copy, "utf8").split("\n");
    return lines.toSpliced(openingLineOf(lines.join("\n")) + 1, 1, body).join("\n");
  };
  return { p, running, hole, copy, withBody };
}

test("a copy is kept, may be formatted, and gives the run only its body", async () => {
  const { p, running, hole, copy, withBody } = await atTheHole();
  const formatted = await format(withBody("const two=2;return base+two"), { parser: "typescript" });
  fs.writeFileSync(copy, formatted);
  expect(fs.readFileSync(await fillCopyOf(p.app, running.runId, hole), "utf8")).toBe(formatted);
  const fill = await prepareCopiedFill(p.app, copy, formatted);
  expect(fill.body).toBe("const two = 2;\nreturn base + two;\n");
  expect(fill.script.source).toContain("const base=40, twice");
  await applyFill(p.app, fill);
  expect((await running.ended).settlement.value).toBe(84);
  expect(p.git("status", "--porcelain", ".zcode")).toBe("");
});

test("an edit outside the body is refused, and an error has the copy's own line", async () => {
  const { p, running, copy, withBody } = await atTheHole();
  const prepare = (text) => prepareCopiedFill(p.app, copy, text);
  await expect(prepare(withBody("return 1;").replace("40", "41"))).rejects.toThrow("Only the hole's body");
  await expect(prepare(withBody("return 1;").replace("▲", ""))).rejects.toThrow("between the lines");
  await expect(prepare(withBody(""))).rejects.toThrow("no statements");
  await expect(prepare(`\n\n${withBody("return bass;")}`)).rejects.toThrow(/fill-the-total\.dwf\.ts:6:8/);
  await running.kill("SIGINT");
});
