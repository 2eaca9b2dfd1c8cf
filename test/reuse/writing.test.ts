import { describe, expect, test } from "vitest";
import { leftOverPaths } from "../../extension/protocol/state/runState";
import { lineage, sources, worker } from "./lineage";

describe("workflows that write", () => {
  const fixing = (ending = "") => `
    const changed = await git.changedFiles();
    const before = await agent("before").ask("<<grep bu[g]>>" + changed.filter((path) => path.startsWith("src")));
    await Promise.all(["a", "b"].map((name) => agent("fix " + name).ask("<<fix src/" + name + ".txt>>")));
    const tested = await agent("tester").ask("<<test>>");
    const after = await files.read("src/a.txt");
    return await agent("writer").ask("<<sum>>${ending}" + before + after + tested + (await git.diff(undefined, "src")));`;
  const allow = { allowedCommands: ["git"] };

  test("the predecessor's own edits void nothing, are not made twice, and can be undone from the successor", async () => {
    const p = await lineage();
    const first = await p.run(fixing(), allow);
    const second = await p.amend(first.runId, fixing("!"));
    const third = await p.amend(second.runId, fixing("?"));
    expect([second.asked, third.asked, p.read("src/a.txt")]).toEqual([["sum"], ["sum"], "fix in a"]);
    for (const { runId } of [first, second]) await p.runs.delete(runId);
    await p.runs.undo(third.runId);
    expect([p.read("src/a.txt"), p.read("src/b.txt")]).toEqual(["bug in a", "bug in b"]);
  });

  test("an ask whose edits were undone runs again", async () => {
    const p = await lineage();
    const { runId } = await p.run(fixing(), allow);
    await p.runs.undo(runId);
    expect((await p.amend(runId)).asked).toEqual(["fix src/a.txt", "fix src/b.txt", "test"]);
    expect(p.read("src/a.txt")).toBe("fix in a");
  });

  test("an ask that ran a command saw the whole workspace", async () => {
    const p = await lineage({ ...sources, "notes.md": "" }, worker);
    const { runId } = await p.run(`await agent("tester").ask("<<test>>");`, allow);
    p.write("notes.md", "edited");
    expect(await p.plan(runId)).toEqual({ tester: "notes.md changed" });
    expect((await p.amend(runId)).asked).toEqual(["test"]);
  });

  test("an ask whose command's output was removed runs again", async () => {
    const p = await lineage();
    const script = `await agent("maker").ask("<<make made.txt>>");`;
    const { runId } = await p.run(script, allow);
    p.git("clean", "--force", "--quiet");
    expect((await p.amend(runId, script + "\n")).asked).toEqual(["make made.txt"]);
    expect(p.exists("made.txt")).toBe(true);
  });

  test("a write that is never reached stays, is named, and can be undone alone", async () => {
    const fix = (name: string) => `await agent("${name}").ask("<<fix src/${name}.txt>>");`;
    const p = await lineage();
    const next = await p.amend((await p.run(fix("a") + fix("b"))).runId, fix("a"));
    expect((await p.dwf("show", next.runId)).stdout).toMatch(/Left over +src\/b\.txt/);
    await p.dwf("undo", next.runId, "--left-over", "--yes");
    expect([p.read("src/a.txt"), p.read("src/b.txt")]).toEqual(["fix in a", "bug in b"]);
  });

  test("undoing what is left over keeps the run's own edit to the same file, and can be taken back", async () => {
    const edit = (verb: string) => `await agent("${verb}").ask("<<${verb} src/a.txt>>");`;
    const p = await lineage();
    const next = await p.amend((await p.run(edit("fix") + edit("polish"))).runId, edit("fix"));
    expect(leftOverPaths(next)).toEqual(["src/a.txt"]);
    await p.runs.undo(next.runId, { leftOver: true });
    expect([p.read("src/a.txt"), (await p.runs.load(next.runId)).state.changes.length]).toEqual([
      "fix in a",
      1,
    ]);
    await p.runs.redo(next.runId);
    expect([p.read("src/a.txt"), leftOverPaths((await p.runs.load(next.runId)).state)]).toEqual([
      "fix! in a",
      ["src/a.txt"],
    ]);
  });

  test("an edit made on top of an older run's is reused in its turn", async () => {
    const script = (verb: string) => `await agent("dev").ask("<<${verb} src/a.txt>>");`;
    const p = await lineage();
    const second = await p.amend((await p.run(script("fix"))).runId, script("polish"));
    await expect(p.amend(second.runId)).rejects.toThrow("script_unchanged");
    const third = await p.amend(second.runId, script("polish") + "\n");
    expect([third.asked, leftOverPaths(third), p.read("src/a.txt")]).toEqual([[], [], "fix! in a"]);
  });

  test("searches see past the run's edits and new files, but not past a person's", async () => {
    const script = `
      const found = [await files.glob("src/*"), await files.grep("bug"), await files.grep("fix"), await files.grep("put")];
      for (const task of ["fix src/a.txt", "put src/new.txt"]) await agent(task).ask("<<" + task + ">>");
      return found.map((list) => list.length);`;
    const p = await lineage();
    const second = await p.amend((await p.run(script)).runId, script + "\n");
    expect([second.asked, second.value]).toEqual([[], [3, 3, 0, 0]]);
    p.write("src/c.txt", "put");
    expect(await p.plan(second.runId)).toMatchObject({
      "grep fix": "reuse",
      "grep put": expect.stringContaining("changed"),
    });
  });

  test("amending an amended run builds on its newest successor, past a deleted one too", async () => {
    const fix = (names: string) =>
      [...names].map((name) => `await agent("${name}").ask("<<fix src/${name}.txt>>");`).join("");
    const p = await lineage();
    const first = await p.run(fix("a"));
    const second = await p.amend(first.runId, fix("ab"));
    await expect(p.amend(first.runId, fix("ab"))).rejects.toThrow("script_unchanged");
    expect(await p.planOf(first.runId, fix("abc"))).toMatchObject({ buildsOn: second.runId });
    const third = await p.amend(first.runId, fix("abc"));
    expect([third.asked, third.origin!.resumedFrom]).toEqual([["fix src/c.txt"], second.runId]);
    await p.runs.delete(second.runId);
    const fourth = await p.amend(first.runId, fix("cba"));
    expect([fourth.asked, fourth.origin!.resumedFrom]).toEqual([[], third.runId]);
  });

  const read = `await files.read("src/a.txt")`;

  test("an ask that took over an older one's edit still stands for it an amend later", async () => {
    const dev = (verb: string) => `await agent("dev").ask("<<${verb} src/a.txt>>");`;
    const p = await lineage();
    const second = await p.amend((await p.run(`${read}; ${dev("fix")}`)).runId, `${read}; ${dev("read")}`);
    const third = await p.amend(second.runId, `${dev("read")} return ${read};`);
    expect([third.asked, third.value, leftOverPaths(third)]).toEqual([[], "fix in a", ["src/a.txt"]]);
  });

  test("a live write counts even if the disk already holds its text", async () => {
    const put = (name: string) => `await agent("${name}").ask("<<put src/a.txt>>");`;
    const p = await lineage();
    const { runId } = await p.run(`${read}; ${put("old")}`);
    expect((await p.amend(runId, `${put("new")} return ${read};`)).value).toBe("put");
  });
});
