// Runs host/suite.mjs inside the extension host, and reports each of its cases here.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { locate } from "./codeServer.mjs";
import { testOnDesktop } from "./desktop.mjs";
import { extensionsIn, openEditor } from "./rig.mjs";
import { commitAll, until, writeFiles } from "./workspace.mjs";

test("in the extension host", async (t) => {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-host-")));
  t.after(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const extensionsDir = extensionsIn(home);
  // The editor runs a suite only for an extension under development, so a copy of the installed one is that.
  const develop = path.join(home, "develop");
  const installed = fs.readdirSync(extensionsDir).find((name) => name.includes("workflows"));
  fs.cpSync(path.join(extensionsDir, installed), develop, { recursive: true });
  const suite = path.join(develop, "suite.js");
  const resultsFile = path.join(home, "results.json");
  await build({
    entryPoints: [path.join(import.meta.dirname, "host/suite.mjs")],
    outfile: suite,
    bundle: true,
    platform: "node",
    external: ["vscode"],
    define: { RESULTS_FILE: JSON.stringify(resultsFile), "import.meta.dirname": "__dirname" },
  });

  if (locate("code-server", "CODE_SERVER")) {
    const editor = await openEditor({ open: false });
    t.after(editor.close);
    const remote = (file) => `vscode-remote://${new URL(editor.server.url).host}${file}`;
    const payload = JSON.stringify([
      ["extensionDevelopmentPath", remote(develop)],
      ["extensionTestsPath", remote(suite)],
    ]);
    await editor.open({ folder: editor.workspace, payload });
    await until(() => fs.existsSync(resultsFile), 300_000).catch(() =>
      assert.fail(editor.console.join("\n")),
    );
  } else {
    const workspace = path.join(home, "my project");
    writeFiles(workspace, {});
    commitAll(workspace);
    await testOnDesktop({ home, extensionsDir, workspace, develop, suite });
  }

  const results = JSON.parse(fs.readFileSync(resultsFile, "utf8"));
  assert.ok(results.length > 0);
  for (const { name, failure } of results) await t.test(name, () => assert.ok(!failure, failure));
});
