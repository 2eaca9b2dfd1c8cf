import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as esbuild from "esbuild";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, gate, until } from "./rig.mjs";

const lockModule = await esbuild.build({
  entryPoints: [path.join(import.meta.dirname, "../../extension/base/machineLock.ts")],
  bundle: true,
  platform: "node",
  format: "esm",
  write: false,
});
const { whileLocked } = await import(
  `data:text/javascript,${encodeURIComponent(lockModule.outputFiles[0].text)}`
);
const MINE = "a day of work\n";
// "// 计算总和" in GBK.
const inGbk = (code) => Buffer.concat([Buffer.from("2f2f20bcc6cbe3d7dcbacd0a", "hex"), Buffer.from(code)]);
const files = {
  "src/app.txt": "old\n",
  "notes.txt": "old\n",
  "typed.txt": "old\n",
  "sum.c": inGbk("int a = 1;\n"),
  "tidy.dwf.ts": `await world.run("git", ["checkout", "--", "src"]);
await world.run("git", ["diff", "--output=build.log"]);
return await agent("Writer").ask("Write notes");\n`,
  "writer.dwf.ts": 'return await agent("Writer").ask("Write");\n',
};
const scenario = scenariosIn({ files });

scenario("work that a command destroyed is announced, shown and restored", async (editor, panel) => {
  const edit = call("edit_file", { path: "notes.txt", oldText: "old", newText: "new" });
  editor.model.respond(({ results }) => (results.length > 0 ? "ok" : edit));
  editor.write({ "src/app.txt": MINE });
  await editor.runWorkflow("tidy.dwf.ts");
  await editor.notification("Uncommitted work in src/app.txt vanished").waitFor();
  await panel.button("Run again").waitFor();
  await panel.tab(/^Changes/).click();
  await panel.section("Changed while commands ran").getByText("uncommitted work vanished").waitFor();
  await editor.showRuns();
  await editor.expand(/^tidy, completed/i);
  await editor.expand(/^Commands: 2 files changed/);
  await panel.assertSound("changes during commands");
  await editor.screenshot("changes-vanished");

  await panel.button("Restore").click();
  await editor.screenshot("changes-restore");
  await editor.dialogAction("Restore Files");
  await until(() => editor.read("src/app.txt") === MINE);
  await panel.text("An undo put back 1 file").waitFor();
  assert.equal(editor.read("notes.txt"), "new\n");
  await editor.screenshot("changes-restored");
  await panel.button("Take back").click();
  await editor.dialogAction("Take Back Undo");
  await until(() => editor.read("src/app.txt") === "old\n");

  await editor.row(/^app.txt/).click();
  await editor.page.locator(".monaco-diff-editor").getByText("a day of work").first().waitFor();
  await editor.screenshot("changes-vanished-diff");
  editor.write({ "src/app.txt": "later\n" });
  await editor.rowAction(/^app.txt/, "Restore Files Changed by Commands");
  await editor.dialogAction("Restore Files");
  await editor
    .notification("Left alone")
    .getByRole("button", { name: "Restore Anyway" })
    .dispatchEvent("click");
  await editor.dialogAction("Restore Files");
  await until(() => editor.read("src/app.txt") === MINE);
});

scenario("what is typed after a read is kept, and a GBK file keeps its bytes", async (editor) => {
  const typing = gate();
  const steps = [
    call("read_file", { path: "typed.txt" }),
    typing,
    call("read_file", { path: "sum.c" }),
    call("edit_file", { path: "sum.c", oldText: "a = 1", newText: "a = 2" }),
  ];
  editor.model.respond(({ results }) => steps[results.length] ?? "ok");
  await editor.runWorkflow("writer.dwf.ts");
  await until(() => editor.model.requests.length === 2);
  await editor.openFile("typed.txt");
  await editor.code.click();
  await editor.page.keyboard.press("Control+Home");
  await editor.page.keyboard.type("mine ");
  await editor.code.getByText("mine old").waitFor();
  const open = () => typing.open(call("write_file", { path: "typed.txt", content: "new\n" }));
  // Held from here, where Node may be another version than the editor's.
  await whileLocked(fs.realpathSync(path.join(editor.workspace, "sum.c")).toLowerCase(), 1000, async () => {
    open();
    await until(() => editor.model.requests.length === 4);
    await sleep(1000);
    assert.equal(editor.model.requests.length, 4);
  });
  await editor.notification("writer completed").waitFor();
  const { results } = editor.model.requests.at(-1);
  assert.match(results[1], /someone else has changed it[^]*mine old/);
  assert.match(results[2], /计算总和/);
  assert.deepEqual(fs.readFileSync(path.join(editor.workspace, "sum.c")), inGbk("int a = 2;\n"));
  await editor.revert();
});
