// Steering runs from the sidebar, and getting them back after the window goes away.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { call, gate, openEditor, until } from "./rig.mjs";
import { copyRun } from "./storedRuns.mjs";
import { ROOT } from "./workspace.mjs";

const CHAIN = 'for (const step of ["one", "two", "three"]) await agent().ask(`Step ${step}`);\n';
const HOLD =
  "fs.appendFileSync('starts.txt', 'x'); setInterval(() => fs.existsSync('go') && process.exit(), 50)";

const editor = await openEditor({
  files: {
    "chain.dwf.ts": CHAIN,
    "costly.dwf.ts": CHAIN,
    "moved.dwf.ts": CHAIN,
    "deploy.dwf.ts": `await world.run("node", ["-e", "${HOLD}"]);\n`,
    "terminal.dwf.ts": 'await world.run("node", ["-e", "setTimeout(() => {}, 120000)"]);\n',
    "curious.dwf.ts": 'await Promise.all(["甲", "乙"].map((name) => agent(name).ask(name)));\n',
    "builders.dwf.ts": "await Promise.all([1, 2, 3].map((n) => agent(`Builder ${n}`).ask(`Build ${n}`)));\n",
    "long.dwf.ts": 'await agent("Historian").ask("Look back.");\n',
    "edit.dwf.ts": 'await agent("Editor").ask("Edit.");\n',
    "wide.dwf.ts":
      "await Promise.allSettled(Array.from({ length: 103 }, (_, n) => n + 1).map((n) => agent(`Worker ${n}`).ask(`Item ${n}.`)));\n",
    "review.dwf.ts":
      'await Promise.all((await files.glob("src/*")).map((path) => agent(path).ask(`Review ${path}.`)));\n',
    "src/x.js": "x\n",
    "src/y.js": "y\n",
    "src/z.js": "z\n",
    "a.txt": "old a\n",
    "b.txt": "old b\n",
    ".env": "TOKEN=made-up\n",
  },
});
after(editor.close);
await editor.showRuns();
const { model, page } = editor;
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));
const dwf = (...args) =>
  promisify(execFile)(process.execPath, [path.join(ROOT, "dist/cli.js"), ...args], {
    cwd: editor.workspace,
    env: { ...process.env, DWF_HOME: editor.dwfHome },
  });
const dwfJson = async (...args) => JSON.parse((await dwf(...args, "--json")).stdout);
const stepsAsked = () => model.requests.map(({ prompt }) => prompt.match(/Step (\w+)/)[1]);

scenario("a reload mid-run offers to resume, and no finished ask is bought twice", async () => {
  model.respond(() => (model.requests.length === 2 ? gate() : "done"));
  await editor.runWorkflow("chain.dwf.ts");
  await editor.row(/^chain, running, 1\/2/i).waitFor();
  await until(() => model.requests.length === 2);
  await editor.reload();
  await editor.notification("chain was interrupted after 1 of 2 asks").waitFor();
  await editor.row(/^chain, .*interrupted/i).waitFor();
  await editor.screenshot("interrupted");
  await editor.notificationAction("chain was interrupted", "Resume");
  await editor.notification("chain completed").waitFor();
  assert.deepEqual(stepsAsked(), ["one", "two", "two", "three"]);
});

scenario("after a killed host, a command that was cut off is repeated only if the user agrees", async () => {
  await editor.runWorkflow("deploy.dwf.ts");
  await until(() => editor.read("starts.txt") === "x");
  process.kill(editor.server.extensionHostPid(), "SIGKILL");
  editor.write({ go: "" });
  await editor.open({ folder: editor.workspace });
  await editor.showRuns();
  await editor.rowAction(/^deploy, .*interrupted/i, "Resume Run");
  await editor.dialog.getByText("starts.txt").waitFor();
  await editor.screenshot("cut-off");
  await editor.dialogAction("Cancel");
  await editor.rowAction(/^deploy, .*interrupted/i, "Resume Run");
  await editor.dialog.waitFor();
  assert.equal(editor.read("starts.txt"), "x");
  await editor.dialogAction("Run Again and Resume");
  await editor.notification("deploy completed").waitFor();
  assert.equal(editor.read("starts.txt"), "xx");
});

scenario("a spent budget is raised in one step, from the notification or the card", async () => {
  model.respond(() => "done");
  await editor.configure({ "dwf.budget.maxRequests": 1 });
  await editor.runWorkflow("costly.dwf.ts");
  await editor.notificationAction("used 1 of 1 request.", "Double Budget and Resume");
  await editor.notification("used 2 of 2 requests").waitFor();
  await editor.configure({});
  await editor.rowAction(/^costly, .*budget.*2\/3/i, "Raise Budget");
  await editor.option("5×").waitFor();
  await editor.screenshot("budget");
  await editor.choose("5×");
  await editor.notification("costly completed").waitFor();
  assert.deepEqual(stepsAsked(), ["one", "two", "three"]);
});

scenario("a run whose quota is spent goes on with another model", async () => {
  model.respond((request) =>
    request.model === "large" && model.requests.length > 1 ? { error: "quota" } : "done",
  );
  await editor.runWorkflow("moved.dwf.ts");
  await editor.notificationAction("allowance", "Choose Model");
  await editor.choose("Scripted Small");
  await editor.notification("moved completed").waitFor();
  assert.deepEqual(
    model.requests.map((request) => request.model),
    ["large", "large", "small", "small"],
  );
});

scenario("Escape leaves a question pending, and a typed answer leads on to the next", async () => {
  model.respond(
    ({ results }) =>
      results[0] ?? call("escalate", { question: "Which $(bug) port?", suggestions: ["$(check) 8080"] }),
  );
  await editor.runWorkflow("curious.dwf.ts");
  const needsYou = editor.statusBar.getByRole("button", { name: "Workflow needs you (2)" });
  await needsYou.waitFor();
  await editor.openQuestion("asks: Which $(bug) port?");
  assert.equal(await editor.quickInput.locator(".monaco-list .codicon-check").count(), 0);
  await editor.quickInput.getByText("Read in full").click();
  await editor.tab("Workflow question").waitFor();
  await editor.notificationAction("is waiting for your answer", "Answer");
  await editor.option("Read in full").waitFor();
  await editor.press("Escape");
  await editor.quickInput.waitFor({ state: "hidden" });
  await until(async () => (await editor.activity().locator(".badge-content").innerText()) === "2");
  await editor.screenshot("needs-you");
  await needsYou.click();
  await editor.choose("乙 asks");
  await editor.quickInput.getByText("乙 asks:").waitFor();
  await editor.type("端口 9000");
  await editor.press("Enter");
  await editor.quickInput.getByText("甲 asks:").waitFor();
  await editor.quickInput.getByText("8080").click();
  await editor.notification("curious completed").waitFor();
  assert.match(model.requests.flatMap(({ results }) => results).join(), /端口 9000.*\$\(check\) 8080/s);
  await editor.statusBar.getByText("needs you").waitFor({ state: "hidden" });
});

scenario("one permission covers every waiting subagent, and a denial reaches the model", async () => {
  model.respond(({ prompt, results }) => {
    if (results.length === 0)
      return call("run_command", { command: 'git log --format="%s [x](command:dwf.showLog)"' });
    return results.length === 1 && prompt.includes("Build 1") ? call("read_file", { path: ".env" }) : "done";
  });
  await editor.runWorkflow("builders.dwf.ts");
  await editor.notification("wants to run a command").waitFor();
  assert.equal(
    await editor.notification("wants to run").locator(".notification-list-item-message a").count(),
    0,
  );
  await editor.row(/^git log.*wants to run/).waitFor();
  await editor.screenshot("permission");
  await editor.notificationAction("wants to run", "Review…");
  await editor.dialog.getByText("run git log with any arguments").waitFor();
  await editor.screenshot("permission-dialog");
  await editor.dialogAction("Allow for This Run");
  await editor.notificationAction(".env", "Deny");
  await editor.notification("builders completed").waitFor();
  assert.equal(
    model.requests.filter(({ results }) => results.length === 1 && results[0].includes("Start")).length,
    3,
  );
  assert.match(model.requests.at(-1).results[1], /user said no/);
  assert.doesNotMatch(JSON.stringify(model.requests), /made-up/);
});

scenario("a command too long for its notification can be allowed only once it is shown whole", async () => {
  const command = `git log --format=%s ${"--no-color ".repeat(70)}--max-count=1`;
  model.respond(({ results }) => results[0] ?? call("run_command", { command }));
  await editor.runWorkflow("long.dwf.ts");
  await editor.notification("wants to run").waitFor();
  assert.equal(await editor.notification("wants to run").getByRole("button", { name: "Allow" }).count(), 0);
  await editor.notificationAction("wants to run", "Review…");
  await editor.code.getByText("--max-count=1").waitFor();
  await editor.notification("open in the editor").waitFor();
  await editor.screenshot("permission-long");
  await editor.notificationAction("open in the editor", "Allow Once");
  await editor.notification("long completed").waitFor();
  assert.match(model.requests.at(-1).results[0], /Start/);
});

scenario("changes open in the diff editor, and undo spares a later edit", async () => {
  const writes = ["a.txt", "b.txt", "new/c.txt"].map((file) =>
    call("write_file", { path: file, content: "new\n" }),
  );
  const steps = [...["a.txt", "b.txt"].map((file) => call("read_file", { path: file })), ...writes];
  model.respond(({ results }) => steps[results.length] ?? "done");
  await editor.runWorkflow("edit.dwf.ts");
  await editor.notificationAction("edit completed", "Review Changes");
  await page.locator(".multiDiffEditor").getByText("old b").first().waitFor();
  await editor.expand(/^edit, completed/i);
  await editor.expand(/^3 changed files/);
  await editor.row(/^c.txt, new · added/).waitFor();
  await editor.screenshot("changes");
  await editor.row(/^a.txt/).click();
  await editor.tab("a.txt (changes by edit)").waitFor();
  await page.locator(".monaco-diff-editor").getByText("old a").first().waitFor();

  editor.write({ "b.txt": "mine\n" });
  await editor.rowAction(/^3 changed files/, "Undo Changes");
  await editor.dialog.getByText("You can take the undo back").waitFor();
  await editor.dialogAction("Undo Changes");
  await editor.notification(/Restored 2 files.*b\.txt/).waitFor();
  await editor.row(/^1 changed file/).waitFor();
  assert.deepEqual([editor.read("a.txt"), editor.read("b.txt")], ["old a\n", "mine\n"]);
  assert.ok(!fs.existsSync(path.join(editor.workspace, "new/c.txt")));
});

scenario("after one of three files is edited, Run Again pays for one review", async () => {
  const pathOf = ({ prompt }) => prompt.match(/Review (\S+)\./)[1];
  const review = (request) => request.results[0] ?? call("read_file", { path: pathOf(request) });
  model.respond(review);
  await editor.runWorkflow("review.dwf.ts");
  await editor.notification("review completed").waitFor();
  editor.write({ "src/y.js": "mended\n" });
  model.respond(review);
  await editor.rowAction(/^review, completed/, "Run Again");
  await editor.tab("Run again: review").waitFor();
  await editor.webview().getByText("src/y.js changed").first().waitFor();
  await editor
    .webview()
    .getByRole("button", { name: /^Approve/ })
    .click();
  await editor.notification("reusing 2 asks").waitFor();
  await editor.expand(/^review, completed, 3\/3, \S+, 2 requests/);
  await editor.row(/^src\/x.js, reused/).waitFor();
  await editor.row(/^2 asks reused, saved 4 requests/).waitFor();
  await editor.screenshot("run-again");
  assert.deepEqual(model.requests.map(pathOf), ["src/y.js", "src/y.js"]);
});

scenario("a wide run is paged, one ask can be stopped, and the headline counts failures", async () => {
  model.respond(({ prompt }) =>
    prompt.includes("Item 103.") ? gate() : prompt.includes("Item 102.") ? { error: "filtered" } : "done",
  );
  await editor.runWorkflow("wide.dwf.ts");
  await editor.row(/^wide, running, 1 ask failed, 102\/103/).waitFor();
  await editor.expand(/^101–103, 2\/3 · 1 failed/);
  await editor.row(/^Worker 102, failed/).waitFor();
  await editor.openFile("wide.dwf.ts");
  await until(async () => (await editor.decorations("::before")).includes("102/103 · 1 running · 1 failed"));
  await editor.screenshot("wide");
  await editor
    .row(/^Worker 103, running/)
    .getByRole("button", { name: "Stop Ask", includeHidden: true })
    .waitFor({ state: "attached" });
  await editor.command("Workflows: Stop Ask");
  await editor.choose("Worker 103");
  await editor.notification("2 of 103 asks failed").waitFor();
});

scenario(
  "a terminal's run appears, can be stopped from here, shows its size and can be deleted",
  async () => {
    const running = dwf("run", "terminal.dwf.ts", "--yes");
    const exitCode = running.catch(({ code }) => code);
    try {
      await editor.row(/^node -e.*running/).waitFor();
      await editor.rowAction(/^terminal, running/i, "Stop Run");
      assert.equal(await exitCode, 3);
    } finally {
      running.child.kill();
    }
    await editor.expand(/^terminal, stopped/i);
    await editor.row(/B on disk/).waitFor();
    await editor.rowMenu(/^terminal, stopped/i, "Delete Run");
    await editor.dialog.getByText(/This frees [\d.]+ KiB/).waitFor();
    await editor.dialogAction("Delete");
    await editor.row(/^terminal/).waitFor({ state: "hidden" });
  },
);

scenario("a question that is answered in a terminal leaves the screen", async () => {
  model.respond(({ results }) => results[0] ?? call("escalate", { question: "Go on?" }));
  await editor.runWorkflow("long.dwf.ts");
  await editor.openQuestion("Historian asks: Go on?");
  const [{ runId }] = await dwfJson("runs");
  await dwf("answer", (await dwfJson("show", runId)).questions[0].id, "Yes");
  await editor.quickInput.waitFor({ state: "hidden" });
  await editor.notification("long completed").waitFor();
});

scenario("a damaged run says so, and the others still open", async () => {
  const { runId } = (await dwfJson("runs")).find(({ name }) => name === "chain");
  const stored = fs
    .readdirSync(editor.dwfHome, { recursive: true })
    .map((name) => path.join(editor.dwfHome, name));
  for (const file of stored.filter((each) => each.includes(runId) && fs.statSync(each).isFile()))
    fs.writeFileSync(file, "damaged");
  await editor.reload();
  await editor.expand(/^dwfrun-.*unreadable/);
  await editor.expand(/^deploy, completed/);
  await editor.row(/^node -e.*completed/).waitFor();
  await editor.screenshot("damaged");
});

scenario("ended runs come fifty at a time", async () => {
  const runs = await dwfJson("runs");
  copyRun(editor.dwfHome, 53 - runs.length, runs.find(({ name }) => name === "deploy").runId);
  const showsAtTheEnd = (name) =>
    until(async () => {
      await editor.sidebar.getByRole("tree").first().press("End");
      return editor.row(name).isVisible();
    });
  await showsAtTheEnd("Show older runs, 3 more");
  await editor.screenshot("older-runs");
  await editor.row("Show older runs").click();
  await editor.row("Show older runs").waitFor({ state: "detached" });
  await editor.sidebar.locator('[aria-level="1"][aria-setsize="53"]').first().waitFor();
});
