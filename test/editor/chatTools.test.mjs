import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { GREET, HOLES, openChatEditor } from "./chatKit.mjs";
import { call, gate, until } from "./rig.mjs";
import { ROOT } from "./workspace.mjs";

const declared = JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8")).contributes
  .languageModelTools;

test("the agent-mode tools", async (t) => {
  const { editor, userHome, approve, invoke, execute } = await openChatEditor(t, {
    "notes.md": "",
    ".env": "KEY=1",
    ".zcode/workflows/greet.dwf.ts": GREET,
    ".zcode/workflows/broken.dwf.ts": "/* zcode-workflow\ndescription: a: b\n*/",
  });
  const scenario = (name, body) => t.test(name, (t) => editor.scenario(t, body));
  const succeeded = new Set();
  async function tool(name, input) {
    const { text, error } = await invoke(name, input);
    assert.equal(error, undefined);
    assert.ok(Buffer.byteLength(text) < 8192);
    succeeded.add(`dwf_${name}`);
    return text;
  }
  const refuses = async (name, input, cause) =>
    assert.match((await invoke(name, input)).error ?? "no error", cause);
  async function start(input) {
    const [text] = await Promise.all([tool("createWorkflow", input), approve()]);
    return { run_id: /dwfrun-[\w-]+/.exec(text)[0] };
  }
  /** Makes a call while the user responds to it. */
  const asked = async (name, input, respond) => (await Promise.all([tool(name, input), respond()]))[0];

  await scenario("each checks its input, and those that only read answer at once", async () => {
    for (const { name } of declared) await refuses(name.slice(4), { bogus: 1 }, /Bad input[^]*\$\.bogus/);
    await refuses("listWorkflowRuns", { limit: 51, statuses: ["done"] }, /\$\.limit[^]*\$\.statuses\[0\]/);
    await refuses("createWorkflow", { script: "1", path: "a" }, /exactly one/);
    await refuses("createWorkflow", { path: "../driver-port" }, /outside the workspace/);
    await refuses("createWorkflow", { path: ".env" }, /secrets/);
    await refuses("createWorkflow", { script: "1", subagent_model: "x" }, /no model x[^]*scripted\/large/);
    await refuses("getWorkflowRun", { run_id: "../x" }, /no run/);
    assert.match(await tool("rehearseWorkflow", { script: `return await agent().ask("Hi");` }), /1 ask/);
    assert.match(await tool("listModels"), /scripted\/small/);
    assert.match(await tool("readAuthoringGuide"), /WorkflowReport[^]*- workspace:/);
    assert.match(await tool("readAuthoringGuide", { page: "workspace" }), /declare const git/);
    assert.match(
      await tool("listSavedWorkflows"),
      /broken \(project\) is broken.*YAML[^]*greet.*who: string/,
    );
  });

  await scenario("a snippet runs a command only on a yes, and leaves no run", async () => {
    assert.equal(
      await tool("evalWorkflowSnippet", { code: `return files.glob("*.md");` }),
      `Returned: ["notes.md"]`,
    );
    assert.match(await tool("evalWorkflowSnippet", { code: "for (;;);", timeoutMs: 1000 }), /time limit/);
    const code = `return (await world.run("git", ["tag", "once"])).exitCode;`;
    assert.match(
      await asked("evalWorkflowSnippet", { code }, async () => {
        await editor.notification("A snippet to try").waitFor();
        const toast = await editor.notification("A snippet to try").elementHandle();
        await execute("notification.acceptPrimaryAction");
        await toast.waitForElementState("hidden");
        await editor.notificationAction("A snippet to try", "Decline");
      }),
      /declined/,
    );
    // Git would refuse the tag if the declined call had made it.
    assert.equal(
      await asked("evalWorkflowSnippet", { code }, () =>
        editor.notificationAction("It runs: git tag once", "Approve and Run"),
      ),
      "Returned: 0",
    );
    assert.equal(await tool("listWorkflowRuns"), "There are no such runs.");
  });

  await scenario("a draft is mended by path, and starts only when approved", async () => {
    const draft = ".zcode/workflow-drafts/count.dwf.ts";
    assert.match(
      await tool("createWorkflow", { script: "return x;", name: "Count" }),
      /count\.dwf\.ts:1:8 error 2304/,
    );
    editor.write({ [draft]: "return 1;" });
    const close = () => editor.tab("Approve: count").getByRole("button", { name: /Close/ }).click();
    assert.match(await asked("createWorkflow", { path: draft }, close), /declined/);
    assert.equal(await tool("listWorkflowRuns"), "There are no such runs.");
    assert.match(
      await tool("createWorkflow", { saved: { name: "greet", args: { times: "x" } } }),
      /"who"[^]*"times"/,
    );
    const run = await start({ saved: { name: "greet", args: { who: "world" } } });
    assert.match(await tool("waitForWorkflowRun", run), /completed[^]*## result\nHello world/);
    assert.match(await tool("getWorkflowRun", { ...run, part: "script" }), /args\.who/);
    await refuses("resumeWorkflowRun", run, /completed/);
  });

  await scenario("a run is retuned, stopped, resumed, answered and amended", async () => {
    const held = gate();
    editor.model.respond(
      async ({ results }) => (await held) && (results[0] ?? call("escalate", { question: "Which?" })),
    );
    const script = `const colour = await agent("A").ask("Pick");\nreturn [colour, await askUser("Ship it?")];`;
    const run = await start({
      script,
      name: "Colours",
      subagent_model: "scripted/small",
      max_concurrency: 3,
    });
    const [request] = await until(() => editor.model.requests.length > 0 && editor.model.requests);
    assert.equal(request.model, "small");
    assert.match(await tool("waitForWorkflowRun", { ...run, timeoutMs: 1000 }), /timed out[^]*running/);
    assert.match(await tool("amendWorkflow", { ...run, max_concurrency: null }), /8 asks at once/);
    assert.match(
      await asked("amendWorkflow", { ...run, max_requests: 999 }, () => editor.decideForChat("Cancel")),
      /declined/,
    );
    await tool("stopWorkflowRun", run);
    assert.match(
      await tool("listWorkflowRuns", { statuses: ["stopped"] }),
      /^\S+ "Colours": stopped by chat[^\n]*$/,
    );
    assert.match(await asked("resumeWorkflowRun", run, () => editor.decideForChat("Cancel")), /declined/);
    assert.equal(
      await asked("resumeWorkflowRun", run, () => editor.decideForChat("Resume")),
      "It has resumed.",
    );

    held.open(true);
    const question = async (words) => {
      const open = new RegExp(`(dwfq-[\\w-]+)","question":"${words}`);
      return (await until(async () => open.exec(await tool("waitForWorkflowRun", run))))[1];
    };
    await tool("resolveWorkflowQuestion", { question_id: await question("Which"), answer: "teal" });
    const forUser = { question_id: await question("Ship"), answer: "yes" };
    await asked("resolveWorkflowQuestion", forUser, () => editor.decideForChat("Send Answer"));
    await until(async () => /completed[^]*teal.*"yes"\]/.test(await tool("waitForWorkflowRun", run)));
    await refuses("resolveWorkflowQuestion", forUser, /No running workflow/);

    await refuses("amendWorkflow", { ...run, script }, /script_unchanged/);
    editor.model.respond(() => assert.fail("The answer should have been reused."));
    const amendment = { ...run, name: "Only colour", script: script.replace(/return.*/, "return colour;") };
    const [run_id] = /dwfrun-[\w-]+/.exec(await asked("amendWorkflow", amendment, approve));
    assert.notEqual(run_id, run.run_id);
    assert.match(await tool("waitForWorkflowRun", { run_id }), /Only colour[^]*completed/);
  });

  await scenario("no caller of a command can spend in the user's place", async () => {
    editor.model.respond(() => gate());
    const run = await start({ script: `await agent("A").ask("Wait");`, name: "Held" });
    const { run_id: runId } = run;
    await until(() => editor.model.requests.length === 1);
    const cancel = () => editor.dialogAction("Cancel");
    // A caller can accept a quick-pick too.
    const acceptThenCancel = async () => {
      await editor.choose("Request budget");
      await editor.choose("5×");
      await cancel();
    };
    await Promise.all([execute("dwf.raiseBudget", runId, 1000), acceptThenCancel()]);
    await Promise.all([execute("dwf.retryAsk", runId, "ask#1@1"), cancel()]);
    await tool("stopWorkflowRun", run);
    await Promise.all([execute("dwf.resumeRun", runId), cancel()]);
    await Promise.all([execute("dwf.resumeRun", { runId, byHand: true }), cancel()]);
    await Promise.all([execute("dwf.raiseBudget", runId, 1000), acceptThenCancel()]);
    assert.match(await tool("getWorkflowRun", run), /"Held": stopped/);
    assert.equal(editor.model.requests.length, 1);
  });

  await scenario("chat cannot say that an earlier run's command may be repeated", async () => {
    const script = `await world.run("git", ["status"]);`;
    const first = await start({ script, name: "Repeat" });
    await tool("waitForWorkflowRun", first);
    await editor.tab("Run: Repeat").waitFor();
    editor.write({ "notes.md": "Changed" });
    const amendment = { ...first, script: `${script}\nreturn 1;` };
    const [run_id] = /dwfrun-[\w-]+/.exec(await asked("amendWorkflow", amendment, approve));
    const [question_id] = /dwfq-[\w-]+/.exec(await tool("waitForWorkflowRun", { run_id }));
    const answer = { question_id, answer: "Run it again" };
    assert.match(
      await asked("resolveWorkflowQuestion", answer, () => editor.decideForChat("Cancel")),
      /declined/,
    );
    await tool("stopWorkflowRun", { run_id });
  });

  await scenario("a fill is checked, then approved", async () => {
    const run = await start({ script: HOLES });
    const [hole_id] = /hole#\w+/.exec(await tool("waitForWorkflowRun", run));
    const fill = (script) => ({ ...run, hole_id, script });
    await refuses("fillWorkflowHole", fill(`return "x";`), /has errors/);
    await refuses("fillWorkflowHole", fill(`return "x";`), /fill_unchanged/);
    await refuses("fillWorkflowHole", fill("// Later."), /fill_unchanged/);
    assert.match(
      await asked("fillWorkflowHole", fill("return 1;"), () =>
        editor.tab("Code for").getByRole("button", { name: /Close/ }).click(),
      ),
      /declined/,
    );
    await asked("fillWorkflowHole", fill("return base + 2;"), async () => {
      await editor.statusBar.getByText("Code awaits your approval").waitFor();
      await editor.command("Notifications: Clear All Notifications");
      await editor.statusBar.getByText("Code awaits your approval").click();
      await editor.notificationAction("Code for", "Approve and Continue");
    });
    await until(async () => (await tool("waitForWorkflowRun", run)).includes('"name":"Give the verdict"'));
    await refuses("fillWorkflowHole", fill("return 3;"), /hole_not_waiting/);
    await tool("stopWorkflowRun", run);
  });

  await scenario("every save is put to the user", async () => {
    const file = path.join(userHome, ".zcode/workflows/one.dwf.ts");
    const input = { name: "one", description: "Gives one", scope: "global", script: "return 1;" };
    await refuses("saveWorkflow", { ...input, name: "../one" }, /cannot name/);
    await refuses(
      "saveWorkflow",
      { ...input, args: { n: { type: "date" } } },
      /Nothing was saved[^]*type must be/,
    );
    await asked("saveWorkflow", input, () => editor.decideForChat("Cancel"));
    assert.ok(!fs.existsSync(file));
    await asked("saveWorkflow", input, () => editor.decideForChat("Save"));
    await asked("saveWorkflow", { ...input, script: "return 2;" }, () => editor.decideForChat("Replace"));
    assert.match(fs.readFileSync(file, "utf8"), /Gives one[^]*return 2;/);
  });

  await t.test("none was left out", () =>
    assert.deepEqual([...succeeded].sort(), declared.map(({ name }) => name).sort()),
  );
});
