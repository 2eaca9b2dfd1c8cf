import assert from "node:assert/strict";
import { openPanel } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { until } from "./rig.mjs";

const files = {
  "mistakes.dwf.ts": `/* zcode-workflow
description: Search the sources
args:
  pattern: { type: string, default: "src/**/*.ts" }
  depth:
    type: number
    required: true

*/
phase("Search");
const found = await files.grep("TODO", args.pattern);
await world.run("git status");
await sleep(1000);
await world.run("npm", ["test"], { cwd: "web", env: { CI: "1" } });
const depth = \`\${args.dept} deep\`;
return await agent("Reader").ask(\`Sum up \${found}, \${depth}\`);
`,
  "release.dwf.ts": `phase("Test");
const fixer = agent("Fixer");
for (let round = 0; round < 3 && (await world.run("npm", ["test"])).exitCode !== 0; round++) {
  await fixer.ask("Mend the tests");
}
phase("List");
await sleep(5000);
const listed = await world.run("gh", ["pr", "list", "--json", "title"], { cwd: "web", env: { GH_PAGER: "cat" } });
const titles: string[] = JSON.parse(listed.stdout);
phase("Write");
return await Promise.all(titles.map((title) => agent(\`Writer: \${title}\`, { readOnly: true }).ask(title)));
`,
};

const scenario = scenariosIn({ files });

scenario(
  "a script's mistakes are shown and fixed, and its header is coloured and completed",
  async (editor) => {
    const line = (text) => editor.page.locator(".view-line").filter({ hasText: text });
    const colourOf = (text, word) => line(text).getByText(word).first().getAttribute("class");
    await editor.openFile("mistakes.dwf.ts");
    await editor.command("Problems: Focus on Problems View");
    for (const message of ["There is no shell", "[object Object]", 'Did you mean "depth"'])
      await editor.problems.filter({ hasText: message }).waitFor();
    await until(async () => (await editor.decorations()).includes("command#2"));
    // The glob's `*/` lies between these two keys.
    await until(
      async () => (await colourOf("sources", "description")) === (await colourOf("required", "required")),
    );
    assert.notEqual(await colourOf("required", "required"), await colourOf("zcode-workflow", /zcode/));

    const { keyboard } = editor.page;
    await editor.screenshot("authoring-mistakes");
    await editor.problems.filter({ hasText: "Did you mean" }).dblclick();
    // The editor drops a request for fixes that comes just after the cursor has moved.
    await until(async () => {
      await keyboard.press("Shift+Alt+Period");
      await line(/args\.depth/).waitFor({ timeout: 10_000 });
      return true;
    });
    await line("required").click();
    await keyboard.press("ArrowDown");
    await keyboard.insertText("    ");
    await keyboard.press("Control+Space");
    await editor.page.locator(".suggest-widget .monaco-list-row").filter({ hasText: "advanced" }).waitFor();
    await editor.screenshot("authoring-header-completion");
    await keyboard.press("Escape");
    await editor.revert();
    await editor.command("View: Toggle Panel Visibility");
  },
);

scenario(
  "a rehearsal gives a range, blames the skipped command, and lists what it missed",
  async (editor, panel) => {
    async function expectForecast(name) {
      await panel.text(/Estimate: 0 to 3 asks, 0 to 18 requests/).waitFor();
      await panel.text(/Asks: 0–3 to Fixer/).waitFor();
      await panel.text(/likely cause is.*gh pr list.*skipped/).waitFor();
      await panel.text(/Phase "Write": the rehearsal ended before it/).waitFor();
      await editor.screenshot(name);
      await panel.assertSound(name);
    }
    await openPanel(editor, "release.dwf.ts");
    assert.match(await panel.section("Commands").innerText(), /cd web && GH_PAGER=cat gh pr list/);
    await panel.button("Rehearse").click();
    await expectForecast("authoring-forecast");
    assert.match(await panel.section("What will happen").innerText(), /Fixer\s+≈ 0–3/);
    await editor.command("View: Close All Editor Groups");

    await openPanel(editor, "release.dwf.ts", "Workflows: Rehearse Workflow");
    await panel.button("Start rehearsal").click();
    await editor.tab(/Rehearsal: release/).waitFor();
    await expectForecast("authoring-rehearsal");
  },
);
