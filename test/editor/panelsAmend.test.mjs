import assert from "node:assert/strict";
import { openPanel, SOURCES } from "./panelsKit.mjs";
import { scenariosIn } from "./panelsScenarios.mjs";
import { call, gate, until } from "./rig.mjs";

const REVIEW = `artifact.graph("tasks", { title: "Tasks", key: "id", dependsOn: "after", status: "status" });
const paths = await files.glob("src/*.ts");
report({ id: "ship", after: paths, status: "pending" }, "tasks");
const notes = await Promise.all(paths.map(async (path) => {
  const note = await agent(\`Reader: \${path}\`).ask(\`Read \${path}\`);
  report({ id: path, after: [], status: "done" }, "tasks");
  return note;
}));
await world.run("git", ["status"]);
return notes;
`;

const WAITING = 'return await Promise.all(["A", "B", "C"].map((name) => agent(name).ask("Wait")));\n';
const CACHED = `const paths = await files.glob("src/*.ts");
return await Promise.all(paths.map((path) => agent(path).ask("Check " + path)));
`;
const files = { "cached.dwf.ts": CACHED, ...SOURCES, "review.dwf.ts": REVIEW, "waiting.dwf.ts": WAITING };

const scenario = scenariosIn({ files, settings: { "dwf.concurrency": 1 } });

scenario(
  "an amend shows its plan, pays only for the edited file, and links the two runs",
  async (editor, panel) => {
    const read = ({ prompt, results }) =>
      results[0] ?? call("read_file", { path: prompt.match(/src\/.*\.ts/)[0] });
    editor.model.respond(read);
    await editor.runWorkflow("review.dwf.ts");
    await panel.tab("Dashboards").click();
    await panel.tile("src/beta.ts done").waitFor();
    await panel.tile("ship pending").waitFor();
    await panel.button("Run again").waitFor();
    await panel.assertSound("a task graph");

    await panel.button("Run again").click();
    await panel.text("Nothing has changed and nothing failed").waitFor();
    assert.equal(await panel.button("Approve and run").isDisabled(), true);

    editor.model.respond(read);
    editor.write({
      "src/beta.ts": "// edited\n",
      "review.dwf.ts": REVIEW.replace(
        "return notes;",
        'await world.run("git", ["--version"]);\nreturn notes;',
      ),
    });
    await panel.section("Not approved before").getByText("git --version").waitFor();
    await panel
      .section("Changes to the script")
      .getByText('+await world.run("git", ["--version"]);')
      .waitFor();
    await editor.screenshot("amend-before-dry-run");
    await panel.button("Accept changes").click();
    await panel.button("Dry run").click();
    await panel.text("src/beta.ts changed").waitFor();
    assert.match(
      await panel.section("Reuse").innerText(),
      /Reused: 2 asks[^]*Reader: src\/beta\.ts \(src\/beta\.ts changed\)/,
    );
    await panel.role("combobox", "git status").selectOption("keep");
    await panel.assertSound("an amend");
    await editor.screenshot("amend-plan");
    await panel.button("Approve and run").click();

    await panel.text("Reused 2 asks, saving 4 requests").waitFor();
    await panel.button("Run again").waitFor();
    assert.deepEqual(
      editor.model.requests.map(({ prompt }) => prompt.includes("beta")),
      [true, true],
    );
    await panel.tab("Asks").click();
    await panel.ask(/alpha.*reused/).waitFor();
    await panel.ask(/git status.*(reused|kept)/).waitFor();
    await panel.button("Earlier run").click();
    await panel.button("Later run").waitFor();
  },
);

scenario("a plain run shows what the cache holds, and one ask can be asked again", async (editor, panel) => {
  const answer = ({ prompt, results }) =>
    results.length > 0 ? "It is sound." : call("read_file", { path: prompt.match(/src\/.*\.ts/)[0] });
  editor.model.respond(answer);
  await editor.runWorkflow("cached.dwf.ts");
  await panel.button("Run again").waitFor();

  editor.model.respond(answer);
  editor.write({ "src/beta.ts": "// edited again\n" });
  await openPanel(editor, "cached.dwf.ts");
  await panel.role("checkbox", "Reuse work that still holds").uncheck();
  await panel.text("It starts from scratch").waitFor();
  await panel.role("checkbox", "Reuse work that still holds").check();
  await panel.text("src/beta.ts changed").waitFor();
  assert.match(await panel.section("Reuse").innerText(), /Reused: 2 asks, saving 4 requests/);
  await panel.assertSound("a plain run's plan");
  await editor.screenshot("cache-plan");
  await panel.button("Approve and run").click();
  await panel.text("Reused 2 asks, saving 4 requests").waitFor();
  await panel.button("Run again").waitFor();
  assert.equal(editor.model.requests.length, 2);

  await panel.tab("Asks").click();
  await panel.ask(/alpha.*reused/).click();
  await panel.text("reused from the cache, saving 2 requests").waitFor();
  await panel.section("Transcript").getByText("read_file").waitFor();
  await editor.screenshot("cached-ask");
  editor.model.respond(answer);
  await panel.button("Ask again").click();
  await panel.text("you asked for it again").waitFor();
  await panel.button("Approve and run").click();
  await panel.button("Earlier run").waitFor();
  await panel.button("Run again").waitFor();
  assert.deepEqual(
    editor.model.requests.map(({ prompt }) => prompt.includes("alpha")),
    [true, true],
  );
});

scenario("a change of limits alone retunes a live run", async (editor, panel) => {
  editor.model.respond(() => gate());
  await editor.runWorkflow("waiting.dwf.ts");
  await until(() => editor.model.requests.length === 1);
  await panel.button("Change…").click();
  await panel.role("spinbutton", "Asks at once").fill("3");
  await panel.button("Apply limits").waitFor();
  await editor.screenshot("apply-limits");
  await panel.button("Apply limits").click();
  await panel.tile(/3 (working|waiting)/).waitFor();
  await until(() => editor.model.requests.length === 3);
  await panel.button("Stop run").click();
  await panel.button("Resume").waitFor();
});
