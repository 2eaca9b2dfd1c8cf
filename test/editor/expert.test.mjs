import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { PanelPage } from "./panelsKit.mjs";
import { call, gate, openEditor, submit } from "./rig.mjs";

let editor;
before(async () => (editor = await openEditor({ files: { "README.md": "A status page.\n" } })));
after(() => editor?.close());
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));

const task = (id, dependsOn = [], collection) => ({
  id,
  title: `Build ${id}`,
  description: "",
  dependsOn,
  collection,
});

scenario("the task graph grows live, and a failed review shows on the run's card", async () => {
  const [planned, reviewed] = [gate(), gate()];
  const replies = {
    "Work out what the user wants": submit({
      goal: "Show uptime.",
      acceptanceCriteria: ["It shows."],
      assumptions: [],
      confidence: 1,
      questions: [],
    }),
    "Design the change": submit({
      design: "One module.",
      tasks: [task("core"), task("home", ["core"], "pages"), task("tests", ["pages"])],
      collections: [{ id: "pages", goal: "Every page." }],
    }),
    "Write brief instructions": submit({ tasks: [] }),
    "# Your task": submit({ outcome: "done", summary: "Made it." }),
    "# Your collection": planned,
    "# Tasks to review": reviewed,
  };
  editor.model.respond(
    ({ prompt }) => Object.entries(replies).find(([cue]) => prompt.includes(cue))?.[1] ?? "Fine.",
  );

  await editor.command("Workflows: Start Expert Workflow");
  await editor.type("status page: add uptime");
  await editor.page.keyboard.press("Enter");
  const panel = new PanelPage(editor);
  await panel.drawn();
  assert.deepEqual(editor.model.requests, []);
  await editor.screenshot("expert-confirm");
  const tuning = panel.role("textbox", "maxReopens");
  assert.equal(await tuning.isVisible(), false);
  await panel.text("Advanced").click();
  await tuning.waitFor();
  await editor.screenshot("expert-advanced");
  await panel.button("Approve and run").click();

  await panel.tab(/Dashboards/).click();
  await panel.text("Build home").waitFor();
  planned.open(submit({ tasks: [task("pages-about", ["core"])], exhausted: true }));
  await panel.text("Build pages-about").waitFor();
  await editor.screenshot("expert-graph");
  assert.match(editor.model.requests[0].prompt, /status page: add uptime/);

  reviewed.open(submit({ verdict: "fail", summary: "Nothing shows.", reopen: [] }));
  await editor.showRuns();
  await editor.row(/^Expert: status page: add uptime.*The review did not pass/).waitFor();
  await panel.text(/The review did not pass/).waitFor();
  await editor.notification(/add uptime failed: The review did not pass/).waitFor();
  await panel.tab("Result").click();
  await panel.text("Still wrong").waitFor();
  await editor.screenshot("expert-failed");
});

scenario(
  "a one-task change shows its attached files, its folder's instructions and what was refused",
  async () => {
    editor.write({
      "web/page.ts": "export const title = 'Status';\n",
      // One real pixel: the editor decodes an image before it passes it on.
      "web/logo.gif": Buffer.from("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==", "base64"),
      "web/AGENTS.md": "Use double quotes.\n",
    });
    const reading = {
      goal: "Rename it.",
      acceptanceCriteria: [],
      assumptions: [],
      confidence: 1,
      questions: [],
    };
    editor.model.respond(({ prompt, results }) => {
      if (prompt.includes("Work out what"))
        return submit({ ...reading, size: "one task", files: ["web/page.ts", "web/logo.gif"] });
      if (prompt.includes("# Tasks to review"))
        return submit({ verdict: "pass", summary: "Good.", reopen: [] });
      return results.length > 0
        ? submit({ outcome: "done", summary: "Untested." })
        : call("run_command", { command: "make test" });
    });
    await editor.command("Workflows: Start Expert Workflow");
    await editor.type("rename the page");
    await editor.page.keyboard.press("Enter");
    const panel = new PanelPage(editor);
    await panel.button("Approve and run").click();
    await editor.notificationAction(/make test/, "Deny");
    await panel.text("Subagents were not allowed to: run make test").waitFor();
    await panel.text(/The review passed\. Tasks/).waitFor();
    await panel.tab("Asks").click();
    await panel.ask(/worker change/).click();
    await panel.text("Given the instructions in web/AGENTS.md").waitFor();
    await panel.text("Attached web/page.ts").click();
    await panel.text("export const title").waitFor();
    await editor.screenshot("expert-one-task");
    assert.deepEqual(
      editor.model.requests.map(({ images = [] }) => images.join()),
      ["", "image/gif", "image/gif", ""],
    );
  },
);

scenario("the script can be copied into the project", async () => {
  await editor.command("Workflows: Copy Expert Workflow to Project");
  await editor.type("our-expert");
  await editor.page.keyboard.press("Enter");
  await editor.tab("our-expert.dwf.ts").waitFor();
  const original = fs.readFileSync(
    new URL("../../extension/workflows/expert.dwf.ts", import.meta.url),
    "utf8",
  );
  assert.equal(editor.read(".zcode/workflows/our-expert.dwf.ts"), original);
});
