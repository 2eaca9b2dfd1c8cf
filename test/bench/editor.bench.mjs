// Measured in a real editor, so there are no rows without code-server.
import path from "node:path";
import { locate } from "../editor/codeServer.mjs";
import { runInHost } from "../editor/inHost.mjs";
import { openEditor } from "../editor/rig.mjs";
import { medianOf } from "./stepsKit.mjs";

const TARGET_MS = 50;

/** As the editor itself reports it: loading the bundle and calling `activate`. */
async function activationMs(editor) {
  await editor.reload();
  await editor.command("Developer: Show Running Extensions");
  const row = editor.page.locator(".runtime-extensions-editor .monaco-list-row", {
    hasText: "Dynamic Workflows",
  });
  const time = row.locator(".activation-time", { hasText: /\d ?ms/ });
  return Number((await time.innerText()).match(/(\d+) ?ms/)[1]);
}

async function activation(quick) {
  const editor = await openEditor();
  const ours = await medianOf(quick ? 1 : 5, () => activationMs(editor)).finally(editor.close);
  return {
    workload: "Activating the extension",
    ours,
    unit: "ms",
    target: `under ${TARGET_MS} ms`,
    met: ours < TARGET_MS,
  };
}

async function asks() {
  const { count, ours, baseline } = await runInHost(path.join(import.meta.dirname, "editorAsks.mjs"));
  return {
    workload: `${count.toLocaleString("en")} asks through vscode.lm, 8 at once`,
    scripted: true,
    ours,
    baseline,
    baselineName: "bare sendRequest",
    unit: "ms",
    target: "≤ 1.5x",
    met: ours <= 1.5 * baseline,
  };
}

export default async ({ quick }) =>
  locate("code-server", "CODE_SERVER") ? [await activation(quick), await asks()] : [];
