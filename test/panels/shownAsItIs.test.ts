import { expect, test } from "vitest";
import { emptyRunState, type RunChange } from "../../extension/protocol/state/runState";
import { commandLine } from "../../extension/wording/words";
import { changedFiles } from "../../webview-ui/run/changedFiles";

test("a command cannot reorder its own text", () => {
  expect(commandLine("rm", ["a\u202etxt.b", { text: "x\u2066", literal: false }])).toBe(
    String.raw`rm "a\u202etxt.b" ‹x\u2066›`,
  );
});

test("the changed files are those that Undo all would restore", () => {
  const changes = [
    { path: "earlier", before: "a", after: "b", leftOver: true },
    { path: "scratch", before: null, after: "a" },
    { path: "scratch", before: "a", after: null },
    { path: "new", before: null, after: "a" },
    { path: "new", before: "a", after: "b" },
    { path: "gone", before: "a", after: null },
  ] as RunChange[];
  expect(changedFiles({ ...emptyRunState("run"), changes })).toEqual([
    { path: "new", change: "added" },
    { path: "gone", change: "removed" },
  ]);
});
