import assert from "node:assert/strict";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, until } from "./rig.mjs";

const NAMES = ["parser", "printer", "lexer"];
const files = {
  ...Object.fromEntries(NAMES.map((name) => [`src/${name}.txt`, "old\n"])),
  "renew.dwf.ts": `phase("Renew each part");
await Promise.all(${JSON.stringify(NAMES)}.map(async (name) => {
  const tree = worktree(\`Part: \${name}\`);
  await agent(\`Author: \${name}\`, { worktree: tree }).ask(\`Renew the \${name}\`);
  const test = await tree.run("grep", ["-q", "new parser", \`src/\${name}.txt\`]);
  if (test.exitCode === 0) await tree.merge();
}));\n`,
};
const scenario = scenariosIn({ files });

scenario(
  "worktrees are drawn and listed, and one that was left is merged or discarded",
  async (editor, panel) => {
    editor.model.respond((request) => {
      const name = /Renew the (\w+)/.exec(JSON.stringify(request))[1];
      return request.results.length > 0
        ? "ok"
        : call("edit_file", { path: `src/${name}.txt`, oldText: "old", newText: `new ${name}` });
    });
    await editor.runWorkflow("renew.dwf.ts");
    await panel.text("The changes in 2 worktrees were not merged").waitFor();
    assert.deepEqual(
      NAMES.map((name) => editor.read(`src/${name}.txt`)),
      ["new parser\n", "old\n", "old\n"],
    );
    await panel.tab(/^Worktrees/).click();
    await panel.assertSound("worktrees");
    await editor.screenshot("worktrees");

    await panel.button("Merge").first().click();
    await until(() => editor.read("src/printer.txt") === "new printer\n");
    await until(async () => (await panel.button("Discard").count()) === 1);
    await panel.button("Discard").click();
    await editor.dialogAction("Discard");
    await panel.text("discarded").waitFor();
    await panel.button("src/lexer.txt").click();
    await editor.page.locator(".monaco-diff-editor").getByText("new lexer").first().waitFor();
    await editor.screenshot("worktrees-diff");
    assert.equal(editor.read("src/lexer.txt"), "old\n");
  },
);
