// Whole runs with none of the rig's aids. Notifications fade and cover things, every click is a real one at the
// place where its target shows, and request ids are the editor's own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { call, gate, openEditor, until } from "./rig.mjs";
import { handsOn } from "./unaidedKit.mjs";

const files = {
  "sum.js": "export const sum = (a, b) => a - b;\n",
  "fix.dwf.ts": `const fix = await agent("Fixer").ask("Fix the sum.");
await artifact.markdown("report", \`# Fixed\\n\\n\${fix}\`);\n`,
  "chain.dwf.ts": 'for (const n of [1, 2, 3]) await agent().ask(`Step <${n}>`);\nreturn "All three";\n',
  "many.dwf.ts": `const numbers = Array.from({ length: 60 }, (_, at) => at);
const echo = (half: number[]) => Promise.all(half.map((n) => agent(\`Echo \${n}\`).ask(\`Say <\${n}>\`)));
const echoes = [...(await echo(numbers.slice(0, 30))), ...(await echo(numbers.slice(30)))];
return echoes.every((said, n) => said === String(n)) ? "All match" : "Crossed";\n`,
};

const editor = await openEditor({ files, aids: false });
after(editor.close);
const { model } = editor;
const { approve, button, fromBell } = handsOn(editor);

test("a run is approved, answered, read and undone", (t) =>
  editor.scenario(t, async () => {
    const steps = [
      call("escalate", { question: "Add or subtract?", suggestions: ["Add", "Subtract"] }),
      call("edit_file", { path: "sum.js", oldText: "a - b", newText: "a + b" }),
      "Now it adds.",
    ];
    model.respond(({ results }) => steps[results.length]);
    await approve("fix.dwf.ts");
    await editor.statusBar.getByText("Workflow needs you").click();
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

test("a provider that goes away and comes back costs no finished ask", (t) =>
  editor.scenario(t, async () => {
    const answered = [];
    const [outage, withdrawal] = [gate(), gate()];
    let isDown = true;
    model.respond(async ({ prompt }) => {
      const step = /<(\d)>/.exec(prompt)[1];
      if (step === "2" && isDown) return { error: "network" };
      if (step === "2") {
        outage.open();
        await withdrawal;
      }
      answered.push(step);
      return "Done.";
    });
    await approve("chain.dwf.ts");
    await editor
      .webview()
      .getByText(/Next try in \d+s.*ERR_CONNECTION_RESET/)
      .waitFor();
    isDown = false;
    await outage;

    // Now its models are withdrawn, as when the user is signed out.
    await editor.configure({ "scripted.offline": true });
    withdrawal.open();
    await editor.webview().getByText("scripted/large is no longer available").waitFor();
    await button("Resume").click();
    await editor.notification(/not available|sign in/i).waitFor();
    await editor.screenshot("provider-gone");
    await editor.configure({});
    await fromBell("chain stopped", "Resume");
    await editor.webview().getByText("All three").first().waitFor();
    assert.deepEqual(answered, ["1", "2", "3"]);
  }));
