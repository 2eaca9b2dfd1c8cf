// Measured in a real editor, so there are no rows without code-server.
import { locate } from "../editor/codeServer.mjs";
import { openEditor } from "../editor/rig.mjs";

const TARGET_MS = 50;

/** As the editor itself reports it: loading the bundle and calling `activate`. */
async function activationMs(editor) {
  await editor.reload();
  await editor.command("Developer: Show Running Extensions");
  const row = editor.page.locator(".runtime-extensions-editor .monaco-list-row", {
    hasText: "Dynamic Workflows",
  });
  return Number((await row.locator(".activation-time").innerText()).match(/(\d+) ?ms/)[1]);
}

export default async ({ quick }) => {
  if (!locate("code-server", "CODE_SERVER")) return [];
  const editor = await openEditor();
  try {
    const times = [];
    while (times.length < (quick ? 1 : 5)) times.push(await activationMs(editor));
    const ours = times.sort((a, b) => a - b)[times.length >> 1];
    return [
      {
        workload: "Activating the extension",
        ours,
        unit: "ms",
        target: `under ${TARGET_MS} ms`,
        met: ours < TARGET_MS,
      },
    ];
  } finally {
    await editor.close();
  }
};
