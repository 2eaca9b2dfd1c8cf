// What a run hands over: its result, documents, pictures and dashboards.
import assert from "node:assert/strict";
import { photograph } from "./looks.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, submit, until } from "./rig.mjs";

const NOTES = `# Release notes

The **parser** is in [its own file](src/a.ts#L2), and
its tests are not. ![leak](https://example.invalid/a.png)

## Next

- Mend \`src/a.ts:3\`
- Tell the [maintainers](https://example.invalid)
`;
const REVIEW = `await world.run("node", ["-e", "process.exit(3)"]);
await artifact.markdown("notes", ${JSON.stringify(NOTES)}, { title: "Notes", primary: true });
return {
  reviewed: Array.from({ length: 25 }, (_, at) => \`src/file\${at}.ts\`),
  conclusion: "Two defects, and **one blocks the release**.",
  findings: [
    { path: "src/a.ts", line: 1, severity: "low", problem: "The name says nothing" },
    { path: "src/a.ts", line: 2, severity: "high", problem: "A failed write is lost", fix: "Await it." },
  ],
  notCovered: ["Generated code"],
};`;
const FIGURES = `artifact.chart("size", { title: "Bundle size", x: { field: "build" }, y: { field: "bytes" } });
artifact.chart("bar", { title: "One bar", type: "bar", x: { field: "name" }, y: { field: "share" } });
artifact.table("issues", { title: "Open issues", key: "id", columns: [{ field: "id" }, { field: "tags" }, { field: "cost" }] });
for (const build of [1, 2, 3]) report({ build: 20400 + build, bytes: 12_499_000 + 500 * build }, "size");
report({ name: "parser", share: 0.0004 }, "bar");
report({ id: 10234, tags: ["a", "b"], cost: 0.4 * 3 }, "issues");
report({ id: 10235, tags: ["=1+1"], cost: 25000 }, "issues");
return "Measured.";`;
const PIXELS =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const scenario = scenariosIn({
  files: {
    "src/a.ts": "// one\n// two\n// three\n",
    "shot.png": Buffer.from(PIXELS, "base64"),
    "review.dwf.ts": REVIEW,
    "figures.dwf.ts": FIGURES,
    "picture.dwf.ts": `await artifact.file("shot", "shot.png", { title: "Screenshot" });`,
    "asking.dwf.ts": `return await agent("Writer").ask("Write it");`,
  },
});

async function inEachLook(editor, panel, name) {
  await panel.assertSound(name);
  await photograph(editor, name);
}

async function saveAs(editor, name) {
  await editor.quickInput.getByRole("button", { name: "OK" }).waitFor();
  await until(async () =>
    /\.(md|csv)$/.test(await editor.quickInput.locator("input[type=text]").inputValue()),
  );
  await editor.type(`${editor.workspace}/${name}`);
  // The dialog drops a key that comes while it is still reading the folder.
  await until(async () => {
    await editor.quickInput
      .locator("input[type=text]")
      .press("Enter", { timeout: 1000 })
      .catch(() => {});
    await editor.quickInput.waitFor({ state: "hidden", timeout: 3000 });
    return true;
  });
  return until(() => editor.read(name));
}

scenario("a finished run opens on its verdict, findings and main artifact", async (editor, panel) => {
  await editor.showRuns();
  await editor.runWorkflow("review.dwf.ts");
  await panel.section("Notes").getByText("Release notes").waitFor();
  assert.match(
    await panel.role("group", "Result").innerText(),
    /^CONCLUSION\s+Two defects[^]*A failed write[^]*The name says[^]*Release notes[^]*Generated code[^]*25 items/,
  );
  assert.equal(await panel.frame.locator(".canvas, img").count(), 0);
  await editor
    .row(/exit code 3/)
    .locator(".codicon-warning")
    .waitFor();
  await editor.row(/^review, completed.*started/).waitFor();
  await inEachLook(editor, panel, "result");
  await panel.tab("Graph").click();
  await panel.drawn();
});

scenario("a document's links open the source, and it is saved as Markdown", async (editor, panel) => {
  await editor.row(/^Notes/).click();
  await panel.role("group", "notes.md").waitFor();
  assert.equal(await panel.frame.locator("img").count(), 0);
  await inEachLook(editor, panel, "document");
  await panel.button("Save as…").click();
  assert.equal(await saveAs(editor, "by-button.md"), NOTES);

  await editor.reload();
  await panel.role("link", "its own file").click();
  await editor.statusBar.getByText("Ln 2, Col 1").waitFor();
  await editor.code.getByText(/two/).waitFor();

  await editor.tab("notes.md").click();
  await editor.command("File: Save As...");
  assert.equal(await saveAs(editor, "by-menu.md"), NOTES);
});

scenario("a picture shows in the result, and opens in the editor's viewer", async (editor, panel) => {
  const isDrawn = (image) => until(() => image.evaluate(({ naturalWidth }) => naturalWidth === 1));
  await editor.runWorkflow("picture.dwf.ts");
  await isDrawn(panel.role("img", "Screenshot"));
  await editor.command("View: Close All Editor Groups");
  await editor.showRuns();
  await editor.row(/^Screenshot/).click();
  await editor.tab("shot.png").waitFor();
  await isDrawn(editor.webview().locator("body.image img"));
});

scenario("a chart's axis has every digit, and a dashboard can be found and saved", async (editor, panel) => {
  await editor.runWorkflow("figures.dwf.ts");
  await panel.text("Measured.").waitFor();
  await panel.body.evaluate(() => {
    const { prototype } = globalThis.CanvasRenderingContext2D;
    const { fillText } = prototype;
    globalThis.labels = [];
    prototype.fillText = function (text, x, y) {
      const isWhole = this.textAlign === "right" && x >= this.measureText(text).width;
      if (isWhole) globalThis.labels.push(text);
      fillText.call(this, text, x, y);
    };
  });
  await editor.showRuns();
  await editor.row(/^Open issues/).click();
  const table = panel.section("Open issues");
  await until(() => table.evaluate((section) => section.getBoundingClientRect().bottom <= innerHeight));
  assert.match(await table.innerText(), /10234\s+a, b\s+1\.2\s+10235\s+=1\+1\s+25,000/);
  await until(() =>
    panel.body.evaluate(() => ["12,500,000", "0.0004"].every((tick) => globalThis.labels.includes(tick))),
  );
  assert.match(await panel.section("Bundle size").innerText(), /build\s*20403\s*bytes\s*12,500,500/);
  const paintedShare = () =>
    panel
      .section("One bar")
      .locator("canvas")
      .evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 3, canvas.width, 1);
        return data.filter((alpha, at) => at % 4 === 3 && alpha === 255).length / canvas.width;
      });
  await until(async () => (await paintedShare()) > 0.1);

  await table.getByRole("button", { name: "Save as…" }).click();
  assert.equal(
    await saveAs(editor, "issues.csv"),
    `\uFEFFid,tags,cost\r\n10234,"a, b",1.2000000000000002\r\n10235,'=1+1,25000\r\n`,
  );
  await inEachLook(editor, panel, "dashboards");
  await panel.tab(/^Reports/).click();
  await panel.role("option", "id: 10234 · tags: a, b · cost: 1.2").waitFor();
});

scenario("a transcript has a question once, with its answer, across a resume", async (editor, panel) => {
  editor.model.respond(({ results }) =>
    results.length > 0 ? "Written." : call("escalate", { question: "Which tone?", suggestions: ["Plain"] }),
  );
  await editor.runWorkflow("asking.dwf.ts");
  await panel.text("Writer asks: Which tone?").waitFor();
  await panel.button("Stop run").click();
  await panel.button("Resume").click();
  await panel.button("Answer").click();
  await editor.choose("Plain");
  await panel.text("Written.").waitFor();
  await panel.text("2 requests").waitFor();
  await panel.tab("Asks").click();
  await panel.ask(/Writer/).click();
  await panel.section("Transcript").getByText("Answer: Plain").waitFor();
  assert.equal(await panel.section("Transcript").locator(".codicon-question").count(), 1);
  await inEachLook(editor, panel, "asks");
});

scenario("a newcomer's first run ends on a guide whose links open the files", async (editor, panel) => {
  editor.model.respond(({ prompt }) =>
    prompt.includes("Take a quick look")
      ? submit({ summary: "A small parser.", overview: "The source is in `src`.", paths: ["src/a.ts"] })
      : submit({ purpose: "It reads the input.", advice: "Mind src/a.ts:2." }),
  );
  await editor.command("Workflows: New Workflow");
  await editor.quickInput.getByText("Its name").waitFor();
  await editor.press("Enter");
  await editor.tab("my-workflow.dwf.ts").waitFor();
  await editor.command("Workflows: Run Workflow");
  await panel.text("Subagents only read").waitFor();
  await panel.button("Approve and run").click();
  await panel.section("Conclusion").getByText("A small parser.").waitFor();
  await panel.role("link", "src/a.ts").waitFor();
  await inEachLook(editor, panel, "starter");
  await panel.role("link", "src/a.ts").click();
  await editor.tab("a.ts").waitFor();
});
