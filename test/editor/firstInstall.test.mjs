// A newcomer follows the walkthrough of the installed package, with none of the rig's aids.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openEditor, submit, until } from "./rig.mjs";
import { handsOn } from "./unaidedKit.mjs";

test("the walkthrough leads to a finished run", async (t) => {
  const editor = await openEditor({
    files: { "README.md": "# Sums\n", "sum.js": "export const sum = (a, b) => a + b;\n" },
    settings: { "dwf.model": undefined },
    aids: false,
  });
  t.after(editor.close);
  const { model, page } = editor;
  const { button, command } = handsOn(editor);
  const step = async (title, action) => {
    await until(async () => {
      await command("Welcome: Open Walkthrough...");
      await editor.option("Get Started with Dynamic Workflows").click({ timeout: 10_000 });
      await page.locator(".getting-started-step", { hasText: title }).waitFor({ timeout: 10_000 });
      return true;
    });
    const item = page.locator(".getting-started-step", { hasText: title });
    if ((await item.getAttribute("aria-expanded")) !== "true") await item.click();
    await editor.screenshot(`walkthrough-${action}`);
    await item.getByRole("button", { name: action }).click();
  };
  model.respond(({ prompt }) =>
    prompt.includes("Take a quick look")
      ? submit({ summary: "It adds numbers.", overview: "There is one file.", paths: ["sum.js"] })
      : submit({ purpose: "It holds the sum.", advice: "Start here." }),
  );

  await editor.scenario(t, async () => {
    // In its very first session, the editor shows its own walkthrough in place of any other.
    await editor.reload();
    await step("Write a workflow", "New Workflow");
    await editor.quickInput.getByText("Its name").waitFor();
    await editor.press("Enter");
    await editor.tab("my-workflow.dwf.ts").waitFor();

    await step("Rehearse it for free", "Rehearse Workflow");
    await button("Start rehearsal").click();
    await editor.notification("Rehearsal of my-workflow completed").waitFor();
    assert.deepEqual(model.requests, []);

    await step("Choose a model", "Select Default Model");
    await editor.option("Scripted Large").click();

    await step("Approve and run", "Run Workflow");
    await button("Approve and run").click();
    await editor.webview().getByText("It adds numbers.").first().waitFor();
    assert.ok(model.requests.every((request) => request.model === "large"));
    await editor.screenshot("walkthrough-result");

    await step("Follow, resume and run again", "Show Runs");
    await editor.row(/^my-workflow, completed/).waitFor();
    await command("Workflows: Open Manual");
    await editor.webview().getByRole("heading", { name: "A first run" }).waitFor();
  });

  const extensions = process.env.DWF_TEST_EXTENSIONS;
  const ours = fs.readdirSync(extensions).find((name) => name.includes("workflows"));
  for (const name of ["readme.md", "changelog.md"])
    assert.doesNotMatch(fs.readFileSync(path.join(extensions, ours, name), "utf8"), /\]\((?!https:)/);
});
