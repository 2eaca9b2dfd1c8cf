// Measured in a real editor, so there are no rows without code-server.
/* global MutationObserver, document */
import { execFileSync } from "node:child_process";
import path from "node:path";
import { locate } from "../editor/codeServer.mjs";
import { runInHost } from "../editor/inHost.mjs";
import { openEditor } from "../editor/rig.mjs";
import { copyRun } from "../editor/storedRuns.mjs";
import { count, medianOf, ROOT } from "./stepsKit.mjs";

const TARGET_MS = 50;
const STORED_RUNS = 1000;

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

/** Runs in the page, and notes when the sidebar first has a card or says that there is none. */
function noteFirstListing() {
  const observer = new MutationObserver(() => {
    const view = document.querySelector(".part.sidebar .pane");
    if (!/completed|No runs yet/.test(view?.textContent)) return;
    globalThis.listedAt = Date.now();
    observer.disconnect();
  });
  observer.observe(document, { childList: true, subtree: true });
}

/** From the start of activation, as the extension host logs it, in a window that opens on the sidebar. */
async function sidebarMs(editor) {
  await editor.reload();
  const listedAt = await (await editor.page.waitForFunction(() => globalThis.listedAt)).jsonValue();
  const starts = editor
    .logs(/remoteexthost\.log$/)
    .match(/^.{23}(?=.*_doActivateExtension dynamic-workflows)/gm);
  return listedAt - Date.parse(starts.sort().at(-1));
}

function storeRuns({ workspace, dwfHome }) {
  const env = { ...process.env, DWF_HOME: dwfHome };
  execFileSync(process.execPath, [path.join(ROOT, "dist/cli.js"), "run", "flow.dwf.ts", "--yes"], {
    cwd: workspace,
    env,
    stdio: "ignore",
  });
  copyRun(dwfHome, STORED_RUNS - 1);
}

async function startUp(repeats) {
  const editor = await openEditor({ files: { "flow.dwf.ts": "return 1;" } });
  try {
    const activation = await medianOf(repeats, () => activationMs(editor));
    await editor.tidy();
    await editor.showRuns();
    await editor.page.addInitScript(noteFirstListing);
    const baseline = await medianOf(repeats, () => sidebarMs(editor));
    storeRuns(editor);
    const ours = await medianOf(repeats, () => sidebarMs(editor));
    return [
      {
        workload: "Activating the extension",
        ours: activation,
        unit: "ms",
        target: `under ${TARGET_MS} ms`,
        met: activation < TARGET_MS,
      },
      {
        workload: `The sidebar, ${count(STORED_RUNS)} stored runs`,
        ours,
        baseline,
        baselineName: "an empty store",
        unit: "ms",
        target: "within 2x + 100 ms",
        met: ours <= 2 * baseline + 100,
      },
    ];
  } finally {
    await editor.close();
  }
}

async function growth() {
  const timings = await runInHost(path.join(import.meta.dirname, "editorGrowth.mjs"));
  return timings.map(({ workload, small, large }) => ({
    workload,
    ours: large,
    baseline: small,
    baselineName: "a tenth of it",
    unit: "ms",
    target: "≤ 15x + 20 ms",
    met: large <= 15 * small + 20,
  }));
}

async function asks() {
  const { asked, ours, baseline } = await runInHost(path.join(import.meta.dirname, "editorAsks.mjs"));
  return {
    workload: `${count(asked)} asks through vscode.lm, 8 at once`,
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
  locate("code-server", "CODE_SERVER")
    ? [...(await startUp(quick ? 3 : 5)), await asks(), ...(await growth())]
    : [];
