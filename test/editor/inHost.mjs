import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { build } from "esbuild";
import { locate } from "./codeServer.mjs";
import { testOnDesktop } from "./desktop.mjs";
import { extensionsIn, openEditor } from "./rig.mjs";
import { commitAll, until, writeFiles } from "./workspace.mjs";

/** Calls a module's `run` inside the extension host, and gives the JSON that it leaves in RESULTS_FILE. */
export async function runInHost(entry) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-host-")));
  return runUnder(home, entry).finally(() =>
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }),
  );
}

async function runUnder(home, entry) {
  const extensionsDir = extensionsIn(home);
  // The editor runs a suite only for an extension under development, so a copy of the installed one is that.
  const develop = path.join(home, "develop");
  const installed = fs.readdirSync(extensionsDir).find((name) => name.includes("workflows"));
  fs.cpSync(path.join(extensionsDir, installed), develop, { recursive: true });
  const suite = path.join(develop, "suite.js");
  const resultsFile = path.join(home, "results.json");
  await build({
    entryPoints: [entry],
    outfile: suite,
    bundle: true,
    platform: "node",
    external: ["vscode"],
    define: { RESULTS_FILE: JSON.stringify(resultsFile), "import.meta.dirname": "__dirname" },
  });

  if (locate("code-server", "CODE_SERVER")) {
    const editor = await openEditor({ open: false });
    const remote = (file) => `vscode-remote://${new URL(editor.server.url).host}${file}`;
    const payload = JSON.stringify([
      ["extensionDevelopmentPath", remote(develop)],
      ["extensionTestsPath", remote(suite)],
    ]);
    try {
      await editor.open({ folder: editor.workspace, payload });
      await until(() => fs.existsSync(resultsFile), 300_000).catch(() =>
        assert.fail(editor.console.join("\n")),
      );
    } finally {
      await editor.close();
    }
  } else {
    const workspace = path.join(home, "my project");
    writeFiles(workspace, {});
    commitAll(workspace);
    await testOnDesktop({ home, extensionsDir, workspace, develop, suite });
  }

  return JSON.parse(fs.readFileSync(resultsFile, "utf8"));
}
