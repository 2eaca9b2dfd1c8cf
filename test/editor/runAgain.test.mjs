// The one way to go again: the script as it is now, with what still holds.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { photograph } from "./looks.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { until } from "./rig.mjs";

const failing = (ending) => `const word = await agent("Greeter").ask("Say hello.");\n${ending}\n`;
const holes = (name, ending) => `const ${name} = 20;
const total = await hole<number>("Total", "Add it up.");
const extra = await hole<number>("Extra", "Any more?");
${ending}\n`;
const files = {
  "failing.dwf.ts": failing('throw new Error("Not written yet.");'),
  "gaps.dwf.ts": holes("base", "return `Sum ${total + extra}`;"),
};
const scenario = scenariosIn({ files });

scenario(
  "Run again takes the fixed script, reuses the ask, and takes over the tab",
  async (editor, panel) => {
    editor.model.respond(() => "Hello");
    await editor.runWorkflow("failing.dwf.ts");
    await editor.notification("Not written yet").waitFor();
    editor.write({ "failing.dwf.ts": failing("return `${word}, at last`;") });
    await editor.openFile("failing.dwf.ts");
    await editor.code.getByText("at last").waitFor();
    await editor.tab("Run: failing").click();
    await panel.button("Run again").click();
    await panel
      .section("Changes to the script")
      .getByText(/^\+return.*at last/)
      .waitFor();
    await photograph(editor, "again");
    await panel.button("Approve and run").click();
    await panel.text("Hello, at last").waitFor();
    assert.equal(editor.model.requests.length, 1);
    await until(async () => (await editor.tab(/Run( again)?: failing/).count()) === 1);

    await editor.tab("failing.dwf.ts").click({ button: "middle" });
    fs.rmSync(path.join(editor.workspace, "failing.dwf.ts"));
    await panel.button("Run again").click();
    await panel.text("this is the copy that the run stored").waitFor();
    await panel.button("Start from scratch").click();
    await photograph(editor, "scratch");
    await panel.button("Approve and run").click();
    await until(() => editor.model.requests.length === 2);
    await panel.text("Hello, at last").waitFor();
    await until(async () => (await editor.tab(/Run( again)?: failing/).count()) === 1);

    await editor.showRuns();
    await editor.rowMenu(/^failing, completed/, "Delete Run");
    await editor.dialogAction("Delete");
    await editor.tab("Run: failing").waitFor({ state: "detached" });
  },
);

scenario(
  "Run again keeps the code and the value that filled holes, or warns that it cannot",
  async (editor, panel) => {
    const { page } = editor;
    await editor.runWorkflow("gaps.dwf.ts");
    await editor.notificationAction('its step "Total"', "Fill Hole");
    await editor.quickInput.getByText("Write the code").click();
    await editor.code.getByText("Write this step here").waitFor();
    await page.keyboard.insertText('if (base < 0) await world.run("node", ["-v"]); return base + 1;');
    // An edit renews the lens, and a click on the old one is lost.
    await until(async () => {
      await page.getByText("Fill the hole with this code").click({ timeout: 5000 });
      await editor.notification('Code for "Total"').waitFor({ timeout: 15_000 });
      return true;
    });
    await editor.notificationAction('Code for "Total"', "Approve and Continue");
    await editor.notificationAction('its step "Extra"', "Fill Hole");
    await editor.quickInput.getByText("Give a value").click();
    await editor.quickInput.getByText("Any more?").waitFor();
    await editor.type("21");
    await panel.pressInQuickPick("Any more?", "Enter");
    await editor.notification("gaps completed").waitFor();

    const runAgainAs = async (source, mark) => {
      editor.write({ "gaps.dwf.ts": source });
      await editor.openFile("gaps.dwf.ts");
      await editor.code.getByText(mark).first().waitFor();
      await editor.command("Workflows: Run Again");
    };
    await runAgainAs(holes("base", "return `Twice ${2 * (total + extra)}`;"), "Twice");
    await panel.text('The hole "Total" keeps the code').waitFor();
    await panel.role("list", "Terms").getByText("Runs 1 command").waitFor();
    await panel.button("Approve and run").click();
    await panel.text("Twice 84").waitFor();

    await runAgainAs(holes("renamed", "return total + extra + renamed;"), "renamed");
    await panel.text('The code that filled "Total" no longer fits').waitFor();
  },
);
