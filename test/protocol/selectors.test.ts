import { expect, test } from "vitest";
import { emptyRunState } from "../../extension/protocol/state/runState";
import { canResume, needsBudget, netChanges, pathsToUndo } from "../../extension/protocol/state/selectors";

test.each([
  [{ status: "stopped", reason: "user" }, true, false],
  [{ status: "stopped", reason: "budget" }, true, true],
  [{ status: "stopped", reason: "budget", rehearsal: true }, false, false],
  [{ status: "stopped", reason: "superseded" }, true, false],
  [{ status: "stopped", reason: "superseded", successor: "dwfrun-b" }, false, false],
  [{ status: "stopped", reason: "interrupted", damage: "torn" }, false, false],
  [{ status: "errored" }, false, false],
  [{ status: "running" }, false, false],
])("%j: can resume %s, needs budget %s", (run, resumes, overBudget) => {
  expect([canResume(run), needsBudget(run)]).toEqual([resumes, overBudget]);
});

test("undo covers inherited edits, and the list of changes shows only the run's own", () => {
  const changes = [
    { path: "left", before: "a", after: "b", leftOver: true },
    { path: "new", before: null, after: "a" },
    { path: "new", before: "a", after: "b" },
    { path: "back", before: "a", after: "b" },
    { path: "back", before: "b", after: "a" },
    { path: "gone", before: "a", after: null },
  ];
  const state = { ...emptyRunState("run"), changes };
  expect(netChanges(state)).toMatchObject([
    { path: "gone", how: "removed" },
    { path: "new", how: "added", before: null, after: "b" },
  ]);
  expect(pathsToUndo(state)).toEqual(["left", "new", "back", "gone"]);
  expect(pathsToUndo(state, { leftOver: true })).toEqual(["left"]);
  expect(pathsToUndo(state, { paths: ["new", "other"] })).toEqual(["new"]);
});
