import { expect, test } from "vitest";
import { call, submit } from "../support/modelServer";
import { done, expertProject, graph, reading, task } from "./team";

test("a task is merged only once the project's tests pass in its worktree", async () => {
  const write = (path, content) => call("write_file", { path, content });
  const p = await expertProject(
    {
      architect: () => graph([task("a"), task("b")]),
      worker({ id, nth }) {
        if (nth % 2 === 0) return done();
        return write(`src/${id}`, id === "b" && nth === 1 ? "broken" : "sound");
      },
    },
    { "package.json": JSON.stringify({ scripts: { test: "! grep -r broken src" } }), "src/keep": "" },
  );
  const run = await p.finish();
  expect([run.settlement.status, p.read("src/a"), p.read("src/b")]).toEqual(["completed", "sound", "sound"]);
  expect(p.of("worker").findLast(({ id }) => id === "b").prompt).toMatch(/tests fail[^]*src\/b:broken/);
  expect(run.all("file-changed").filter(({ worktree }) => !worktree)).toHaveLength(2);
});

test("a change that is one task stays out of the workspace until its tests pass", async () => {
  const understood = JSON.parse(reading(0.9).calls![0].json).result;
  const seen = [];
  const p = await expertProject(
    {
      clarifier: () => submit({ ...understood, size: "one task" }),
      worker({ nth }) {
        seen.push(p.exists("src/a"));
        return nth % 2 === 0
          ? done()
          : call("write_file", { path: "src/a", content: nth === 1 ? "broken" : "sound" });
      },
    },
    { "package.json": JSON.stringify({ scripts: { test: "! grep -r broken src" } }), "src/keep": "" },
  );
  expect([(await p.finish()).settlement.status, p.read("src/a")]).toEqual(["completed", "sound"]);
  expect(seen).toEqual([false, false, false, false]);
});
