import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { httpModels } from "../../extension/cli/httpModels";
import { openRuns } from "../../extension/runs/runs";
import { DIST, until } from "../support/project";
import { lineage } from "./lineage";

/** A command that counts its calls outside the workspace, then runs `code`. */
const command = (code = "", options = "{}") =>
  `await world.run("node", ["-e", "fs.appendFileSync('../calls', 'x'); ${code}"], ${options});`;
const build = command("fs.appendFileSync('out.log', 'built')");

test("the files that commands create void no command, along a chain too", async () => {
  const script = command() + build + build + command();
  const p = await lineage();
  const first = await p.run(script);
  await expect(p.amend(first.runId)).rejects.toThrow("script_unchanged");
  const second = await p.amend(first.runId, `${script} return 2;`);
  const third = await p.amend(second.runId, `${script} return 3;`);
  expect([third.value, p.read("../calls"), p.read("out.log")]).toEqual([3, "xxxx", "builtbuilt"]);
});

test("a command whose output is gone is not reused, and is again once it has been run again", async () => {
  const p = await lineage();
  const { runId } = await p.run(build);
  fs.rmSync(p.at("out.log"));
  expect(Object.values(await p.plan(runId))).toEqual(["its edit to out.log is no longer in place"]);
  const stopped = await p.amend(runId);
  expect(stopped.reason).toBe("command");
  const rerun = await p.amend(stopped.runId, undefined, { all: "run" });
  expect([(await p.amend(rerun.runId, `${build} return 1;`)).value, p.read("../calls")]).toEqual([1, "xx"]);
});

test("a change to an existing file while a command ran may be a person's, in place or undone", async () => {
  const script = `await agent("a").ask("<<read src/a.txt>>"); ${command("fs.writeFileSync('src/a.txt', 'new')")}`;
  const p = await lineage();
  const { runId } = await p.run(script);
  expect(Object.values(await p.plan(runId))).toEqual(["src/a.txt changed", "src/a.txt changed"]);
  p.write("src/a.txt", "bug in a");
  expect(Object.values(await p.plan(runId))).toEqual(["reuse", "its edits were undone"]);
});

test("a command is not repeated unasked because its options changed", async () => {
  const p = await lineage();
  const next = await p.amend((await p.run(command())).runId, command("", "{ timeoutMs: 90000 }"));
  expect([next.reason, p.read("../calls")]).toEqual(["command", "x"]);
});

test("of two equal commands, the one that waited is remembered when the other was kept", async () => {
  const script = `await Promise.all([1, 2].map(async () => { ${command()} }));`;
  const p = await lineage();
  const first = await p.run(script);
  p.write("src/a.txt", "edited");
  const each = { [`${first.runId}/${first.nodeIds[1]}`]: "keep" as const };
  const second = await p.amend(first.runId, undefined, { each });
  expect(second.reason).toBe("command");
  const third = await p.amend(second.runId, undefined, { all: "keep" });
  expect([third.status, p.read("../calls")]).toEqual(["completed", "xx"]);
});

test("after an answer that stops the run, a resume asks again", async () => {
  const p = await lineage();
  const first = await p.run(command());
  p.write("src/a.txt", "edited");
  const { runId } = await p.amend(first.runId);
  const runs = openRuns({
    workspace: p.root,
    home: p.home,
    distDir: DIST,
    models: httpModels(p.env),
    canPrompt: true,
  });
  onTestFinished(() => runs.close());
  const resumeWith = async (answer: string) => {
    const run = await runs.resume(runId);
    const { questionId } = await until(async () => (await runs.load(runId)).state.questions[0]);
    await runs.control(runId, { kind: "answer", questionId, answer });
    return (await run.settled).status;
  };
  expect([await resumeWith("not now"), await resumeWith("keep")]).toEqual(["stopped", "completed"]);
  expect(p.read("../calls")).toBe("x");
});
