import { spawnSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { call, type ScriptedModel, steps } from "../support/modelServer";
import { DIST, project, until } from "../support/project";

const CTRL_C = "\x03";
const hasScript = process.platform === "linux" && !spawnSync("script", ["--version"]).error;

/** `dwf run` on a real terminal, which util-linux's `script` provides. */
async function onTerminal(source: string, model?: ScriptedModel) {
  const workspace = await project({ "flow.dwf.ts": source }, model);
  Object.assign(workspace.env, { NODE: process.execPath, CLI: path.join(DIST, "cli.js"), SHELL: "/bin/sh" });
  const dwf = workspace.startProgram("script", ["-qec", 'exec "$NODE" "$CLI" run flow.dwf.ts', "/dev/null"]);
  async function type(afterPrompt: string, keys: string) {
    await until(() => dwf.stdout.includes(afterPrompt));
    dwf.child.stdin!.write(keys);
  }
  return { ...workspace, dwf, type };
}

describe.skipIf(!hasScript)("on a terminal", () => {
  test("the plan is shown, and Enter alone starts nothing", async () => {
    const { dwf, type, exists, openRuns } = await onTerminal(
      `phase("Set up"); await world.run("git", ["init", "made"]);`,
    );
    await type("Run it?", "\r");
    expect(await dwf.ended).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/Set up[^]*git init made/),
    });
    expect([exists("made"), await openRuns().list()]).toEqual([false, []]);
  });

  test("a permission and a question are answered at the keyboard", async () => {
    const script = `await agent("a").ask("<<go>>"); return await askUser("Which?", { suggestions: ["red", "blue"] });`;
    const { dwf, type, exists, openRuns } = await onTerminal(
      script,
      steps(call("run_command", { command: "git init made" })),
    );
    await type("Run it?", "y\r");
    await type("[y] once", "y\r");
    await type("Your answer:", "2\r");
    expect((await dwf.ended).code).toBe(0);
    const runs = openRuns();
    expect([exists("made"), (await runs.load((await runs.list())[0].runId)).state.value]).toEqual([
      true,
      "blue",
    ]);
  });

  test.each([
    ["at a question", `await askUser("Which?");`, "Your answer:"],
    ["during a command", `log("be" + "gun"); await world.run("sleep", ["50"]);`, "begun"],
  ])("Ctrl-C %s stops the run, and says how to resume", async (_when, script, shown) => {
    const { dwf, type, openRuns } = await onTerminal(script);
    await type("Run it?", "y\r");
    await type(shown, CTRL_C);
    expect(await dwf.ended).toMatchObject({ code: 3, stdout: expect.stringContaining("dwf resume") });
    expect(await openRuns().list()).toMatchObject([{ status: "stopped", reason: "user" }]);
  });
});
