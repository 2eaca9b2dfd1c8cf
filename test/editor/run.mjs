// Packs the extension, installs it with the scripted provider, and runs the editor tests one at a time.
// Usage: node test/editor/run.mjs [part of a test file's name]... [--test-name-pattern=PATTERN]
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { installExtensions, locate } from "./codeServer.mjs";
import { installOnDesktop } from "./desktop.mjs";
import { ROOT } from "./workspace.mjs";

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "dwf-packages-")));
process.on("exit", () => fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
const extensionsDir = path.join(home, "extensions");
const packages = ["workflows.vsix", "provider.vsix"].map((name) => path.join(home, name));

execFileSync(process.execPath, ["scripts/package.mjs", packages[0]], {
  cwd: ROOT,
  stdio: ["ignore", "ignore", "inherit"],
});
await createVSIX({
  cwd: path.join(import.meta.dirname, "provider"),
  packagePath: packages[1],
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});

const flags = process.argv.slice(2).filter((word) => word.startsWith("--"));
const wanted = process.argv.slice(2).filter((word) => !flags.includes(word));
let files = fs
  .readdirSync(import.meta.dirname)
  .filter(
    (name) =>
      name.endsWith(".test.mjs") && (wanted.length === 0 || wanted.some((part) => name.includes(part))),
  );
if (files.length === 0) throw new Error(`No editor test is named like ${wanted.join(" or ")}.`);
if (locate("code-server", "CODE_SERVER")) installExtensions(home, extensionsDir, packages);
else {
  console.log(
    "No code-server on PATH or in CODE_SERVER, so only the in-host suite runs, in a downloaded VS Code.",
  );
  files = ["host.test.mjs"];
  await installOnDesktop(home, extensionsDir, packages);
}

const { status } = spawnSync(
  process.execPath,
  ["--test", "--test-concurrency=1", "--test-reporter=spec", ...flags, ...files],
  {
    cwd: import.meta.dirname,
    stdio: "inherit",
    env: { ...process.env, DWF_TEST_EXTENSIONS: extensionsDir },
  },
);
process.exitCode = status ?? 1;
