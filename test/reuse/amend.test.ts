import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { call, never, steps } from "../support/modelServer";
import { type Project, project, until } from "../support/project";
import { lineage, review, sources, worker } from "./lineage";
import { type Expected, STORED_RUNS, storedRunModel } from "../runtime/journal/storedRuns";

async function amend(p: Project, runId: string, script?: string, ...flags: string[]) {
  p.server.requests.length = 0;
  const file = script === undefined ? [] : [p.write("flow.dwf.ts", script)];
  const dwf = await p.dwf("amend", runId, ...file, "--yes", "--json", ...flags);
  return Object.assign(dwf, { asked: [...new Set(p.server.tags())].sort() });
}

describe("commands", () => {
  const publish = `
    const { stdout } = await world.run("node", ["-e", "fs.appendFileSync('../calls', 'x'); console.log(fs.readFileSync('../calls', 'utf8'))"]);
    return stdout.trim();`;

  test("one is reused while the workspace is the same, and otherwise waits for the user's decision", async () => {
    const p = await project(sources);
    const same = await amend(p, (await p.run(publish)).runId, "// note\n" + publish);
    expect(same.settlement).toMatchObject({ value: "x" });
    p.write("src/a.txt", "edited");
    const stopped = await amend(p, same.runId);
    expect([stopped.code, stopped.settlement]).toMatchObject([3, { reason: "command" }]);
    expect((await p.resume(stopped.runId)).settlement).toMatchObject({ reason: "command" });
    expect((await p.resume(stopped.runId, "--keep-commands")).settlement).toMatchObject({ value: "x" });
    expect((await amend(p, stopped.runId, undefined, "--rerun-commands")).settlement).toMatchObject({
      value: "xx",
    });
    expect(fs.readFileSync(p.at("../calls"), "utf8")).toBe("xx");
  });
});

describe("a live predecessor", () => {
  const script = `return await agent("a").ask("<<work>>");`;
  const write = call("write_file", { path: "out.txt", content: "once" });

  test("is superseded only by a script that compiles, and its interrupted ask continues", async () => {
    const p = await project({}, steps(write, never()));
    const first = p.startRun(script);
    await until(() => p.server.requests.length === 2);
    const { runId } = await first.event("run-started");
    expect((await amend(p, runId, "nonsense;")).code).toBe(1);
    expect((await p.show(runId)).status).toBe("running");
    p.server.model = steps(write);
    const next = await amend(p, runId, "// note\n" + script);
    expect([p.server.requests.length, next.settlement]).toMatchObject([1, { value: "done" }]);
    expect((await first.ended).settlement).toMatchObject({ reason: "superseded" });
    expect((await p.resume(runId)).code).toBe(2);
    expect((await amend(p, next.runId, "// other note\n" + script)).asked).toEqual([]);
  });

  test("is retuned in place when only its limits change", async () => {
    const p = await project({}, never);
    const first = p.startRun(
      `await Promise.all(["a", "b"].map((n) => agent(n).ask(n)));`,
      "--concurrency",
      "1",
    );
    const { runId } = await first.event("run-started");
    await until(() => p.server.requests.length === 1);
    expect((await p.dwf("amend", runId, "--concurrency", "2")).code).toBe(0);
    await until(() => p.server.requests.length === 2);
    expect((await p.dwf("runs", "--json")).json).toMatchObject([{ runId, status: "running" }]);
  });
});

test("the plan's JSON has each reason in words and as data, and an unchanged amend is refused", async () => {
  const p = await project(sources, worker);
  const { runId } = await p.run(review());
  expect(await p.dwf("amend", runId)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("script_unchanged"),
  });
  p.write("src/b.txt", "edited");
  expect((await p.dwf("amend", runId, "--plan", "--json", "--allow-command", "git")).json).toMatchObject({
    newPermissions: ["Subagents may run git"],
  });
  expect((await p.dwf("amend", runId, "--plan", "--json")).json.steps).toContainEqual(
    expect.objectContaining({
      reason: "src/b.txt changed",
      cause: { kind: "fileChanged", path: "src/b.txt" },
    }),
  );
});

test("a killed successor resumes, and still reuses what it had not reached", async () => {
  const script = (first: string) => `await agent("new").ask("<<${first}>>");\n` + review();
  const p = await project(sources, worker);
  const { runId } = await p.run(review());
  p.server.model = (seen) => (seen.tag === "first" ? never() : worker(seen));
  const killed = p.start("amend", runId, p.write("flow.dwf.ts", script("first")), "--yes", "--json");
  await until(() => p.server.tags().includes("first"));
  const started = await killed.event("run-started");
  await killed.kill();
  await p.dwf("delete", runId, "--yes");
  p.server.model = worker;
  p.server.requests.length = 0;
  expect((await p.resume(started.runId)).settlement).toMatchObject({ value: "did sum" });
  expect(p.server.tags()).toEqual(["first"]);
});

describe("a hole's fill carries over", () => {
  const script = (ending: string) => `const notes = await files.read("src/a.txt");
    const size = await hole<number>("size");
    return [size, "${ending}"];`;

  async function filled(file: string, text: string) {
    const p = await project(sources);
    const first = p.startRun(script("first"));
    await first.event("hole-reached");
    await p.dwf("fill", first.runId, "size", p.write(`../${file}`, text), "--yes");
    await first.ended;
    return { p, runId: first.runId };
  }

  test("as a value, until something before it changes", async () => {
    const { p, runId } = await filled("size.json", "7");
    const second = await amend(p, runId, script("second"));
    expect(second.settlement).toMatchObject({ value: [7, "second"] });
    p.write("src/a.txt", "edited");
    expect((await p.dwf("amend", second.runId, "--plan")).stdout).toContain(
      "size: something before it has changed",
    );
  });

  test("as a value that follows one filled with code", async () => {
    const both = (ending: string) =>
      `return [await hole<number>("a"), await hole<number>("b"), "${ending}"];`;
    const p = await project(sources);
    const first = p.startRun(both("first"));
    await first.event("hole-reached");
    await p.dwf("fill", first.runId, "a", p.write("../a.ts", "return 1;"), "--yes");
    await first.event("hole-reached", ({ name }) => name === "b");
    await p.dwf("fill", first.runId, "b", p.write("../b.json", "2"));
    await first.ended;
    expect((await amend(p, first.runId, both("second"))).settlement).toMatchObject({
      value: [1, 2, "second"],
    });
  });

  test("as code, into a file that still has the hole open, along a chain too", async () => {
    const { p, runId } = await filled("size.ts", "return notes.length;");
    const second = await amend(p, runId, script("second"));
    expect((await amend(p, second.runId, script("third"))).settlement).toMatchObject({ value: [8, "third"] });
  });
});

test.each([1, 2])(
  "a run in journal format %i amends without paying again, and so does its amended run",
  async (format) => {
    const set = path.join(STORED_RUNS, `format-${format}`);
    const { files, runs }: Expected = JSON.parse(fs.readFileSync(path.join(set, "expected.json"), "utf8"));
    for (const { name, runId } of runs) {
      const p = await lineage(files, storedRunModel());
      fs.cpSync(path.join(set, name), p.runs.folderOf(runId), { recursive: true });
      const { source } = (await p.runs.load(runId)).state.origin!.script;
      const next = await p.amend(runId, source.replace(/<<close.*?>>/, "<<reworded>>"));
      expect([next.status, next.asked]).toEqual([
        "completed",
        name === "killed-mid-ask" ? ["review", "reworded"] : ["reworded"],
      ]);
    }
  },
);
