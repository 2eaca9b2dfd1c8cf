import assert from "node:assert/strict";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, gate, until } from "./rig.mjs";

const files = {
  "notes.txt": "old\n",
  "pair.dwf.ts": `await agent("First").ask("Say one");
try { await agent("Second").ask("Say two"); } catch { log("lost"); }\n`,
  "writer.dwf.ts": 'return await agent("Writer").ask("Write notes");\n',
  "failing.dwf.ts": 'await world.run("git", ["rev-parse", "--verify", "nowhere"]);\n',
  "gap.dwf.ts": 'return await hole<number>("Total", "Add it up.");\n',
};

const scenario = scenariosIn({ files });
const asked = (editor) => editor.model.requests.map(({ prompt }) => prompt.match(/Say (\w+)/)[1]);

scenario("a spent budget is raised, and a run from scratch reuses nothing", async (editor, panel) => {
  editor.model.respond(() => "ok");
  await editor.openFile("pair.dwf.ts");
  await editor.command("Workflows: Run Workflow");
  await panel.role("spinbutton", "Request budget").fill("1");
  await panel.button("Approve and run").click();
  await editor.notification("budget").waitFor();
  await panel.button("Raise budget and resume").click();
  await editor.choose("5×");
  await editor.notification("pair completed").waitFor();
  await panel.button("Run again").click();
  await panel.text("Nothing has changed and nothing failed").waitFor();
  await panel.button("Start from scratch").click();
  await panel.button("Rehearse").waitFor();
  await panel.button("Approve and run").click();
  await until(() => editor.model.requests.length === 4);
  assert.deepEqual(asked(editor), ["one", "two", "one", "two"]);
});

scenario("retrying pays only for the ask that failed", async (editor, panel) => {
  editor.model.respond(({ prompt }) => (prompt.includes("Say two") ? gate() : "ok"));
  await editor.runWorkflow("pair.dwf.ts");
  await until(() => editor.model.requests.length === 2);
  await panel.ask(/Second/).click();
  await panel.button("Stop").click();
  await panel.button("Run again").click();
  editor.model.respond(() => "ok");
  await panel.button("Approve and run").click();
  await panel.text("Reused 1 ask").waitFor();
  await panel.button("Run again").waitFor();
  assert.deepEqual(asked(editor), ["two"]);
});

scenario("edits are undone from the Changes tab", async (editor, panel) => {
  const steps = [
    call("read_file", { path: "notes.txt" }),
    call("write_file", { path: "notes.txt", content: "new\n" }),
    "ok",
  ];
  editor.model.respond(({ results }) => steps[results.length]);
  await editor.runWorkflow("writer.dwf.ts");
  await panel.button("Run again").waitFor();
  assert.equal(editor.read("notes.txt"), "new\n");
  await panel.tab(/^Changes/).click();
  await panel.button("Undo edits").click();
  await editor.dialogAction("Undo Changes");
  await until(() => editor.read("notes.txt") === "old\n");
  await panel.text("An undo put back 1 file").waitFor();
});

scenario("a command that fails shows its exit code and output", async (editor, panel) => {
  await editor.runWorkflow("failing.dwf.ts");
  await panel.tab("Asks").click();
  await panel.ask(/rev-parse.*exit code 128/).click();
  await panel.section("Error output").getByText("fatal:").waitFor();
});

scenario("a hole is filled, and the run is taken to chat", async (editor, panel) => {
  await editor.runWorkflow("gap.dwf.ts");
  await panel.button("Fill").click();
  await editor.quickInput.getByText("Give a value").click();
  await editor.quickInput.getByText("Add it up.").waitFor();
  await editor.type("42");
  await panel.pressInQuickPick("Add it up.", "Enter");
  await panel.section("Returned").getByText("42").waitFor();
  await panel.button("Take to chat").click();
  await editor.page.locator(".interactive-session", { hasText: "/status" }).waitFor();
});
