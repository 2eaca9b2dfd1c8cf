import fs from "node:fs";
import { expect, test } from "vitest";
import { submit } from "../support/modelServer";
import { project } from "../support/project";

const STARTER = fs.readFileSync("media/starter.dwf.ts", "utf8");

async function firstRun(files, paths) {
  const p = await project(files, ({ text }) =>
    text.includes("Take a quick look")
      ? submit({ summary: "A solver.", overview: "All is in src.", paths })
      : submit({ purpose: "It solves.", advice: "Mind the rounding." }),
  );
  const run = await p.startRun(STARTER).ended;
  const [guide] = (await p.show(run.runId)).artifacts;
  return { value: run.settlement.value, guide: fs.readFileSync(guide.path, "utf8") };
}

test("the starter ends on a verdict and a guide, whatever the project is written in", async () => {
  const { value, guide } = await firstRun({ "src/my solver.f90": "end" }, Array(2).fill("src/my solver.f90"));
  expect(value).toEqual({ conclusion: "A solver." });
  expect(guide).toBe(
    "All is in src.\n\n## [src/my solver.f90](<src/my solver.f90>)\n\nIt solves. Mind the rounding.",
  );
});

test("with no file to explain, it still has the scout's account", async () => {
  expect((await firstRun({}, [])).guide).toBe("All is in src.");
});
