// Runs that earlier versions stored. Every later version must open and resume them.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { project } from "../../support/project";
import { type Expected, STORED_RUNS, storedRunModel } from "./storedRuns";

const cases = fs.readdirSync(STORED_RUNS).flatMap((set) => {
  const { files, runs }: Expected = JSON.parse(
    fs.readFileSync(path.join(STORED_RUNS, set, "expected.json"), "utf8"),
  );
  return runs.map((run) => ({ set, files, ...run }));
});

test.each(cases)("$set $name opens, and ends as it did then", async (stored) => {
  const { set, name, files, runId, status, reason, value, stillToAsk } = stored;
  const { openRuns, server } = await project(files, storedRunModel());
  const runs = openRuns();
  fs.cpSync(path.join(STORED_RUNS, set, name), runs.folderOf(runId), { recursive: true });
  expect(await runs.list()).toMatchObject([{ runId, name: "stored", status, reason }]);
  if (status === "stopped") await (await runs.resume(runId)).settled;

  const { state } = await runs.load(runId);
  expect(state).toMatchObject({ status: "completed", value, phases: ["Gather", "Review"] });
  expect([state.reports.length, state.logs.length, server.tags()]).toEqual([1, 1, stillToAsk]);
  const plan = state.artifacts.find(({ artifactId }) => artifactId === "plan")!;
  expect(fs.readFileSync(path.join(runs.folderOf(runId), plan.file!), "utf8")).toBe("did plan");
});
