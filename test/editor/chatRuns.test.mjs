// Which run a chat means, what it says of it, and which file it changes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ChatView, openChatEditor } from "./chatKit.mjs";
import { photograph } from "./looks.mjs";
import { call, gate, until } from "./rig.mjs";

const OWN = `artifact.table("list", { title: "Progress", key: "id", columns: [{ field: "id" }, { field: "at" }] });
for (const at of ["begun", "halfway", "finished"]) report({ id: "parser", at }, "list");
const findings = [{ path: "src/a.ts", line: 2, severity: "high", problem: "A write is lost" }];
return { conclusion: "Version **one**.\\n\\n- See src/a.ts:3", findings };
`;
const edit = (oldText, newText) => call("edit_draft", { edits: [{ oldText, newText }] });

test("@workflow and its runs", async (t) => {
  const { editor, approve, scenario } = await openChatEditor(t, {
    "own.dwf.ts": OWN,
    "src/a.ts": "// 1\n// 2\n// 3\n",
  });
  const chat = new ChatView(editor);
  const shows = (text) => editor.webview().locator(".conclusion", { hasText: text }).waitFor();

  await scenario("/status keeps Markdown, links findings, and has a dashboard as it stands", async () => {
    await editor.openFile("a.ts");
    await editor.command("Chat: Add File to Chat");
    await chat.pickModel("Scripted Large");
    await chat.send("@workflow /run own.dwf.ts");
    await approve();
    await shows("Version one");
    await chat.click("Review and Run");
    await editor.notification("own has already been run: completed").waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await chat.send("@workflow /status");
    await chat.reply.locator("strong", { hasText: /^one$/ }).waitFor();
    await chat.reply.getByRole("cell", { name: "finished" }).waitFor();
    assert.doesNotMatch(await chat.reply.innerText(), /halfway/);
    await photograph(editor, "chat-status");
    await chat.reply.locator("li", { hasText: "A write is lost" }).locator("a").click();
    await editor.statusBar.getByText("Ln 2, Col 1").waitFor();
  });

  await scenario("/status shows the newest run after two more, and refuses an unknown name", async () => {
    await editor.showRuns();
    for (const version of ["two", "three"]) {
      editor.write({ "own.dwf.ts": OWN.replace("one", version) });
      await editor.openFile("own.dwf.ts");
      await editor.code.getByText(version).waitFor();
      await editor.rowAction(/^own, completed/, "Run Again");
      await approve();
      await shows(`Version ${version}`);
    }
    await chat.send("@workflow /status");
    await chat.says("Version three");
    await chat.send("@workflow /status nightly");
    await chat.says('No run is called "nightly". The latest are: own');
  });

  await scenario("an empty reply, a failed edit and a provider's refusal are each explained", async () => {
    editor.model.respond(() => "");
    await chat.send("@workflow /amend say four");
    await chat.says("reply was empty");
    editor.model.respond(({ results }) => (results.length > 0 ? "Done!" : edit("absent", "four")));
    await chat.send("@workflow /amend say four");
    await chat.says("that change was not made");
    editor.model.respond(() => ({ error: "quota" }));
    await chat.send("@workflow /amend say four");
    await chat.says("quota is used up");
    assert.doesNotMatch(await chat.reply.innerText(), /resume/i);
  });

  await scenario("/amend says that it changed a copy of the user's script, and can apply it", async () => {
    editor.model.respond(() => edit("three", "four"));
    await chat.send("@workflow /amend say four");
    await chat.says("I changed a copy, which is what would run. own.dwf.ts is as you left it.");
    assert.match(editor.read("own.dwf.ts"), /three/);
    await editor
      .webview()
      .getByRole("button", { name: /^Approve/ })
      .waitFor();
    await editor.screenshot("chat-copy");
    await chat.click("Apply to own.dwf.ts");
    await editor.dialogAction("Replace");
    await until(() => editor.read("own.dwf.ts").includes("four"));
    await editor.webview().getByText("own.dwf.ts").first().waitFor();
    await approve();
    await shows("Version four");
  });

  await scenario("/review takes a base and a focus", async () => {
    editor.write({ "added.js": "export const added = 1;\n" });
    editor.model.respond(() => ({ calls: [{ name: "submit_result", input: { result: { findings: [] } } }] }));
    await chat.send("@workflow /review base=HEAD error handling");
    await approve();
    await editor.notification("review completed").waitFor();
    assert.match(
      JSON.stringify(editor.model.requests[0].messages),
      /Look hardest at: error handling[^]*added\.js/,
    );
    await chat.send("@workflow /status");
    await chat.says("changed since HEAD, and found no defects");
  });

  await scenario("after /expert, /status is about the Expert's run", async () => {
    editor.model.respond(() => gate());
    await chat.send("@workflow /expert tidy the parser");
    await approve();
    await until(() => editor.model.requests.length > 0);
    await chat.send("@workflow /status");
    await chat.says("Expert: tidy the parser: running");
  });
});
