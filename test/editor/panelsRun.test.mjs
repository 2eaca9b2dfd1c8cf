import assert from "node:assert/strict";
import { AUDIT, SOURCES, THEMES } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, gate, submit, until } from "./rig.mjs";

const files = {
  ...SOURCES,
  "audit.dwf.ts": AUDIT,
  "writer.dwf.ts": `const text = await agent("Writer").ask("Write notes");
await artifact.file("notes", "notes.txt", { title: "Notes" });
await artifact.file("notes", "notes.txt", { title: "Notes" });
return text;\n`,
  "many.dwf.ts": `const numbers = Array.from({ length: 150 }, (_, at) => at);
return (await Promise.all(numbers.map((n) => agent(\`Counter \${n}\`).ask(\`Say \${n}\`)))).length;\n`,
};
const FINDING = { issue: "A rejected promise is dropped", line: 2, severity: "high" };

const scenario = scenariosIn({ files });

scenario("a run shows live counts, transcripts and dashboards, then its report", async (editor, panel) => {
  const openAsk = panel.role("region", "Open ask");
  const [retried, alphaSent] = [gate(), gate()];
  let betaRequests = 0;
  editor.model.respond(({ prompt, results }) => {
    if (prompt.includes("Sum up")) return "One **real** defect, at src/alpha.ts:3.";
    // A reply counts only when earlier requests have ended, so the slow requests are sent last.
    if (/beta|gamma/.test(prompt) && results.length === 0) return alphaSent;
    if (prompt.includes("alpha") && results.length === 2)
      alphaSent.open(call("list_files", { pattern: "*" }));
    if (prompt.includes("beta")) return ++betaRequests === 1 ? gate() : retried;
    if (prompt.includes("gamma")) return gate();
    return [
      call("read_file", { path: "src/alpha.ts" }),
      submit([{ ...FINDING, line: "two" }]),
      submit([FINDING]),
    ][results.length];
  });
  await editor.runWorkflow("audit.dwf.ts");
  await panel.tile(/^Reviewer.*2 working, 1 done/).waitFor();
  await panel.tile(/^Editor.*not reached/).waitFor();
  const requests = panel.role("meter", "Requests against the budget");
  await until(async () => (await requests.getAttribute("aria-valuenow")) === "5");

  await panel.ask(/alpha/).click();
  await panel.section("Result").getByText(FINDING.issue).waitFor();
  const detail = await openAsk.innerText();
  for (const fact of [/3 requests/, /1 repair/, /Review src\/alpha\.ts for lost errors/, /expected number/])
    assert.match(detail, fact);
  await openAsk.getByText("read_file").click();
  await openAsk.getByText("// three").waitFor();
  assert.equal(await openAsk.locator(".codicon-tools.tone-failed").count(), 1);
  await panel.assertSound("an open ask");

  await panel.role("listbox", "Asks").press("End");
  await openAsk.getByText("Review src/gamma 总结.ts").waitFor();
  await panel.button("Stop").click();
  await panel.ask(/gamma.*failed/).waitFor();
  await panel.ask(/beta/).click();
  await openAsk.getByText("Review src/beta.ts").waitFor();
  await until(() => betaRequests === 1);
  await panel.button("Retry").click();
  await until(() => betaRequests === 2);

  await panel.tab("Dashboards").click();
  const column = (name) => panel.section("Progress").getByRole("group", { name });
  await column("reading").getByText("src/beta.ts").waitFor();
  await column("other").getByText("src/gamma 总结.ts").waitFor();
  retried.open(submit([]));
  await column("done").getByText("src/beta.ts").waitFor();
  await panel
    .role("img", /Chart of count by path, 2 points/)
    .locator("canvas")
    .waitFor();
  await until(async () => /Files checked\s+2/.test(await panel.section("Totals").innerText()));
  assert.equal(await panel.section("Files").locator("tbody tr").count(), 2);
  await panel.assertSound("dashboards");

  await panel.tab(/^Log/).click();
  await panel.role("option", /Found 3 files/).waitFor();
  await panel.tab("Result").click();
  await panel.text("completed, 1 ask failed").waitFor();
  await panel.section("Conclusion").locator("strong", { hasText: "real" }).waitFor();
  await panel.section("Not covered").getByText("Generated code").waitFor();
  for (const theme of Object.keys(THEMES)) {
    await panel.useTheme(theme);
    await panel.assertSound(theme);
  }

  await panel.reloadWindow();
  await panel.section("Findings (1)").getByRole("link", { name: "src/alpha.ts:2" }).click();
  await editor.tab("alpha.ts").waitFor();
  await editor.statusBar.getByText("Ln 2, Col 1").waitFor();
  await panel.tab("Graph").waitFor();
  await panel.assertSound("narrow");
});

scenario(
  "a question, changes and artifact versions can be acted on, and a model's markup stays text",
  async (editor, panel) => {
    const reply =
      '<img src="https://example.invalid/a.png"> ![b](https://example.invalid/b.png) [quit](command:workbench.action.quit) ../outside.ts:1';
    editor.model.respond(
      ({ results }) =>
        [
          call("escalate", { question: "Which tone?" }),
          call("write_file", { path: "notes.txt", content: "Hi\n" }),
          reply,
        ][results.length],
    );
    await editor.runWorkflow("writer.dwf.ts");
    await panel.text("Writer asks: Which tone?").waitFor();
    await panel.ask(/waiting for your answer/).waitFor();
    await panel.button("Answer").click();
    await editor.type("Plain");
    await editor.option("Plain").waitFor();
    await panel.pressInQuickPick("Which tone?", "Enter");

    await panel.tab("Result").click();
    const returned = panel.section("Returned");
    await returned.getByText('<img src="https://example.invalid/a.png">').waitFor();
    assert.equal(await panel.frame.locator("img").count(), 0);
    assert.deepEqual(await returned.getByRole("link").allTextContents(), ["../outside.ts:1"]);
    await returned.getByRole("link").click();
    await panel.text("../outside.ts is outside the workspace").waitFor();

    await panel.button("v2").click();
    await editor.tab(/v2/).waitFor();
    await panel.tab(/^Changes/).click();
    await panel.button("notes.txt").click();
    await editor.page.locator(".monaco-diff-editor").first().waitFor();
  },
);

scenario(
  "a long list draws only what is in view, can be filtered, and the run can be stopped and resumed",
  async (editor, panel) => {
    editor.model.respond(() => gate());
    await editor.runWorkflow("many.dwf.ts");
    await panel.tile(/8 working, 142 queued/).waitFor();
    assert.ok((await panel.ask(/Counter/).count()) < 50);
    await panel.role("listbox", "Asks").press("End");
    await panel.ask(/Counter 149.*queued/).waitFor();
    await panel.role("combobox", "Status").selectOption("running");
    await until(async () => (await panel.ask(/Counter/).count()) === 8);
    await panel.role("textbox", "Filter asks").fill("say 7");
    await until(async () => (await panel.ask(/Counter/).count()) === 1);

    await panel.button("Stop run").click();
    await panel.tile(/150 unfinished/).waitFor();
    editor.model.respond(({ prompt }) => (/Say [0-2]\b/.test(prompt) ? "ok" : gate()));
    await panel.button("Resume").click();
    await panel.tile(/8 working, 139 queued, 3 done/).waitFor();
  },
);
