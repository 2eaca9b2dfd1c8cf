import assert from "node:assert/strict";
import fs from "node:fs";
import * as vscode from "vscode";
import { until } from "../workspace.mjs";
import { extension, finish, model, open, replies, runsHere, start, test } from "./harness.mjs";

const problemsOf = ({ uri }) =>
  vscode.languages
    .getDiagnostics(uri)
    .map(({ code, range }) => `${code?.value ?? code} ${range.start.line + 1}`);

test("every command in the manifest is registered", async () => {
  const registered = await vscode.commands.getCommands();
  const { commands, menus } = extension.packageJSON.contributes;
  const named = [...commands, ...Object.values(menus).flat()].map(({ command }) => command);
  assert.deepEqual(
    named.filter((id) => !registered.includes(id)),
    [],
  );
});

for (const [code, line] of [
  [2322, 'const count: number = "x";'],
  [9001, "const hire = agent;"],
  [9002, 'await agent().ask<Date>("When?");'],
  [9003, "await world.run(String(args.program));"],
  [9004, "phase(String(args.name));"],
  [9005, 'agent("twin"); agent("twin");'],
  [9006, 'for (const item of [1, 2]) await agent("same").ask(`${item}`);'],
  [9007, 'await artifact.markdown("not an id", "text");'],
]) {
  test(`error ${code} appears while typing, and goes when it is mended`, async () => {
    const editor = await open(`typing-${code}.dwf.ts`, 'log("start");\n');
    assert.equal(editor.document.languageId, "dwf");
    await editor.edit((edit) => edit.insert(new vscode.Position(1, 0), line));
    await until(() => problemsOf(editor.document).includes(`${code} 2`));
    await editor.edit((edit) => edit.delete(editor.document.lineAt(1).range));
    await until(() => problemsOf(editor.document).length === 0);
    await vscode.commands.executeCommand("workbench.action.revertAndCloseActiveEditor");
  });
}

test("the starter workflow has no problems", async () => {
  const source = fs.readFileSync(extension.exports.context.asAbsolutePath("media/starter.dwf.ts"), "utf8");
  assert.deepEqual((await extension.exports.compile({ source })).check.diagnostics, []);
});

test("a facade name leads to its declaration", async () => {
  const { document } = await open("definition.dwf.ts", 'phase("One");\n');
  const [target] = await until(async () => {
    const found = await vscode.commands.executeCommand(
      "vscode.executeDefinitionProvider",
      document.uri,
      new vscode.Position(0, 2),
    );
    return found.length > 0 && found;
  });
  const library = await vscode.workspace.openTextDocument(target.uri ?? target.targetUri);
  assert.match(
    library.lineAt((target.range ?? target.targetSelectionRange).start.line).text,
    /function phase/,
  );
});

test("Run Workflow opens the confirmation and starts nothing", async () => {
  replies("unexpected");
  const { document } = await open("ask.dwf.ts", 'return await agent().ask("Hello");\n');
  await vscode.commands.executeCommand("dwf.run", document.uri.toString());
  await until(() => vscode.window.tabGroups.activeTabGroup.activeTab.input.viewType.endsWith("dwf.confirm"));
  assert.deepEqual(await (await runsHere()).list(), []);
  assert.deepEqual(model.requests, []);
});

test("a run reaches files, git, commands and artifacts from its child process", async () => {
  await open("notes.txt", "needle\n");
  const state = await finish(`
    const hits = await files.grep("needle", "*.txt");
    const { stdout } = await world.run("git", ["log", "--format=%s"]);
    await artifact.markdown("note", "# Note");
    return [hits[0]?.path, (await git.status()).branch, stdout.trim()];`);
  assert.deepEqual(state.value, ["notes.txt", "main", "Start"], JSON.stringify(state.error));
  await vscode.commands.executeCommand("dwf.openArtifact", state.runId);
  await until(() => vscode.window.tabGroups.activeTabGroup.activeTab.label.includes("note.md"));
});

test("a script that spins can be stopped", async () => {
  const { runId, settled } = await start("for (;;);");
  await vscode.commands.executeCommand("dwf.stopRun", runId);
  assert.equal((await settled).reason, "user");
});
