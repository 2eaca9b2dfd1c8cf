import assert from "node:assert/strict";
import { AUDIT, openPanel, SOURCES, THEMES, wideScript } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { until } from "./rig.mjs";

const simple = (words) => `phase("Greet");\nreturn await agent("Greeter").ask("${words}");\n`;
const MARKUP = "<img src=https://example.invalid/x.png> <b>很长的阶段名称</b> " + "unbroken".repeat(12);
const files = {
  ...SOURCES,
  "audit.dwf.ts": AUDIT,
  "edited.dwf.ts": simple("Say hello"),
  "typed.dwf.ts": simple("Say hello"),
  "named.dwf.ts": `/* zcode-workflow
description: Names a model.
args:
  topic: { type: string, required: true }
*/
return await agent("Writer", { model: "elsewhere/big" }).ask(\`Write about \${args.topic}\`);\n`,
  "long.dwf.ts": wideScript(15),
  "markup.dwf.ts": `phase("${MARKUP}");\nawait world.run("git", ["${MARKUP}"]);\nreturn await agent("${MARKUP}").ask("${MARKUP}");\n`,
};

const scenario = scenariosIn({ files });

scenario(
  "the panel says what will happen, and a rehearsal turns a fan-out into an estimate",
  async (editor, panel) => {
    editor.model.respond(() => "unused");
    await openPanel(editor, "audit.dwf.ts");
    const outline = panel.section("What will happen");
    assert.deepEqual(await outline.locator("strong").allTextContents(), [
      "Find the sources",
      "Review each file",
      "Sum up",
    ]);
    await outline.getByText("depends on data").waitFor();
    assert.match(
      await panel.section("Commands").innerText(),
      /git log "--format=%s by %an" ‹-\$\{paths\.length\}›/,
    );
    assert.match(await panel.section("Deliverables").innerText(), /Findings by file \(live chart\)/);
    await until(async () => (await panel.role("combobox", "Model").inputValue()) === "scripted/large");
    assert.match(
      await panel.role("list", "Terms").innerText(),
      /Runs 1 command[^]*may edit files[^]*200 requests/,
    );

    await panel.role("spinbutton", "Request budget").fill("2");
    await panel.button("Rehearse").click();
    await panel.text(/Estimate: (\d to )?\d asks, \d to \d+ requests/).waitFor();
    await panel.text(/3 to Reviewer/).waitFor();
    await panel.text(/A budget of 2 requests would stop the run early/).waitFor();
    assert.equal(editor.model.requests.length, 0);

    await panel.role("textbox", "depth").fill("deep");
    await panel.text(/"depth" must be a number/).waitFor();
    assert.equal(await panel.button("Approve and run").isDisabled(), true);
    assert.equal(await panel.frame.getByText("Estimate:").count(), 0);
  },
);

scenario("graphs can be switched, folded, zoomed, copied and walked by keyboard", async (editor, panel) => {
  await openPanel(editor, "audit.dwf.ts");
  await panel.tile(/^Editor.*may not run/).waitFor();
  await panel.tile(/^Reviewer.*depends on data/).waitFor();
  assert.match(
    await panel.role("list", "Legend").innerText(),
    /passes its result[^]*many at once[^]*may not run/,
  );

  assert.deepEqual(await panel.frame.locator(".lane-title").allInnerTexts(), [
    "Workspace",
    "Reviewer",
    "Editor",
  ]);

  await panel.tile("Review each file").press("Enter");
  await panel.tile(/^Review each file 1 step/).waitFor();
  assert.equal(await panel.tile(/^Reviewer/).count(), 0);
  await panel.focused(/^Review each file/).press("Enter");
  await panel.tile(/^Reviewer/).waitFor();
  await panel.drawn();

  const width = async () => (await panel.tile(/^Reviewer/).boundingBox()).width;
  const fitted = await width();
  await panel.button("Zoom in").click();
  await until(async () => (await width()) > fitted);
  await panel.button("Fit").click();
  await until(async () => (await width()) <= fitted);

  await panel.tab("Causal").press("ArrowRight");
  await panel.tile("Finish").waitFor();
  await panel.focused("Control").press("ArrowRight");
  await panel.tile("Finish").waitFor({ state: "detached" });
  await panel.tile(/^Editor/).waitFor();
  await panel.button("Copy as Mermaid").click();
  await until(async () =>
    /^flowchart[^]*Editor/.test(await editor.page.evaluate(() => navigator.clipboard.readText())),
  );
  await panel.tab("Script").click();
  await panel.text("const findings = found.flat();").waitFor();

  await panel.tab("Causal").click();
  await panel.tile("Review each file").press("ArrowDown");
  await panel.focused(/^Reviewer/).press("Enter");
  assert.match(
    await panel.role("region", "Selected step").innerText(),
    /Review \$\{path\} for[^]*issue: string +\/\/ What goes wrong/,
  );
  await editor.page.locator(".monaco-editor .selected-text").first().waitFor();
});

scenario(
  "a long graph draws only what is near the view, and the keyboard still reaches its end",
  async (editor, panel) => {
    await openPanel(editor, "long.dwf.ts");
    await panel.tile(/^Stage 0 20 steps/).waitFor();
    await panel.button("Show everything").click();
    await panel
      .tile(/^Worker 0\.0/)
      .first()
      .waitFor();
    await panel.drawn();
    assert.ok((await panel.frame.locator(".tile").count()) < 150);
    await panel.tile("Stage 0").press("End");
    await panel.focused(/^Worker 14\.3.*Turn 4/).waitFor();
    await panel.tile("Stage 14").waitFor();
  },
);

scenario("an edit updates the panel, and what runs is what it then shows", async (editor, panel) => {
  editor.model.respond(() => "Done.");
  await openPanel(editor, "edited.dwf.ts");
  await panel.tile(/Say hello/).waitFor();
  editor.write({ "edited.dwf.ts": "const count: number = 'three';\n" });
  await panel.button("edited.dwf.ts:1:7").waitFor();
  assert.equal(await panel.button("Approve and run").isDisabled(), true);
  editor.write({ "edited.dwf.ts": `\uFEFF${simple("Say goodbye")}`.replaceAll("\n", "\r\n") });
  await panel.tile(/Say goodbye/).waitFor();
  await panel.button("Accept changes").click();
  assert.equal(editor.model.requests.length, 0);
  await panel.button("Approve and run").click();
  await until(() => editor.model.requests.length > 0);
  assert.match(editor.model.requests[0].prompt, /Say goodbye/);
});

scenario("args, a mapped model and permissions survive a reload and reach the run", async (editor, panel) => {
  editor.model.respond(() => "Done.");
  await openPanel(editor, "named.dwf.ts");
  await panel.text('"topic" is required').waitFor();
  await panel.role("textbox", "topic (required)").fill("owls");
  await panel.text(/names "elsewhere\/big", which is not available/).waitFor();
  assert.equal(await panel.button("Approve and run").isDisabled(), true);
  await panel.role("combobox", /elsewhere\/big/).selectOption("scripted/small");
  await panel.role("radio", "Only read and search").check();
  await panel.button("Approve and run").click({ trial: true });

  await panel.reloadWindow();
  assert.equal(await panel.role("textbox", "topic (required)").inputValue(), "owls");
  await panel.button("Approve and run").click();
  const { model, prompt, tools } = await until(() => editor.model.requests[0]);
  assert.match(model, /small/);
  assert.match(prompt, /Write about owls/);
  assert.match(JSON.stringify(tools), /read_file/);
  assert.doesNotMatch(JSON.stringify(tools), /"write_file"/);
});

scenario(
  "the preview follows typing and the cursor, and outlasts a broken line and a reload",
  async (editor, panel) => {
    await openPanel(editor, "typed.dwf.ts", "Workflows: Preview Graph");
    await panel.tile(/^Greeter/).waitFor();
    await editor.code.click();
    await editor.page.keyboard.press("Control+Home");
    await editor.page.keyboard.insertText('await agent("Scout").ask("Look around");\n');
    await panel.tile(/^Scout/).waitFor();
    await editor.page.keyboard.press("ArrowDown");
    await panel.role("region", "Selected step").getByText("Say hello").waitFor();
    await editor.save();
    assert.match(editor.read("typed.dwf.ts"), /Scout/);

    await editor.page.keyboard.insertText("const = ;\n");
    await panel.text(/The script has \d+ error/).waitFor();
    await panel.tile(/^Scout/).waitFor();
    await editor.revert();
    await panel.reloadWindow();
    await panel.tile(/^Scout/).waitFor();
  },
);

scenario(
  "markup and long names stay text and fit, in every theme and in a narrow pane",
  async (editor, panel) => {
    await openPanel(editor, "markup.dwf.ts");
    await panel.drawn();
    assert.equal(await panel.section("What will happen").locator("strong").innerText(), MARKUP);
    assert.equal(await panel.frame.locator("img, b").count(), 0);
    await panel.assertSound("markup");
    await editor.page.setViewportSize({ width: 640, height: 800 });
    await panel.tab("Plan").waitFor();
    await panel.assertSound("narrow");
    await editor.page.setViewportSize({ width: 1400, height: 900 });

    await openPanel(editor, "audit.dwf.ts");
    await panel.drawn();
    for (const theme of Object.keys(THEMES)) {
      await panel.useTheme(theme);
      await panel.assertSound(theme);
    }
  },
);
