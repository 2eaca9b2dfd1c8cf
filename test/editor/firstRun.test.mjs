// From opening a script to reading its artifact, and what a user meets when something is missing.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { call, gate, openEditor, submit, until } from "./rig.mjs";
import { writeFiles } from "./workspace.mjs";

const AUDIT = `interface Verdict {
  /** How many defects the file has. */
  defects: number;
}

phase("Survey");
const paths = await files.glob("src/*.js");
const { branch } = await git.status();
await world.run("git", ["log", "--oneline", "-1"]);

phase("Review");
const verdicts = await Promise.all(paths.map((path) => agent(path).ask<Verdict>(\`Review \${path}\`)));
verdicts.forEach((verdict) => report(verdict));

phase("Fix");
const fix = await agent("Fixer").ask("Fix the sum.");
log("Fixed");
await artifact.markdown("audit", \`# Audit of \${branch}\\n\\n\${fix}\`, { title: "Audit report" });
return verdicts;
`;
const HELLO = 'return await agent("Greeter").ask("Say hello.");\n';

const editor = await openEditor({
  askTrust: true,
  files: {
    "audit.dwf.ts": AUDIT,
    "hello.dwf.ts": HELLO,
    "broken.dwf.ts": '\uFEFFlog("start");\r\nconst count: number = "x";\r\n',
    "src/sum.js": "export const sum = (a, b) => a - b;\n",
    "src/max.js": "export const max = Math.max;\n",
  },
});
after(editor.close);
const { model, page } = editor;
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));

scenario("an untrusted workspace checks scripts but runs none, and says what to do", async () => {
  await editor.showRuns();
  await editor.sidebar.getByText("only in a trusted workspace").waitFor();
  await editor.openFile("hello.dwf.ts");
  await until(async () => (await editor.decorations()).includes("ask#1"));
  await editor.command("Workflows: Run Workflow");
  await editor.notificationAction("only in a trusted workspace", "Manage Workspace Trust");
  await page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await editor.sidebar.getByText("No runs yet").waitFor();
  await editor.tidy();
  await editor.screenshot("welcome");
});

scenario("a script has TypeScript's colours, its sites' ids, and errors while typing", async () => {
  await editor.openFile("audit.dwf.ts");
  await until(async () => (await editor.decorations()).includes("ask#2"));
  const colourOf = (text) =>
    editor.code
      .getByText(text, { exact: true })
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  await until(
    async () => new Set(await Promise.all(["interface", '"Survey"', "phase"].map(colourOf))).size === 3,
  );
  await editor.command("Problems: Focus on Problems View");
  await editor.code.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("phase(fix);");
  await editor.problems.filter({ hasText: "9004" }).waitFor();
  await editor.screenshot("diagnostics");
  await editor.revert();
  await editor.command("View: Toggle Panel Visibility");
});

scenario("a script with errors starts nothing and names file, line and column", async () => {
  await editor.command("Workflows: Run Workflow");
  await editor.choose("broken.dwf.ts");
  await editor.notificationAction("broken.dwf.ts:2:7", "Show Error");
  await editor.statusBar.getByText("Ln 2, Col 12").waitFor();
  assert.equal(await editor.tab("Approve").count(), 0);
});

scenario("an approved run is a live card, asks its question, and delivers its artifact", async () => {
  const [slowReview, quickReviewSent] = [gate(), gate()];
  model.respond(({ prompt, results }) => {
    // A reply counts only when earlier requests have ended, so the slow request is sent last.
    if (prompt.includes("src/max.js")) return results.length === 0 ? quickReviewSent : slowReview;
    if (prompt.includes("src/sum.js") && results.length === 2)
      quickReviewSent.open(call("list_files", { pattern: "*" }));
    if (prompt.includes("src/sum.js"))
      return [call("read_file", { path: "src/sum.js" }), submit({ defects: "one" }), submit({ defects: 1 })][
        results.length
      ];
    return [
      call("escalate", {
        question: "Should sum add or subtract?",
        context: "Its name says add, but it subtracts.",
        suggestions: ["Add", "Subtract"],
      }),
      call("edit_file", { path: "src/sum.js", oldText: "a - b", newText: "a + b" }),
      "Now it **adds**. ![leak](https://example.invalid/a.png) <img src=https://example.invalid/b.png>\n\n```js\nsum(1, 2);\n\nsum(3, 4);\n```",
    ][results.length];
  });
  await editor.openFile("audit.dwf.ts");
  await page.locator(".editor-actions").getByRole("button", { name: "Run Workflow" }).click();
  const approve = editor.webview().getByRole("button", { name: "Approve and run" });
  await approve.waitFor();
  await editor.webview().getByText("--oneline").first().waitFor();
  assert.deepEqual([model.requests.length, await editor.row(/audit/).count()], [0, 0]);
  await approve.click();

  await editor.row(/^audit, running, 1\/2, Review/i).waitFor();
  await editor.expand(/^Review/);
  await editor.row(/^src\/sum.js, completed · 1 repair/).waitFor();
  await editor.row(/^Fix, not started/).waitFor();
  await editor.openFile("audit.dwf.ts");
  await until(async () => (await editor.decorations("::before")).includes("1/2 · 1 running"));
  await editor.screenshot("running");
  assert.match(JSON.stringify(model.requests[0].tools), /How many defects the file has/);
  slowReview.open(submit({ defects: 0 }));

  await editor.openQuestion("Fixer asks: Should sum add or subtract?");
  await editor.quickInput.getByText("Its name says add").waitFor();
  await editor.row(/Should sum add/).waitFor();
  await editor.screenshot("question");
  await editor.choose("Add");

  await editor.notification("audit completed").waitFor();
  await editor.row(/^audit, completed, 3\/3/i).waitFor();
  await editor.screenshot("completed");
  assert.match(model.requests.at(-1).results[0], /Add/);
  assert.equal(editor.read("src/sum.js"), "export const sum = (a, b) => a + b;\n");
  await editor.notificationAction("audit completed", "Open Artifact");
  await editor.webview().getByRole("group", { name: "audit.md" }).getByText("Audit of main").waitFor();
  assert.equal(await editor.webview().locator("pre").innerText(), "sum(1, 2);\n\nsum(3, 4);\n");
  assert.equal(await editor.webview().locator("img").count(), 0);
  await editor.screenshot("artifact");
});

scenario("past runs survive a window reload", async () => {
  await editor.reload();
  await editor.expand(/^audit, completed/i);
  await editor.row(/^Audit report/).click();
  await editor.webview().getByText("Audit of main").waitFor();
});

scenario("refused consent stops the run and says what to do, and a resume asks again", async () => {
  model.respond(() => "Hello.");
  editor.write({
    "gated.dwf.ts":
      'await Promise.all([1, 2, 3].map(() => agent(undefined, { model: "scripted/gated" }).ask("Hi")));',
  });
  await editor.runWorkflow("gated.dwf.ts");
  await editor.dialogAction("Cancel");
  await editor.notification("choose Allow").waitFor();
  await editor.screenshot("consent");
  assert.deepEqual(model.requests, []);
  await editor.notificationAction("choose Allow", "Resume");
  await editor.dialogAction("Allow");
  await editor.notification("gated completed").waitFor();
});

scenario("with no model nothing starts, and a rehearsal still runs, labelled as one", async () => {
  model.respond(() => "unexpected");
  await editor.configure({ "scripted.offline": true });
  await editor.openFile("hello.dwf.ts");
  await editor.command("Workflows: Run Workflow");
  await editor
    .webview()
    .getByText(/sign in/i)
    .first()
    .waitFor();
  await editor.screenshot("no-model");
  await editor.openFile("hello.dwf.ts");
  await editor.command("Workflows: Rehearse Workflow");
  await editor.webview().getByText("A rehearsal uses no model").waitFor();
  await editor.webview().getByRole("button", { name: "Start rehearsal" }).click();
  await editor.notification("Rehearsal of hello completed").waitFor();
  await editor.row(/^Rehearsal of hello/).waitFor();
  assert.deepEqual(model.requests, []);
  await editor.configure({});
});

scenario("a new workflow starts from a template", async () => {
  await editor.command("Workflows: New Workflow");
  await editor.type("../outside");
  await editor.quickInput.getByText("A name is 1 to 64 letters").waitFor();
  await editor.type("guide");
  await editor.quickInput.getByText("Its name").waitFor();
  await editor.press("Enter");
  await editor.tab("guide.dwf.ts").waitFor();
  assert.match(editor.read(".zcode/workflows/guide.dwf.ts"), /agent\(/);
});

scenario("with several folders a script runs in its own, and one without git says so", async () => {
  writeFiles(editor.home, { "plain/history.dwf.ts": "return await git.log();\n" });
  await editor.openFolders(["my project", "plain"]);
  await editor.statusBar.getByText("Restricted Mode").click();
  await page
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await editor.statusBar.getByText("Restricted Mode").waitFor({ state: "hidden" });
  await editor.tidy();
  await editor.runWorkflow("history.dwf.ts");
  await editor.notification(/history failed.*git init/).waitFor();
  await editor.showRuns();
  await editor.row(/^history, .*, plain$/).waitFor();
  await editor.row(/^audit, .*, my project$/).waitFor();
  await editor.screenshot("no-git");
  assert.deepEqual(fs.readdirSync(path.join(editor.home, "plain")), ["history.dwf.ts"]);
});

scenario("with no folder open, it says to open one", async () => {
  await editor.open({ ew: true });
  await editor.showRuns();
  await editor.sidebar.getByText("Workflows run on a folder").waitFor();
  await editor.command("Workflows: Run Workflow");
  await editor
    .notification("A workflow runs on a folder")
    .getByRole("button", { name: "Open Folder" })
    .waitFor();
});
