import assert from "node:assert/strict";
import fs from "node:fs";
import { photograph } from "./looks.mjs";
import { openPanel } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { until } from "./rig.mjs";

const read = (path) => fs.readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const scenario = scenariosIn({
  files: {
    "expert.dwf.ts": read("extension/workflows/expert.dwf.ts"),
    "plan.dwf.ts": read("examples/plan.dwf.ts"),
    "moved.dwf.ts": `await agent("First").ask("Say one");\nawait agent("Second").ask("Say two");\n`,
  },
});

/** The tiles and frames that reach past either side of the pane. */
const cutOff = (panel) =>
  panel.frame.locator(".canvas").evaluate((canvas) => {
    const pane = canvas.getBoundingClientRect();
    return [...canvas.querySelectorAll(".tile, .frame")].filter((each) => {
      const { left, right } = each.getBoundingClientRect();
      return left < pane.left || right > pane.right;
    }).length;
  });

scenario(
  "the Expert's graphs open simple and whole in a narrow pane, with more on selection",
  async (editor, panel) => {
    await editor.page.setViewportSize({ width: 1200, height: 1100 });
    await openPanel(editor, "expert.dwf.ts", "Workflows: Preview Graph");
    assert.ok((await panel.body.boundingBox()).width < 600);
    for (const tab of ["Causal", "Control", "Handoff"]) {
      await panel.tab(tab).click();
      await panel.tile(tab === "Handoff" ? /^worker/ : /^Execution \d+ steps/).waitFor();
      await panel.drawn();
      assert.equal(await cutOff(panel), 0, tab);
      await editor.screenshot(`graphs-expert-${tab}`);
    }
    const arrows = () => panel.frame.locator(".links .arrow").count();
    const atFirst = await arrows();
    await panel.tile(/^architect/).click();
    await until(async () => (await arrows()) > atFirst);
    await panel
      .role("region", "Selected step")
      .getByText(/architect → .*worker/)
      .waitFor();
    await editor.screenshot("graphs-expert-selected");
  },
);

scenario("Handoff names the types that cross phases", async (editor, panel) => {
  await openPanel(editor, "plan.dwf.ts", "Workflows: Preview Graph");
  await panel.tab("Handoff").click();
  await panel.tile("Result").waitFor();
  const labels = await panel.frame.locator(".link-label").allInnerTexts();
  assert.deepEqual(labels.sort(), ["Plan", "Plan", "Verdict", "Verdict"]);
  await panel.tab("Causal").click();
  await panel.text("While round <= MAX_ROUNDS").waitFor();
  await photograph(editor, "graphs-plan");
});

scenario("while the script has an error, a card leads to where its line now is", async (editor, panel) => {
  await openPanel(editor, "moved.dwf.ts", "Workflows: Preview Graph");
  await panel.tile(/^Second/).waitFor();
  await editor.code.click();
  await editor.page.keyboard.press("Control+Home");
  await editor.page.keyboard.insertText("const = ;\n\n\n");
  await panel.text(/The script has \d+ error/).waitFor();
  await panel.tile(/^Second/).click();
  await editor.page.locator(".active-line-number", { hasText: "5" }).waitFor();
  await editor.page.locator(".monaco-editor .view-lines").first().click();
  await editor.revert();
});
