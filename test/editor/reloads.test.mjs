// Reloads and owners that hang, with none of the rig's aids. Each reload checks that the old host has exited.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { after, test } from "node:test";
import { call, gate, openEditor, until } from "./rig.mjs";
import { handsOn } from "./unaidedKit.mjs";
import { ROOT } from "./workspace.mjs";

const HOLD =
  "fs.appendFileSync('starts.txt', 'x'); setInterval(() => fs.existsSync('go') && process.exit(), 50)";
const files = {
  "quick.dwf.ts": "return 1;\n",
  "slow.dwf.ts": 'return await agent("Sloth").ask("Take your time.");\n',
  "held.dwf.ts": 'await askUser("Still there?");\n',
  "stages.dwf.ts": `await agent("Thinker").ask("Think.");
const colour = await askUser("Which colour?", { suggestions: ["Green"] });
await agent("Builder").ask("Build.");
await world.run("node", ["-e", "${HOLD}"]);
await stopRun("Deploy, then resume.");
return \`\${colour} \${await hole<number>("Total", "Add it up.")}\`;\n`,
};

const editor = await openEditor({ files, aids: false });
after(editor.close);
await editor.showRuns();
const { model } = editor;
const { approve, button, fromBell, review } = handsOn(editor);
const scenario = (name, body) => test(name, (t) => editor.scenario(t, body));
const shows = (text) => editor.webview().getByText(text).first().waitFor();

scenario("a reload after a notification has faded interrupts the run, and offers to resume it", async () => {
  model.respond(() => (model.requests.length === 1 ? gate() : "In the end."));
  await approve("quick.dwf.ts");
  await editor.notification("quick completed").waitFor();
  await editor.notification("quick completed").waitFor({ state: "hidden" });
  await approve("slow.dwf.ts");
  await until(() => model.requests.length === 1);
  await button("Stop run").waitFor();
  await editor.reload();
  await editor.row(/^slow, interrupted/).waitFor();
  await editor.row(/^quick, completed/).waitFor();
  await fromBell("slow was interrupted", "Resume");
  await shows("In the end.");
});

scenario("a run survives a reload at each of its stages", async () => {
  const thinking = () => model.requests.filter(({ prompt }) => prompt.includes("Think.")).length;
  model.respond(({ prompt, results }) => {
    if (prompt.includes("Think.")) return thinking() === 1 ? gate() : "Thought.";
    return results.length > 0 ? "Built." : call("run_command", { command: "echo x >> built.txt" });
  });
  const reloadAndResume = async () => {
    await editor.reload();
    await button("Resume").click();
  };

  await review("stages.dwf.ts");
  await button("Approve and run").waitFor();
  await editor.reload();
  await button("Approve and run").click();

  await until(() => thinking() === 1);
  await button("Stop run").waitFor();
  await reloadAndResume();

  await button("Answer").waitFor();
  await reloadAndResume();
  await button("Answer").click();
  await editor.option("Green").click();

  await shows("needs permission");
  await reloadAndResume();
  await button("Decide").click();
  await editor.dialogAction("Allow Once");

  await until(() => editor.read("starts.txt") === "x");
  await editor.reload();
  editor.write({ go: "" });
  await button("Resume").click();
  await editor.dialogAction("Run Again and Resume");

  await editor.row(/^stages, stopped, needs you/).waitFor();
  await editor.reload();
  await editor.statusBar.getByText("Workflow needs you").click();
  await fromBell("Deploy, then resume.", "Resume");

  await button("Fill").waitFor();
  await reloadAndResume();
  await button("Fill").click();
  await editor.quickInput.getByText("Give a value").click();
  await editor.quickInput.getByText("Add it up.").waitFor();
  await editor.type("42");
  await editor.press("Enter");

  await shows("Green 42");
  await editor.reload();
  await shows("Green 42");
  assert.deepEqual([thinking(), model.requests.length], [2, 4]);
  assert.deepEqual([editor.read("built.txt"), editor.read("starts.txt")], ["x\n", "xx"]);
});

scenario("a window that goes without telling its host leaves a run that can be resumed", async () => {
  model.respond(() => (model.requests.length === 1 ? gate() : "After all."));
  await approve("slow.dwf.ts");
  await until(() => model.requests.length === 1);
  await button("Stop run").waitFor();
  await editor.page.evaluate(() =>
    addEventListener("beforeunload", () => (WebSocket.prototype.send = () => {}), { capture: true }),
  );
  await editor.reload();
  assert.match(editor.logs(/remoteexthost\.log$/), /disconnected for too long/);
  await fromBell("slow was interrupted", "Resume");
  await shows("After all.");
});

scenario("an owner that does not answer blanks neither its own run nor the others", async () => {
  const owner = spawn(process.execPath, [path.join(ROOT, "dist/cli.js"), "run", "held.dwf.ts", "--yes"], {
    cwd: editor.workspace,
    env: { ...process.env, DWF_HOME: editor.dwfHome },
    stdio: "ignore",
  });
  try {
    await editor.row(/^held, needs you/).waitFor();
    owner.kill("SIGSTOP");
    await editor.reload();
    await editor.row(/^Still there\?/).waitFor();
    await approve("quick.dwf.ts");
    await editor.row(/^quick, completed/).waitFor();
  } finally {
    owner.kill("SIGKILL");
  }
  await editor.row(/^held, interrupted/).waitFor();
});
