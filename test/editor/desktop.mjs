// The in-host suite on desktop VS Code, which @vscode/test-electron downloads into .vscode-test/.
import path from "node:path";
import { runTests, runVSCodeCommand } from "@vscode/test-electron";
import { ROOT } from "./workspace.mjs";

const download = { cachePath: path.join(ROOT, ".vscode-test") };
const profile = (home, extensionsDir) => [
  `--user-data-dir=${path.join(home, "data")}`,
  `--extensions-dir=${extensionsDir}`,
];

export async function installOnDesktop(home, extensionsDir, packages) {
  await runVSCodeCommand(
    [...profile(home, extensionsDir), ...packages.map((file) => `--install-extension=${file}`)],
    download,
  );
}

export async function testOnDesktop({ home, extensionsDir, workspace, develop, suite }) {
  await runTests({
    ...download,
    extensionDevelopmentPath: develop,
    extensionTestsPath: suite,
    extensionTestsEnv: { DWF_HOME: path.join(home, "dwf") },
    launchArgs: [workspace, ...profile(home, extensionsDir)],
  });
}
