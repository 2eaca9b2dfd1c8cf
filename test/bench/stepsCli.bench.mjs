// What a user waits for besides steps: a check, the list of runs, and a run's first request.
import assert from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as esbuild from "esbuild";
import { copyRun } from "../editor/storedRuns.mjs";
import { loadScriptedModels } from "./scriptedServer.mjs";
import { count, inWorkspace, medianOf, ROOT, timeNode } from "./stepsKit.mjs";

const STORED_RUNS = 1000;
const REST_MS = 500;
const require = createRequire(import.meta.url);
const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");
const msOf = async (timed) => (await timed).ms;

async function checkRows({ cwd, write, dwf }, repeats) {
  const source = read("examples/review.dwf.ts");
  const facade = ["shared", "workflow"].map((part) => read(`language-server/compiler/facade/${part}.d.txt`));
  const inputs = [
    write("facade.d.ts", facade.join("\n")),
    write("flow.ts", `async function main() {\n${source}\n}`),
  ];
  const options = "--noEmit --strict --skipLibCheck --target es2022 --lib es2022 --typeRoots none".split(" ");
  const tsc = () => msOf(timeNode([require.resolve("typescript/bin/tsc"), ...options, ...inputs], { cwd }));
  const check = (edit) => msOf(dwf(["check", write("flow.dwf.ts", `${source}// ${edit}\n`)]));
  // Both keep a cache of their own compiled code where they can.
  await Promise.all([tsc(), check("first")]);
  const beside = { baseline: await medianOf(repeats, tsc), baselineName: "tsc", unit: "ms" };
  const [edited, unchanged] = [await medianOf(repeats, check), await medianOf(repeats, () => check("first"))];
  const workload = `dwf check, ${source.split("\n").length} lines`;
  return [
    { workload, ours: edited, ...beside, target: "no slower", met: edited <= beside.baseline },
    {
      workload: `${workload}, unchanged`,
      ours: unchanged,
      ...beside,
      target: "3x faster",
      met: unchanged * 3 <= beside.baseline,
    },
  ];
}

async function listRow({ home, write, dwf }, repeats) {
  const baseline = await medianOf(repeats, () => msOf(dwf(["runs"])));
  await dwf(["run", write("flow.dwf.ts", `return await files.read("step.txt");`), "--yes"]);
  copyRun(home, STORED_RUNS - 1);
  assert.equal((await dwf(["runs"])).output.match(/completed/gi).length, STORED_RUNS);
  const ours = await medianOf(repeats, () => msOf(dwf(["runs"])));
  const target = { target: "within 2x + 100 ms", met: ours <= 2 * baseline + 100 };
  return {
    workload: `dwf runs, ${count(STORED_RUNS)} stored`,
    ours,
    baseline,
    baselineName: "an empty store",
    unit: "ms",
    ...target,
  };
}

async function bareChildMs() {
  const start = performance.now();
  const child = spawn(process.execPath, ["-e", `require("fs").writeSync(1, "up")`], { env: {} });
  await once(child.stdout, "data");
  const ms = performance.now() - start;
  await once(child, "close");
  return ms;
}

/** In a process that is already up, as the editor is, and as `dwf` is while it asks. */
async function approvalRow({ cwd, home }, repeats) {
  const parts = ["runs/runs", "models/providers/catalog", "protocol/settings"];
  const contents = parts.map((part) => `export * from "./extension/${part}";`).join("\n");
  const outfile = path.join(cwd, "host.cjs");
  await esbuild.build({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    outfile,
  });
  const { openRuns, modelsFromEnv, DEFAULT_SETTINGS } = require(outfile);
  const { modelServer, say } = await loadScriptedModels(cwd);
  const distDir = path.join(ROOT, "dist");
  const source = `return await agent("a").ask("Say ok " + args.round);`;
  const script = require(path.join(distDir, "compiler.js")).compile({ source, lower: true }).runnable;
  const launch = {
    name: "ask",
    script,
    settings: { ...DEFAULT_SETTINGS, model: "scripted" },
    rehearsal: false,
  };
  let askedAt;
  const server = await modelServer(() => ((askedAt = performance.now()), say("ok")));
  const runs = openRuns({
    workspace: cwd,
    home,
    distDir,
    models: modelsFromEnv(server.env),
    canPrompt: false,
  });
  // Each round asks something new, or the cache would answer it.
  let round = 0;
  const approve = async () => {
    const approvedAt = performance.now();
    const run = await runs.start({ ...launch, args: { round: round++ } });
    assert.equal((await run.settled).value, "ok");
    assert.ok(askedAt > approvedAt);
    return askedAt - approvedAt;
  };
  // Nobody approves a run while the last one's work, such as optimising SQLite, still holds a core.
  const rested = (measure) => () => sleep(REST_MS).then(measure);
  const first = await rested(approve)();
  const ours = await medianOf(repeats, rested(approve));
  server.close();
  const baseline = await medianOf(repeats, rested(bareChildMs));
  const beside = {
    baseline,
    baselineName: "a bare Node child's start",
    target: "within 2x",
    met: ours <= 2 * baseline,
  };
  const row = { workload: "Approval to first model request", scripted: true, unit: "ms" };
  return [
    { ...row, ours, ...beside },
    { ...row, workload: `${row.workload}, with Node's first fetch`, ours: first },
  ];
}

export default async ({ quick }) => {
  const rows = [];
  for (const measure of [checkRows, listRow, approvalRow]) {
    rows.push(await inWorkspace((space) => measure(space, quick ? 3 : 7)));
  }
  return rows.flat();
};
