import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { ChatView, GREET, HOLES, openChatEditor } from "./chatKit.mjs";
import { call, gate, until } from "./rig.mjs";

const DRAFT = ".zcode/workflow-drafts/summarise-the-notes.dwf.ts";
const FIRST_TRY = `phase("Read the notes");
const summary = await agent("Reader").tell("Summarise notes.md");
report({ note: "[click](command:dwf.stopRun) <b>x</b>" });
try { await agent("Checker").ask("Check it"); } catch {}
return { conclusion: summary, findings: [], verified: [], notCovered: ["The appendix"] };`;
const isAuthor = ({ tools }) => tools.some(({ name }) => name === "write_draft");
const edit = (oldText, newText) => call("edit_draft", { edits: [{ oldText, newText }] });

test("@workflow", async (t) => {
  const { editor, approve, scenario } = await openChatEditor(t, {
    "notes.md": "The launch is on Tuesday.",
    "holes.dwf.ts": HOLES,
    ".zcode/workflows/greet.dwf.ts": GREET,
  });
  const chat = new ChatView(editor);
  const held = gate();

  await scenario("a draft with errors is mended, revised, approved, and outlives the turn", async () => {
    await editor.openFile("notes.md");
    await editor.command("Chat: Add File to Chat");
    await chat.pickModel("Scripted Large");
    editor.model.respond(({ results }) =>
      results.length === 0
        ? call("write_draft", { name: "Summarise the notes", script: FIRST_TRY })
        : edit(".tell(", ".ask("),
    );
    await chat.send("@workflow summarise my notes");
    await chat.says("Summarise the notes is ready for your approval");
    const [first, second, ...others] = editor.model.requests;
    assert.match(first.messages[0].texts[0], /Writing a workflow[^]*declare function agent/);
    assert.match(first.prompt, /greet \(project\)[^]*The launch is on Tuesday[^]*summarise my notes/);
    assert.match(second.results[0], /:2:39 error 2339/);
    assert.deepEqual(others, []);
    assert.equal(execFileSync("git", ["status", "--porcelain"], { cwd: editor.workspace }).length, 0);
    await editor.webview().getByText("Read the notes").first().waitFor();
    await editor.screenshot("chat-proposed");

    editor.model.respond(async (request) => {
      if (isAuthor(request)) return edit("Read the notes", "Read every note");
      if (request.prompt.includes("Check it")) return { error: "badRequest" };
      await held;
      return "It launches on Tuesday.";
    });
    await chat.send("@workflow rename the phase");
    await chat.says("Read every note");
    assert.match(
      editor.model.requests[0].prompt,
      /User: summarise my notes[^]*<current-draft>[^]*"Reader"\)\.ask/,
    );
    assert.match(editor.read(DRAFT), /Read every note/);
    await editor.webview().getByText("Read every note").first().waitFor();
    await editor.webview().getByRole("button", { name: "Accept changes" }).click();
    await approve();
    await until(() => editor.model.requests.some((request) => !isAuthor(request)));
    await editor.tab("Run: Summarise the notes").waitFor();
  });

  await scenario("/status, /stop and /resume act on it, and one click brings its result back", async () => {
    await chat.send("@workflow /status");
    await chat.says("Summarise the notes: running");
    await chat.send("@workflow /stop");
    await chat.says("has stopped");
    await chat.send("@workflow /resume");
    await editor.dialogAction("Resume");
    await chat.says("has resumed");
    held.open();
    await editor.notificationAction("completed", "Take to Chat");
    await chat.says("It launches on Tuesday.");
    const card = await chat.reply.innerText();
    assert.match(
      card,
      /1 ask failed[^]*The appendix[^]*\[click\]\(command:dwf\.stopRun\) <b>x<\/b>[^]*Checker: /,
    );
    await editor.screenshot("chat-result");
  });

  await scenario("/save keeps it, and replaces a workflow only on a yes", async () => {
    await chat.send("@workflow /save greet project");
    await editor.dialogAction("Cancel");
    await chat.says("Nothing was saved");
    assert.equal(editor.read(".zcode/workflows/greet.dwf.ts"), GREET);
    await chat.send("@workflow /save other global");
    await editor.dialogAction("Cancel");
    await chat.says("Nothing was saved");
    await chat.send("@workflow /save notes");
    await editor.choose("This project");
    await chat.says("/run notes");
    assert.match(
      editor.read(".zcode/workflows/notes.dwf.ts"),
      /description: "Summarise the notes"[^]*every note/,
    );
  });

  await scenario("/amend revises the run's script, and pays only for what changed", async () => {
    editor.model.respond((request) => (isAuthor(request) ? edit("Check it", "Check it twice") : "Checked."));
    await chat.send("@workflow /amend check twice");
    await chat.says("It amends the earlier run");
    await approve();
    await editor.notification("completed").waitFor();
    const asked = editor.model.requests.filter((request) => !isAuthor(request));
    assert.deepEqual(
      asked.map(({ prompt }) => prompt.includes("Check it twice")),
      [true],
    );
  });

  await scenario("/run lists every args problem, then runs a saved workflow", async () => {
    await chat.send("@workflow /run greet times=many colour=red");
    await chat.says(/"colour" is not an argument[^]*"who" is required[^]*"times" must be a number/);
    await chat.send('@workflow /run greet who="wide world"');
    await approve();
    await editor.notification("greet completed").waitFor();
    await chat.send("@workflow /status");
    await chat.says(/Hello\swide\sworld/);
  });

  await scenario("chat writes a hole's code, and a person approves it", async () => {
    editor.model.respond(({ results }) =>
      call("fill_hole", { script: results.length ? "return base + 2;" : "return bass;" }),
    );
    await chat.send("@workflow /run holes.dwf.ts");
    await approve();
    await editor.notificationAction("Work out the total", "Fill Hole");
    await editor.option("Have chat write it").waitFor();
    await editor.screenshot("chat-hole-ways");
    await editor.choose("Have chat write it");
    await editor.notification("Code for").waitFor();
    await editor.screenshot("chat-hole-review");
    await editor.notificationAction("Code for", "Approve and Continue");
    await chat.says("is filled");
    assert.match(editor.model.requests[1].results[0], /bass/);
    await editor.notification("Give the verdict").waitFor();
    await editor.statusBar.getByText("needs you").waitFor();
    await chat.send("@workflow /run greet who=you");
    await chat.says("ready for your approval");
    await chat.send("@workflow /stop");
    await chat.says("Which run?");
    await chat.click(/^Stop holes/);
    await editor.statusBar.getByText("needs you").waitFor({ state: "hidden" });
    await chat.send("@workflow /status holes");
    await chat.says("holes: stopped");
  });

  await scenario(
    "/expert opens the Expert Workflow for approval, and a provider's failure is shown",
    async () => {
      await chat.send("@workflow /expert tidy the notes");
      await editor.webview().getByRole("button", { name: "Approve and run" }).waitFor();
      editor.model.respond(() => ({ error: "badRequest" }));
      await chat.send("@workflow do something else");
      await chat.says("400");
    },
  );
});
