// Worktrees through the command line: whole runs, kills, amends and the examples.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { call, say, steps, submit } from "../support/modelServer";
import { project } from "../support/project";

const example = (name) =>
  fs.readFileSync(path.resolve(import.meta.dirname, `../../examples/${name}.dwf.ts`), "utf8");
const edit = (path, oldText, newText) => call("edit_file", { path, oldText, newText });
const amend = (p, runId, ...flags) =>
  p.start("amend", runId, "flow.dwf.ts", "--yes", "--json", ...flags).ended;

const EDITORS = `return await Promise.all(["a", "b"].map(async (name) => {
  const tree = worktree(name);
  await agent(name, { worktree: tree }).ask("<<" + name + ">>", { files: [] });
  const { stdout } = await tree.run("cat", [name, "shared"], { repeatable: true });
  return [stdout, await tree.changedFiles(), (await tree.merge()).merged];
}));`;
const appender = ({ tag, results }) => (results.length > 0 ? say("done") : edit(tag[0], "end", `${tag} end`));

test("a left worktree is shown, merged by the user, and undone", async () => {
  const p = await project({ f: "old\n" }, steps(edit("f", "old", "new")));
  const { runId } = await p.run(`await agent("a", { worktree: worktree("my try") }).ask("go");`);
  expect((await p.show(runId)).worktrees).toEqual([
    { name: "my try", status: "changed", files: ["f"], conflicts: [] },
  ]);
  expect((await p.dwf("show", runId, "--worktree", "my try")).stdout).toContain("-old\n+new\n");
  p.write("f", "mine\n");
  expect(await p.dwf("merge", runId, "my try")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("conflicts in: f"),
  });
  p.write("f", "old\n");
  expect([(await p.dwf("merge", runId, "my try")).code, p.read("f")]).toEqual([0, "new\n"]);
  expect((await p.dwf("merge", runId, "my try")).stderr).toContain("it is merged");
  await p.dwf("undo", runId, "--yes");
  expect(p.read("f")).toBe("old\n");
});

test("an amend carries merged worktrees over, and asks before a new merge lands on an old one", async () => {
  const p = await project({ a: "end\n", b: "end\n", shared: "1" }, appender);
  const first = await p.run(EDITORS);
  const paid = p.server.requests.length;
  p.write("flow.dwf.ts", `log("again");\n${EDITORS}`);
  const second = await amend(p, first.runId);
  expect([second.settlement.value, p.server.requests.length]).toEqual([first.settlement.value, paid]);
  expect(second.all("node-dispatched")).toEqual([]);

  p.write("flow.dwf.ts", EDITORS.replace('">>"', '(name === "b" ? "2>>" : ">>")'));
  const third = await amend(p, second.runId);
  expect([third.settlement.error?.code, p.read("b")]).toEqual(["LeftOverUndecided", "b end\n"]);
  expect((await p.resume(third.runId, "--left-over", "undo")).settlement.status).toBe("completed");
  expect([p.read("a"), p.read("b"), p.server.tags().slice(paid)]).toEqual([
    "a end\n",
    "b2 end\n",
    ["b2", "b2"],
  ]);
});

test("after an amend, a command runs on the carried edits and today's workspace", async () => {
  const p = await project({ a: "end\n", b: "end\n", shared: "1" }, appender);
  const first = await p.run(EDITORS.replace("(await tree.merge()).merged", "false"));
  const paid = p.server.requests.length;
  p.write("shared", "2");
  p.write("flow.dwf.ts", EDITORS);
  const second = await amend(p, first.runId);
  expect(second.settlement.value).toEqual([
    ["a end\n2", ["a"], true],
    ["b end\n2", ["b"], true],
  ]);
  expect([p.server.requests.length, p.read("a")]).toEqual([paid, "a end\n"]);
});

test("after an amend, what a worktree had built is built again for a new command", async () => {
  const p = await project({ ".gitignore": "out\n" });
  const builds = `const tree = worktree("w");
    await tree.run("sh", ["-c", "printf built > out"], { repeatable: true });`;
  const first = await p.run(builds);
  p.write("flow.dwf.ts", `${builds} return (await tree.run("cat", ["out"])).stdout;`);
  expect((await amend(p, first.runId)).settlement.value).toBe("built");
});

test("neither the cache nor an amend gives a worktree's answer for another state", async () => {
  const p = await project({ f: "old" }, ({ results }) =>
    results[0] ? say(results[0]) : call("read_file", { path: "f" }),
  );
  const script = (text) => `const tree = worktree("w");
    await tree.run("sh", ["-c", "${text}"], { repeatable: true });
    return await agent("r", { worktree: tree, readOnly: true }).ask("Look");`;
  const first = await p.run(script("true"));
  expect((await p.run(script("printf one > f"))).settlement.value).toContain("one");
  p.write("flow.dwf.ts", script("printf two > f"));
  expect((await amend(p, first.runId)).settlement.value).toContain("two");
});

test("a worktree that TypeScript takes for the workspace runs nothing there", async () => {
  const p = await project();
  const { settlement } = await p.run(`await (args.shared ? world : worktree("w")).run("touch", ["f"]);`);
  expect([settlement.error.message, p.exists("f")]).toEqual([
    expect.stringContaining("in place of world"),
    false,
  ]);
});

test("with no git, a worktree says what is missing", async () => {
  const p = await project();
  p.env.PATH = p.at("nowhere");
  const { settlement } = await p.run(`await worktree("w").run("x");`);
  expect(settlement.error.message).toContain("needs git");
});

const TESTED = { "package.json": JSON.stringify({ scripts: { test: "! grep -r broken src" } }) };

test("migrate merges what passed, resolves a conflict, survives a failed ask and leaves the rest", async () => {
  const sources = { "src/a": "old\n", "src/b": "old\n", "src/bad": "old\n", "src/fails": "old\n" };
  let [arrived, release] = [0, undefined];
  const bothStarted = new Promise((resolve) => (release = resolve));
  const p = await project({ ...TESTED, ...sources, list: "none\n" }, async ({ text, body }) => {
    const [name, last] = [/In src\/(\w+)/.exec(text)?.[1], body.messages.at(-1)];
    if (text.includes("Is this a correct")) return submit({ correct: true });
    if (name === "fails")
      return { status: 400, code: "invalid_request_error", message: "Blocked by the content filter." };
    const asked = JSON.stringify(last.content);
    if (asked.includes("Resolve the conflicts")) return call("read_file", { path: "list" });
    if (asked.includes("<<<<<<<")) return call("write_file", { path: "list", content: "a b\n" });
    if (last.role === "tool" || asked.includes("The tests fail")) return say("done");
    if (name === "bad") return edit("src/bad", "old", "broken");
    if (++arrived === 2) release();
    await bothStarted;
    return { calls: [...edit(`src/${name}`, "old", "new").calls, ...edit("list", "none", name).calls] };
  });
  const { settlement } = await p.run(example("migrate"), "--arg", "glob=src/*", "--arg", "change=Renew");
  expect(settlement.value).toMatchObject({
    done: 2,
    testsPass: true,
    unresolved: [{ path: "src/bad" }, { path: "src/fails" }],
  });
  expect([...Object.keys(sources), "list"].map(p.read)).toEqual([
    "new\n",
    "new\n",
    "old\n",
    "old\n",
    "a b\n",
  ]);
});

test("fix-tests merges only a fix that passes, and best-of the judge's choice among those that pass", async () => {
  const p = await project({ ...TESTED, "src/a": "broken\n" }, ({ results }) =>
    results.length > 0 ? submit({ change: "Mended" }) : edit("src/a", "broken", "sound"),
  );
  expect([(await p.run(example("fix-tests"))).settlement.value, p.read("src/a")]).toEqual([
    { passed: true, fixes: 1, notCovered: [] },
    "sound\n",
  ]);
  p.server.model = ({ text, results }) => {
    if (text.includes("Which attempt")) return submit({ attempt: 3, reason: "It is robust." });
    return results.length > 0
      ? say("done")
      : edit("src/a", "sound", /smallest|easiest|unusual/.exec(text)[0].replace("smallest", "broken"));
  };
  const { settlement } = await p.run(example("best-of"), "--arg", "task=Improve it");
  expect([settlement.value, p.read("src/a")]).toEqual([
    { merged: true, best: 3, testsPass: true, notCovered: ["Attempt 1 failed the tests."] },
    "unusual\n",
  ]);
});
