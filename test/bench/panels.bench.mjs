// Measured in a real editor, so there are no rows without code-server.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { locate } from "../editor/codeServer.mjs";
import { openPanel, PanelPage, wideScript } from "../editor/panelsKit.mjs";
import { gate, openEditor, until } from "../editor/rig.mjs";
import { writeFiles } from "../editor/workspace.mjs";

const PAINT_MS = 1000;
const STEPS_A_PHASE = 20;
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

const manyRows = (
  count,
) => `artifact.table("table", { key: "n", columns: [{ field: "n" }, { field: "stage" }] });
artifact.chart("chart", { x: { field: "n" }, y: { field: "n" } });
artifact.board("board", { key: "n", status: "stage", columns: ["odd", "even"] });
await agent("Gate").ask("Wait");
for (let n = 0; n < ${count}; n++) {
  const item = { n, stage: n % 2 ? "odd" : "even" };
  log("Row " + n);
  report(item, "table");
  report(item, "chart");
  report(item, "board");
}
const findings = Array.from({ length: 25 }, (_, line) => ({ line, problem: "It is lost." }));
return Array.from({ length: ${count / 25} }, (_, n) => ({ path: "src/" + n + ".ts", findings }));\n`;

const row = (workload, ms, limit) => ({
  workload,
  ours: Math.round(ms),
  unit: "ms",
  target: `under ${limit} ms`,
  met: ms < limit,
});

/** From choosing the Causal tab, with nothing folded, to the first frame with its tiles. */
async function paintMs(editor, steps) {
  await editor.tidy();
  const panel = await openPanel(editor, `steps${steps}.dwf.ts`, "Workflows: Preview Graph");
  await panel.button("Show everything").click();
  for (const tab of ["Handoff", "Causal"]) {
    await panel.drawn();
    await panel.tab(tab).click();
  }
  await panel.drawn();
  await panel.tile("Stage 0").press("End");
  await panel.focused(`Worker ${steps / STEPS_A_PHASE - 1}.3`).waitFor();
  assert.ok((await panel.frame.locator(".links .arrow").count()) > 0, "The graph must have its arrows.");
  return until(() => panel.body.evaluate(() => performance.getEntriesByName("graph")[2]?.duration));
}

async function medianPaintMs(editor, steps, rounds) {
  const paints = [];
  while (paints.length < rounds) paints.push(await paintMs(editor, steps));
  return paints.sort((a, b) => a - b)[rounds >> 1];
}

/** Resolves to a function that gives the page's longest task. The browser reports none shorter than 50 ms. */
async function watchTasks(panel) {
  await panel.body.evaluate(() => {
    globalThis.taskTimes = [50];
    const note = (tasks) => globalThis.taskTimes.push(...tasks.getEntries().map(({ duration }) => duration));
    new PerformanceObserver(note).observe({ type: "longtask", buffered: true });
  });
  return () => panel.body.evaluate(() => Math.max(...globalThis.taskTimes));
}

/** Watches the dashboards fill, then opens each tab that the run filled. */
async function longestTaskWithRows(editor, count) {
  await editor.tidy();
  const watching = gate();
  editor.model.respond(() => watching);
  await editor.runWorkflow("rows.dwf.ts");
  const panel = new PanelPage(editor);
  await panel.tab("Dashboards").click();
  const longestTask = await watchTasks(panel);
  watching.open("ok");
  await panel.button("Run again").waitFor();
  await panel.text(`of ${count.toLocaleString("en")}`).waitFor();
  for (const name of [/^Reports/, /^Log/, /^Result/]) await panel.tab(name).click();
  await panel.role("link", "src/0.ts").waitFor();
  return longestTask();
}

async function longestTasks(editor, probe, count) {
  await editor.tidy();
  const watching = gate();
  editor.model.respond(() => watching);
  const startedAt = Date.now();
  await editor.runWorkflow("many.dwf.ts");
  const panel = new PanelPage(editor);
  await panel.role("listbox", "Asks").waitFor();
  const longestTask = await watchTasks(panel);
  await panel.ask(/Counter 0/).click();
  watching.open("ok");
  await until(() => editor.model.requests.length >= count, RUN_PATIENCE_MS);
  await panel
    .tile(/ done$/)
    .filter({ hasText: `${count}/${count}` })
    .waitFor({ timeout: RUN_PATIENCE_MS });
  const gaps = fs
    .readFileSync(path.join(probe, "gaps"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number));
  return {
    webview: await longestTask(),
    host: gaps.reduce((longest, [at, ms]) => (at >= startedAt ? Math.max(longest, ms) : longest), 10),
  };
}

export default async ({ quick }) => {
  if (!locate("code-server", "CODE_SERVER")) return [];
  const count = quick ? 1000 : 10_000;
  const editor = await openEditor({
    files: {
      "steps200.dwf.ts": wideScript(200 / STEPS_A_PHASE),
      "steps2000.dwf.ts": wideScript(2000 / STEPS_A_PHASE),
      "rows.dwf.ts": manyRows(count),
      "many.dwf.ts": manyAsks(count),
    },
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
    const paint = await medianPaintMs(editor, 200, quick ? 1 : 5);
    const { webview, host } = await longestTasks(editor, probe, count);
    const withRows = await longestTaskWithRows(editor, count);
    const largePaint = await medianPaintMs(editor, 2000, quick ? 1 : 3);
    const asks = `${count.toLocaleString("en")} asks live`;
    return [
      row("Laying out and painting a 200-step graph", paint, PAINT_MS),
      row("Laying out and painting a 2,000-step graph", largePaint, 10 * PAINT_MS),
      row(`Longest webview task with ${asks} (50 means at most 50)`, webview, TASK_MS),
      row(`Longest extension host pause with ${asks}`, host, TASK_MS),
      row(
        `Longest webview task with ${count.toLocaleString("en")} rows in each of three dashboards, the log and the result`,
        withRows,
        TASK_MS,
      ),
    ];
  } finally {
    await editor.close();
  }
};
