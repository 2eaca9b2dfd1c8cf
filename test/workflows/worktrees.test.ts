import { expect, test } from "vitest";
import { call } from "../support/modelServer";
import { done, expertProject, graph, task } from "./team";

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
