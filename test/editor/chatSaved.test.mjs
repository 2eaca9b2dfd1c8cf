import assert from "node:assert/strict";
import { test } from "node:test";
import { GREET, HOLES, openChatEditor } from "./chatKit.mjs";
import { until } from "./rig.mjs";
import { writeFiles } from "./workspace.mjs";

test("saved workflows and holes, by hand", async (t) => {
  const { editor, userHome, invoke, approve } = await openChatEditor(
    t,
    {
      "holes.dwf.ts": HOLES.replaceAll("\n", "\r\n"),
      ".zcode/workflows/greet.dwf.ts": GREET,
      "twin.ts": "",
    },
    { "twin.ts": `return files.glob("*.txt");`, "api.txt": "", ".zcode/workflows/greet.dwf.ts": GREET },
  );
  writeFiles(userHome, { ".zcode/workflows/greet.dwf.ts": GREET });
  const scenario = (name, body) => t.test(name, (t) => editor.scenario(t, body));

  await scenario(
    "the Saved section follows the folders, and runs a workflow from its args form",
    async () => {
      await editor.showRuns();
      await editor.sidebar.getByRole("button", { name: "Describe a Job in Chat" }).click();
      await editor.page.locator(".interactive-input-editor", { hasText: "@workflow" }).waitFor();
      await editor.row(/^greet, global, hidden/).waitFor();
      // The editor does not say when its file watcher has started, and misses what is written before.
      await until(() => {
        editor.write({ ".zcode/workflows/bare.dwf.ts": "return 1;" });
        return editor
          .row(/^bare, broken, my project · It has no header/)
          .waitFor({ timeout: 2000 })
          .then(() => true);
      });
      await editor.rowAction(/^greet, my project · Greet someone/, "Run Saved Workflow");
      await editor.webview().getByLabel("who").fill("world");
      await editor.screenshot("chat-saved");
      await approve();
      await editor.webview().getByText("Hello world").waitFor();
      await editor.rowMenu(/^bare, broken/, "Delete Saved Workflow");
      await editor.dialogAction("Delete");
      await editor.row(/^bare/).waitFor({ state: "detached" });
    },
  );

  await scenario("among several folders, a tool works in the one that holds its file", async () => {
    assert.match((await invoke("evalWorkflowSnippet", { path: "twin.ts" })).error, /in several folders/);
    assert.equal(
      (await invoke("evalWorkflowSnippet", { path: "api/twin.ts" })).text,
      `Returned: ["api.txt"]`,
    );
    const input = { name: "list", description: "Lists", scope: "project", script_path: "api/twin.ts" };
    await Promise.all([invoke("saveWorkflow", input), editor.decideForChat("Save")]);
    await editor.row(/^list, api · Lists/).waitFor();
    const [{ text }] = await Promise.all([invoke("createWorkflow", { saved: { name: "list" } }), approve()]);
    const [run_id] = /dwfrun-[\w-]+/.exec(text);
    assert.match((await invoke("waitForWorkflowRun", { run_id })).text, /## result\n\["api.txt"\]/);
    await editor.tab("Run: list").waitFor();
  });

  await scenario("a person fills one hole with code and one with a value, and saves the result", async () => {
    await editor.runWorkflow("holes.dwf.ts");
    await editor.notificationAction("Work out the total", "Fill Hole");
    await editor.choose("Write the code");
    const lens = editor.page.getByRole("button", { name: "Fill the hole with this code" });
    await lens.waitFor();
    await editor.screenshot("chat-hole-editor");
    await lens.click();
    await editor.notification("no statements yet").waitFor();
    assert.equal(await editor.page.getByRole("button", { name: /^Run( Workflow)?$/ }).count(), 0);
    await editor.code.getByText(/Write\sthis\sstep/).click();
    await editor.page.keyboard.press("ArrowDown");
    await editor.page.keyboard.insertText("return base+2;");
    await editor.command("Format Document");
    await editor.code.getByText("base + 2").waitFor();
    await editor.save();
    await editor.reload();
    await editor.showRuns();
    await editor.rowAction(/^holes, interrupted/, "Resume Run");
    await editor.notificationAction("Work out the total", "Fill Hole");
    await editor.choose("Write the code");
    await editor.code.getByText("base + 2").waitFor();
    await lens.click();
    await editor.notificationAction("Code for", "Approve and Continue");

    await editor.notificationAction("Give the verdict", "Fill Hole");
    await editor.choose("Give a value");
    await editor.quickInput.getByText("as JSON or plain text").waitFor();
    await editor.type(`{"ok": 1}`);
    await editor.quickInput.getByText("$.ok: expected boolean").waitFor();
    await editor.type(`{"ok": true}`);
    await editor.quickInput.getByText("as JSON or plain text").waitFor();
    await editor.press("Enter");
    const [run_id] = await until(async () =>
      /^\S+(?= "holes": completed)/.exec((await invoke("listWorkflowRuns")).text),
    );
    assert.match((await invoke("getWorkflowRun", { run_id })).text, /{"first":42,"second":{"ok":true}}/);

    await editor.rowMenu(/^holes, completed/, "Save Workflow…");
    await editor.quickInput.getByText("The name to run it by").waitFor();
    await editor.press("Enter");
    await editor.choose("This project");
    await editor.notification("Saved as holes").waitFor();
    assert.match(editor.read(".zcode/workflows/holes.dwf.ts"), /return base \+ 2;/);
  });
});
