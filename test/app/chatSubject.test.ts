import { expect, test } from "vitest";
import { latestRunOf, runsCalled } from "../../extension/app/chatSubject";

/** Takes them oldest first, a time unit apart, and lists them newest first. */
const listed = (...runs) =>
  runs.map((run, at) => ({ summary: { name: "", startedAt: at, ...run } })).toReversed();
const idOf = (run) => run?.summary.runId;

test("a chat follows its run through every amend, but no other script's", () => {
  const runs = listed(
    { runId: "a" },
    { runId: "b", resumedFrom: "a" },
    { runId: "c", resumedFrom: "b" },
    { runId: "other" },
  );
  expect(idOf(latestRunOf(runs, { runId: "a", since: 9 }))).toBe("c");
});

test("a later start of the same script is the chat's, and an earlier one or a rehearsal is not", () => {
  const scriptPath = "/work/a.dwf.ts";
  const runs = listed(
    { runId: "a", scriptPath },
    { runId: "b", scriptPath },
    { runId: "trial", scriptPath, rehearsal: true },
  );
  expect(idOf(latestRunOf(runs, { runId: "a", since: 1 }))).toBe("b");
  expect(idOf(latestRunOf(runs, { runId: "a", since: 2 }))).toBe("a");
  expect(latestRunOf(runs, { scriptPath, since: 2 })).toBeUndefined();
});

test("a whole name comes before a part of one, and an unknown name finds nothing", () => {
  const runs = listed({ runId: "dwfrun-abcd1", name: "Review" }, { runId: "dwfrun-2", name: "review tests" });
  const found = (words) => runsCalled(runs, words).map(idOf);
  expect(["review", '"Tests"', "abcd", "audit"].map(found)).toEqual([
    ["dwfrun-abcd1"],
    ["dwfrun-2"],
    ["dwfrun-abcd1"],
    [],
  ]);
});
