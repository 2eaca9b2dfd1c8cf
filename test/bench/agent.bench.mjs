// The built command line against a scripted server: a provider that throttles, and one very long ask.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { loadScriptedModels } from "./scriptedServer.mjs";

export const scripted = true;

const ASKS = 200;
const ADMITTED = 5;
const CONCURRENCY = 16;
const ROUNDS = 500;

const here = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Runs a script in a new workspace, and gives its value and the bytes that it left in the store. */
async function run(folder, server, script, ...flags) {
  const [cwd, store] = ["workspace", "store"].map((name) => fs.mkdtempSync(path.join(folder, name)));
  fs.writeFileSync(path.join(cwd, "w.dwf.ts"), script);
  fs.writeFileSync(path.join(cwd, "a.txt"), "A line of the file.\n".repeat(10));
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [here("../../dist/cli.js"), "run", "w.dwf.ts", "--yes", "--json", "--max-requests", "1000", ...flags],
    { cwd, env: { ...process.env, ...server.env, DWF_HOME: store }, maxBuffer: 2 ** 28 },
  );
  const files = fs.readdirSync(store, { recursive: true }).map((name) => fs.statSync(path.join(store, name)));
  return {
    value: JSON.parse(stdout.trim().split("\n").at(-1)).value,
    bytes: files.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0),
  };
}

async function throttled(folder, server, { say, refuse }, replyMs) {
  let [open, refused, first, last] = [0, 0];
  server.model = async () => {
    first ??= performance.now();
    if (open >= ADMITTED) {
      refused++;
      return refuse(429, "rate_limit_exceeded");
    }
    open++;
    await sleep(replyMs);
    open--;
    last = performance.now();
    return say("ok");
  };
  const script = `
    const ids = Array.from({ length: ${ASKS} }, (_, i) => i);
    return (await Promise.all(ids.map((i) => agent("w" + i).ask("task " + i)))).length;`;
  assert.equal((await run(folder, server, script, "--concurrency", `${CONCURRENCY}`)).value, ASKS);
  const workload = `${ASKS} asks of ${replyMs} ms, ${CONCURRENCY} at once, at a provider that admits ${ADMITTED}`;
  const ideal = (ASKS / ADMITTED) * replyMs;
  const share = (100 * refused) / (ASKS + refused);
  return [
    {
      workload: `${workload}: first request to last reply`,
      ours: last - first,
      baseline: ideal,
      baselineName: "ideal (computed)",
      unit: "ms",
      target: "≤ 1.15x",
      met: last - first <= 1.15 * ideal,
    },
    { workload: `${workload}: requests refused`, ours: share, unit: "%", target: "≤ 15%", met: share <= 15 },
  ];
}

async function journalGrowth(folder, server, { say, call }) {
  async function bytesAfter(rounds) {
    server.model = () => {
      server.requests.length = 0;
      return rounds-- > 0 ? call("read_file", { path: "a.txt", endLine: 1000 + rounds }) : say("done");
    };
    const { value, bytes } = await run(folder, server, `return await agent("reader").ask("Read on.");`);
    assert.deepEqual([value, rounds], ["done", -1]);
    return bytes;
  }
  const half = ROUNDS / 2;
  const [start, middle, end] = [await bytesAfter(0), await bytesAfter(half), await bytesAfter(ROUNDS)];
  const [early, late] = [(middle - start) / half, (end - middle) / half];
  return {
    workload: `Journal growth in the last ${half} rounds of a ${ROUNDS}-round ask`,
    ours: late,
    baseline: early,
    baselineName: `its first ${half} rounds`,
    unit: "bytes per round",
    target: "≤ 1.1x",
    met: late <= 1.1 * early,
  };
}

export default async ({ quick }) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-"));
  const models = await loadScriptedModels(folder);
  const server = await models.modelServer();
  try {
    const gate = await throttled(folder, server, models, quick ? 100 : 250);
    return [...gate, await journalGrowth(folder, server, models)];
  } finally {
    server.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
};
