import assert from "node:assert/strict";
import fs from "node:fs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, until } from "./rig.mjs";

const fixture = (file) => fs.readFileSync(new URL(`../fixtures/claude/${file}`, import.meta.url), "utf8");
const META = `export const meta = { name: "loose", description: "A script outside the saved folder" };\n`;
const files = {
  ...Object.fromEntries(
    ["release-notes", "summarise-area", "bug-hunt"].map((name) => [
      `.claude/workflows/${name}.js`,
      fixture(`workflows/${name}.js`),
    ]),
  ),
  ".claude/agents/fixer.md": "---\nname: fixer\ntools: Read, Write, Bash, WebFetch\n---\nFix it.\n",
  "fix.js": `${META}return await agent("Fix: " + args, { agentType: "fixer", isolation: "worktree" });\n`,
  "loose.js": `${META}var n = 1;\nn.anything = await agent("a");\nreturn await workflow("later");\n`,
  "page.js": `export const meta = { name: "page", description: "No workflow" };\nexport default 1;\n`,
};
const scenario = scenariosIn({ files, settings: { "dwf.allowedCommands": ["git"] } });

scenario("a workflow in JavaScript is checked as one, and other JavaScript is left alone", async (editor) => {
  const language = (name) =>
    editor.page.locator(".statusbar-item", { hasText: new RegExp(`^\\s*${name}\\s*$`) });
  const errors = editor.page.locator(".squiggly-error");
  await editor.openFile("page.js");
  await language("JavaScript").waitFor();
  await editor.openFile("loose.js");
  await language("Workflow").waitFor();
  await editor.page.locator(".codelens-decoration", { hasText: "Run" }).waitFor();
  await until(async () => (await errors.count()) === 1);
  await editor.page.locator(".view-line").getByText("agent").hover();
  await editor.page.getByText("Gives one task to a new subagent").waitFor();
  await editor.screenshot("dialect-source");
  // The editor does not say when its file watcher has started, and misses what is written before.
  await until(() => {
    editor.write({ ".claude/workflows/later.js": `${META}return 1;` });
    return errors.waitFor({ state: "detached", timeout: 2000 }).then(() => true);
  });
});

scenario("it runs from Saved, with the workflows that it calls", async (editor, panel) => {
  editor.model.respond((request) =>
    JSON.stringify(request).includes("a title") ? "Spring cleaning" : "Better",
  );
  await editor.showRuns();
  await editor.rowAction(/^release-notes/, "Run Saved Workflow");
  await panel.text("Calls summarise-area").waitFor();
  await panel.drawn();
  await editor.screenshot("dialect-approval");
  await panel.tab("Script").click();
  await panel.text(".claude/workflows/summarise-area.js").scrollIntoViewIfNeeded();
  await editor.screenshot("dialect-script");
  await panel.button("Approve and run").click();
  await panel.text("Spring cleaning").first().waitFor();
  await panel.tab(/^Asks/).click();
  await panel.assertSound("dialect");
  await editor.screenshot("dialect-run");
});

scenario("phases with computed titles are followed", async (editor, panel) => {
  editor.model.respond(() => call("submit_result", { result: { bugs: ["lost write"] } }));
  await editor.runWorkflow("bug-hunt.js");
  await panel.text("lost write").first().waitFor();
  await panel.tab(/^Asks/).click();
  await editor.showRuns();
  await editor.sidebar.getByText("Round 3", { exact: true }).waitFor();
  await editor.screenshot("dialect-rounds");
});

scenario(
  "the approval says what cannot be honoured, and a subagent's branch is shown",
  async (editor, panel) => {
    const steps = [
      call("write_file", { path: "fixed.txt", content: "fixed\n" }),
      call("run_command", { command: "git add -A" }),
      call("run_command", { command: "git -c user.name=t -c user.email=t@example.com commit -m Fix" }),
    ];
    let task = "";
    editor.model.respond(
      (request) => ((task = JSON.stringify(request)), steps[request.results.length] ?? "Fixed."),
    );
    await editor.openFile("fix.js");
    await editor.command("Workflows: Run Workflow");
    await panel.text("which we cannot honour: WebFetch").waitFor();
    await editor.webview().getByLabel("args").fill("the cart");
    await editor.screenshot("dialect-caveats");
    await panel.button("Approve and run").click();
    await panel.text("Fixed.").first().waitFor();
    await panel.tab(/^Worktrees/).click();
    await panel.text("on a branch").waitFor();
    await editor.screenshot("dialect-branch");
    assert.match(task, /Fix: the cart/);
  },
);
