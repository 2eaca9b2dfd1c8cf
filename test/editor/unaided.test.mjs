// Whole runs with none of the rig's aids. Notifications fade and cover things, every click is a real one at the
// place where its target shows, and request ids are the editor's own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, gate, openEditor, until } from "./rig.mjs";

const files = {
  "sum.js": "export const sum = (a, b) => a - b;\n",
  "fix.dwf.ts": `const fix = await agent("Fixer").ask("Fix the sum.");
await artifact.markdown("report", \`# Fixed\\n\\n\${fix}\`);\n`,
  "many.dwf.ts": `const numbers = Array.from({ length: 60 }, (_, at) => at);
const echo = (half: number[]) => Promise.all(half.map((n) => agent(\`Echo \${n}\`).ask(\`Say <\${n}>\`)));
const echoes = [...(await echo(numbers.slice(0, 30))), ...(await echo(numbers.slice(30)))];
return echoes.every((said, n) => said === String(n)) ? "All match" : "Crossed";\n`,
};

const editor = await openEditor({ files, aids: false });
after(editor.close);
const { model, page } = editor;
const button = (name) => editor.webview().getByRole("button", { name, exact: true });

async function approve(script) {
  await page.keyboard.press("Control+P");
  await editor.type(script);
  await editor.option(script).click();
  await editor.tab(script).waitFor();
  await page.locator(".editor-actions").getByRole("button", { name: "Run Workflow" }).click();
  await button("Approve and run").click();
}

test("a run is approved, answered, read and undone", (t) =>
  editor.scenario(t, async () => {
    const steps = [
      call("escalate", { question: "Add or subtract?", suggestions: ["Add", "Subtract"] }),
      call("edit_file", { path: "sum.js", oldText: "a - b", newText: "a + b" }),
      "Now it adds.",
    ];
    model.respond(({ results }) => steps[results.length]);
    await approve("fix.dwf.ts");
    await editor.option("Add").click();
    await editor.notification("fix completed").waitFor();
    assert.equal(editor.read("sum.js"), "export const sum = (a, b) => a + b;\n");

    await editor
      .webview()
      .getByRole("tab", { name: /^Changes/ })
      .click();
    await button("Undo edits").click();
    await editor.dialogAction("Undo Changes");
    await until(() => editor.read("sum.js") === files["sum.js"]);
  }));

test("a fan-out is stopped and resumed, and each ask gets its own reply", (t) =>
  editor.scenario(t, async () => {
    const echo = ({ prompt }) => /<(\d+)>/.exec(prompt)[1];
    model.respond((request) => (Number(echo(request)) < 30 ? echo(request) : gate()));
    await approve("many.dwf.ts");
    await editor.webview().getByText("30 of 60").first().waitFor();
    await button("Stop run").click();
    await button("Resume").waitFor();
    model.respond(echo);
    await button("Resume").click();
    await editor.webview().getByText("All match").first().waitFor();
    assert.equal(model.requests.length, 30);
  }));
