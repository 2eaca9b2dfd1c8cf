// What the user is asked to decide: it takes no focus, decides only what it shows, and does no harm once outdated.
import assert from "node:assert/strict";
import { photograph } from "./looks.mjs";
import { openPanel } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, gate, until } from "./rig.mjs";

const reader = (readOnly, words) =>
  `return await agent("Reader", { readOnly: ${readOnly} }).ask("${words}");\n`;
const SAVED = "/* zcode-workflow\ndescription: Counts.\n*/\nreturn 1;\n";
const files = {
  "changing.dwf.ts": reader(true, "Look around."),
  "ratio.dwf.ts": `/* zcode-workflow
description: Takes a number.
args:
  ratio: { type: number }
*/
return await agent("Reader").ask(\`Ratio \${args.ratio}\`);\n`,
  "curious.dwf.ts": 'return await agent("Migrator").ask("Migrate.");\n',
  "pair.dwf.ts": "await Promise.all([0, 1].map((n) => agent(`Builder ${n}`).ask(`You are ${n}.`)));\n",
  "costly.dwf.ts": "for (let n = 0; n < 12; n++) await agent().ask(`Step ${n}`);\n",
  "deploy.dwf.ts": 'await stopRun("Deploy, then resume.");\nawait stopRun("Check it, then resume.");\n',
  "broken.dwf.ts": 'const count: number = "x";\n',
  ".zcode/workflows/count.dwf.ts": SAVED,
};
const scenario = scenariosIn({ files });

scenario(
  "each new version of a script is shown as a diff and accepted before it can run",
  async (editor, panel) => {
    editor.model.respond(() => "Done.");
    const approve = panel.button("Approve and run");
    const change = (line) => panel.role("group", "Changes to the script").getByText(line);
    await openPanel(editor, "changing.dwf.ts");
    await approve.click({ trial: true });
    await panel.role("list", "Terms").getByText("Subagents only read").waitFor();

    editor.write({ "changing.dwf.ts": reader(true, "Look closely.") });
    await change(/^\+.*Look closely/).waitFor();
    assert.equal(await approve.isDisabled(), true);
    await panel.button("Accept changes").click();
    await approve.click({ trial: true });

    editor.write({ "changing.dwf.ts": reader(false, "Look closely. Then delete it all.") });
    await change(/^\+.*readOnly: false.*delete it all/).waitFor();
    await change(/^-.*readOnly: true.*Look closely/).waitFor();
    await approve.click({ force: true });
    await panel.role("list", "Terms").getByText("Subagents may edit files").waitFor();
    await panel.assertSound("a changed script");
    await photograph(editor, "changed");
    await panel.button("Accept changes").click();

    // Changed while no extension host is there to see it.
    editor.page.once("load", () => editor.write({ "changing.dwf.ts": reader(false, "Tidy up.") }));
    await panel.reloadWindow();
    await change(/^\+.*Tidy up/).waitFor();
    assert.deepEqual([await approve.isDisabled(), editor.model.requests], [true, []]);
    await panel.button("Accept changes").click();
    await approve.click();
    await editor.notification("changing completed").waitFor();
    assert.deepEqual(
      editor.model.requests.map(({ prompt }) => prompt.includes("Tidy up.")),
      [true],
    );
  },
);

scenario("an open panel keeps what was typed, and takes a new default model", async (editor, panel) => {
  editor.model.respond(() => "Done.");
  await openPanel(editor, "ratio.dwf.ts");
  await panel.role("textbox", "ratio").fill(".5");
  await openPanel(editor, "ratio.dwf.ts");
  assert.equal(await panel.role("textbox", "ratio").inputValue(), ".5");
  await editor.configure({ "dwf.model": "scripted/small" });
  await panel.role("list", "Terms").getByText("scripted/small").waitFor();
  await photograph(editor, "approval");
  await panel.button("Approve and run").click();
  await editor.notification("ratio completed").waitFor();
  await editor.configure({});
  assert.match(editor.model.requests[0].prompt, /Ratio 0\.5/);
  assert.equal(editor.model.requests[0].model, "small");
});

scenario(
  "a question leaves the focus in the terminal, and shows where its suggestions differ",
  async (editor, panel) => {
    const { page, model } = editor;
    const start =
      "Migrate the orders table in one transaction during the night, with the services stopped, ".repeat(2);
    const question = call("escalate", {
      question: "How should the table be migrated?",
      context: `${"Three services read the column, and none of them has a test. ".repeat(3)}Billing is the oldest.`,
      suggestions: [`${start}and keep the old column`, `${start}and drop the old column`],
    });
    const asking = gate();
    model.respond(({ results }) => results[0] ?? asking);
    const typeHalfACommand = async () => {
      await editor.runWorkflow("curious.dwf.ts");
      await panel.drawn();
      await editor.command("Terminal: Create New Terminal");
      // The shell takes a while to start, and the palette hands the focus back to the run view as it closes.
      await until(async () => {
        await page.locator(".terminal-wrapper.active .xterm").click();
        await page.keyboard.type("echo yes > ready.txt\n");
        return until(() => editor.read("ready.txt"), 10_000);
      });
      await page.locator(".terminal-wrapper.active .xterm").click();
      await page.keyboard.type("echo before");
    };
    // Even after a failure, since a request left open would hold up the replies of later tests.
    await typeHalfACommand().finally(() => asking.open(question));
    await editor.notification("Migrator asks: How should").waitFor();
    await page.keyboard.type(" after > typed.txt\n");
    await until(() => editor.read("typed.txt") === "before after\n");
    assert.equal(model.requests.length, 1);
    await editor.command("Terminal: Kill All Terminals");

    await editor.openQuestion("Migrator asks: How should");
    await editor.quickInput.getByText("the oldest.").waitFor();
    await photograph(editor, "question");
    await editor.quickInput.getByText("…drop the old column").click();
    await editor.notification("curious completed").waitFor();
    assert.ok(model.requests[1].results[0].includes(`${start}and drop the old column`));
  },
);

/** Resolves, once both subagents wait, to the number of the one that is put to the user first. */
async function wantCommands(editor, panel, commands) {
  editor.model.respond(({ prompt, results }) =>
    results.length > 0 ? "Done." : call("run_command", { command: commands[/You are (\d)/.exec(prompt)[1]] }),
  );
  await editor.runWorkflow("pair.dwf.ts");
  await panel
    .ask(/waiting for your permission/)
    .nth(1)
    .waitFor();
  return Number(/Builder (\d)/.exec(await editor.notification("wants to run").innerText())[1]);
}

scenario("Allow Once runs a command once, though two subagents want it", async (editor, panel) => {
  const command = "echo x >> ran.txt";
  const first = await wantCommands(editor, panel, [command, command]);
  await photograph(editor, "permission");
  await editor.notificationAction(`Builder ${first}`, "Allow Once");
  await editor.notificationAction(`Builder ${1 - first}`, "Deny");
  await editor.notification("pair completed").waitFor();
  assert.equal(editor.read("ran.txt"), "x\n");
});

scenario("Deny refuses only the command that it shows", async (editor, panel) => {
  const commands = ["git log --all", "git log --format=%s"];
  const first = await wantCommands(editor, panel, commands);
  await editor.notificationAction(commands[first], "Deny");
  await editor.notificationAction(commands[1 - first], "Allow Once");
  await editor.notification("pair completed").waitFor();
  const results = editor.model.requests.flatMap(({ results }) => results);
  assert.deepEqual(results.map((text) => /user said no|Start/.exec(text)[0]).sort(), [
    "Start",
    "user said no",
  ]);
});

scenario("a budget takes a typed amount, and an old notification cannot lower it", async (editor, panel) => {
  editor.model.respond(() => "Done.");
  await openPanel(editor, "costly.dwf.ts");
  await panel.role("spinbutton", "Request budget").fill("2");
  await panel.button("Approve and run").click();
  const old = "having used 2 of 2 requests. Nothing";
  await editor.notification(old).waitFor();
  await panel.button("Raise budget and resume").click();
  await editor.option("Type an amount above 2 requests").waitFor();
  await photograph(editor, "budget");
  await editor.type("7");
  // What was typed outlasts a click elsewhere.
  await panel.tab("Asks").click();
  await editor.option("7 requests").waitFor();
  await editor.press("Enter");
  await editor.notification("having used 7 of 7 requests").waitFor();

  await editor.notificationAction(old, "Double Budget and Resume");
  await editor.notification("The budget has been raised since").waitFor();
  await panel.text(/^7 of 7$/).waitFor();
  await editor.notificationAction("7 of 7 requests", "Double Budget and Resume");
  await editor.notification("costly completed").waitFor();
  await editor.showRuns();
  await editor.row(/^costly, completed, 12\/12/).waitFor();
  assert.equal(editor.model.requests.length, 12);
});

scenario(
  "stopRun notifies and needs you, and its old notification does not answer the next",
  async (editor, panel) => {
    const needsYou = editor.statusBar.getByRole("button", { name: "Workflow needs you" });
    await editor.showRuns();
    await editor.runWorkflow("deploy.dwf.ts");
    await editor.notification("deploy needs you: Deploy, then resume.").waitFor();
    await editor.row(/^deploy, stopped, needs you/).waitFor();
    await needsYou.waitFor();
    await photograph(editor, "pause");

    await panel.button("Resume").dblclick();
    await editor.notification("Check it, then resume.").waitFor();
    await editor.notificationAction("Deploy, then resume.", "Resume");
    await editor.notification("no longer waiting").waitFor();
    await editor.notificationAction("Check it, then resume.", "Leave Stopped");
    await needsYou.waitFor({ state: "hidden" });
    await panel.button("Resume").click();
    await editor.notification("deploy completed").waitFor();
    assert.equal(await editor.notification(/process|already running|is working/).count(), 0);
  },
);

scenario(
  "a throttled run says that it waits for its provider, and when it tries again",
  async (editor, panel) => {
    editor.model.respond(() => ({ error: "rateLimited" }));
    await editor.showRuns();
    await editor.runWorkflow("curious.dwf.ts");
    await editor.row(/^curious, waiting for provider.*Next try in \d+s/).waitFor();
    await editor.statusBar.getByText("waiting for provider").waitFor();
    await panel.text(/Next try in \d+s.*Please wait a moment/).waitFor();
    await panel
      .ask(/waiting for the model's provider/)
      .locator(".codicon-watch")
      .waitFor();
    assert.equal(await editor.statusBar.getByText("needs you").count(), 0);
    await editor.screenshot("throttled");
    editor.model.respond(() => "Done.");
    await editor.notification("curious completed").waitFor();
  },
);

scenario("a saved workflow that replaces itself can still be saved from its editor", async (editor) => {
  const { page } = editor;
  const saved = () => editor.read(".zcode/workflows/count.dwf.ts");
  await editor.openFile("count.dwf.ts");
  await editor.code.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("// First edit\n");
  await editor.command("Workflows: Save Workflow…");
  await editor.quickInput.getByText("The name to run it by").waitFor();
  await editor.type("count.dwf.ts");
  await editor.press("Enter");
  await editor.choose("This project");
  await editor.dialogAction("Replace");
  await editor.notification("Saved as count.").waitFor();
  assert.equal(saved(), `${SAVED}// First edit\n`);

  await editor.code.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText("// Second edit\n");
  await page.keyboard.press("ControlOrMeta+S");
  await until(() => saved() === `${SAVED}// First edit\n// Second edit\n`);

  await editor.openFile("broken.dwf.ts");
  await editor.command("Workflows: Save Workflow…");
  await editor.notification("Nothing was saved. broken.dwf.ts:1:7").waitFor();
});
