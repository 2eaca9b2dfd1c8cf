// Measured in a real editor, so there are no rows without code-server.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { locate } from "../editor/codeServer.mjs";
import { openPanel, PanelPage, wideScript } from "../editor/panelsKit.mjs";
import { gate, openEditor, until } from "../editor/rig.mjs";
import { writeFiles } from "../editor/workspace.mjs";

const PAINT_MS = 1000;
const TASK_MS = 100;
const RUN_PATIENCE_MS = 900_000;

/** An extension that notes how long its host's event loop went without a turn. */
const PROBE = {
  "package.json": JSON.stringify({
    name: "probe",
    publisher: "bench",
    version: "1.0.0",
    engines: { vscode: "^1.106.0" },
    main: "probe.js",
    activationEvents: ["*"],
  }),
  "probe.js": `exports.activate = () => {
    const gaps = require("node:fs").createWriteStream(__dirname + "/gaps");
    let last = Date.now();
    setInterval(() => {
      const now = Date.now();
      if (now - last > 10) gaps.write(last + " " + (now - last) + "\\n");
      last = now;
    }, 2);
  };`,
};

const manyAsks = (count) => `phase("Count");
const numbers = Array.from({ length: ${count} }, (_, at) => at);
await Promise.all(numbers.map(async (n) => report(await agent(\`Counter \${n}\`).ask(\`Say \${n}\`))));\n`;

const row = (workload, ms, limit) => ({
  workload,
  ours: Math.round(ms),
  unit: "ms",
  target: `under ${limit} ms`,
  met: ms < limit,
});

/** From the script reaching a newly opened page to the first frame with its cards. */
async function paintMs(editor) {
  await editor.tidy();
  const panel = await openPanel(editor, "wide.dwf.ts", "Workflows: Preview Graph");
  await panel.drawn();
  await until(async () => (await panel.frame.locator(".card").count()) === 200);
  assert.ok((await panel.frame.locator(".links .arrow").count()) >= 200, "The graph must have its arrows.");
  return until(() => panel.body.evaluate(() => performance.getEntriesByName("graph")[0]?.duration));
}

async function longestTasks(editor, probe, count) {
  await editor.tidy();
  const watching = gate();
  editor.model.respond(() => watching);
  const startedAt = Date.now();
  await editor.runWorkflow("many.dwf.ts");
  const panel = new PanelPage(editor);
  await panel.role("listbox", "Asks").waitFor();
  await panel.body.evaluate(() => {
    globalThis.longestTask = 0;
    const note = (tasks) =>
      tasks
        .getEntries()
        .forEach(({ duration }) => (globalThis.longestTask = Math.max(globalThis.longestTask, duration)));
    new PerformanceObserver(note).observe({ type: "longtask", buffered: true });
  });
  await panel.ask(/Counter 0/).click();
  watching.open("ok");
  await until(() => editor.model.requests.length === count, RUN_PATIENCE_MS);
  await panel
    .card(/ done$/)
    .filter({ hasText: `${count}/${count}` })
    .waitFor();
  const gaps = fs
    .readFileSync(path.join(probe, "gaps"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number));
  return {
    // The browser reports no task shorter than 50 ms.
    webview: Math.max(50, await panel.body.evaluate(() => globalThis.longestTask)),
    host: gaps.reduce((longest, [at, ms]) => (at >= startedAt ? Math.max(longest, ms) : longest), 10),
  };
}

export default async ({ quick }) => {
  if (!locate("code-server", "CODE_SERVER")) return [];
  const count = quick ? 1000 : 10_000;
  const editor = await openEditor({
    files: { "wide.dwf.ts": wideScript(10), "many.dwf.ts": manyAsks(count) },
    settings: { "dwf.budget.maxRequests": count, "dwf.budget.maxTokens": 1e9, "dwf.concurrency": 32 },
    open: false,
  });
  try {
    const probe = path.join(editor.home, "probe");
    writeFiles(probe, PROBE);
    const payload = [
      ["extensionDevelopmentPath", `vscode-remote://${new URL(editor.server.url).host}${probe}`],
    ];
    await editor.open({ folder: editor.workspace, payload: JSON.stringify(payload) });
    const paints = [];
    while (paints.length < (quick ? 1 : 5)) paints.push(await paintMs(editor));
    const { webview, host } = await longestTasks(editor, probe, count);
    const asks = `${count.toLocaleString("en")} asks live`;
    return [
      row(
        "Laying out and painting a 200-step graph",
        paints.sort((a, b) => a - b)[paints.length >> 1],
        PAINT_MS,
      ),
      row(`Longest webview task with ${asks} (50 means at most 50)`, webview, TASK_MS),
      row(`Longest extension host pause with ${asks}`, host, TASK_MS),
    ];
  } finally {
    await editor.close();
  }
};
