// Whole processes, from spawn to exit. A step is a recorded read of a 200-byte file, here and in the
// peers. Fan-out is a pool of 16. Resume records N steps, is killed, and is timed taking one more.
import assert from "node:assert";
import fs from "node:fs";
import path from "node:path";
import { setUpPeers } from "./peers/setUp.mjs";
import { count, inWorkspace, medianOf } from "./stepsKit.mjs";

const WORKLOADS = { chain: "Chain", fanout: "Fan-out", resume: "Resume" };
const SPEED_UPS = { 100: 2, 1000: 2, 10000: 10 };

const DIE_IN_LAST_STEP = path.join(import.meta.dirname, "stepsDie.cjs");

const script = (workload, steps) => `
let next = 0;
let bytes = 0;
async function lane() {
  while (next++ < ${steps}) {
    const text = await files.read("step.txt");
    bytes += text.length;
  }
}
await Promise.all(Array.from({ length: ${workload === "fanout" ? 16 : 1} }, lane));
${workload === "resume" ? `await files.read("last.txt");` : ""}
return \`read \${bytes} bytes\`;
`;

async function ours({ write, dwf }, workload, steps, { comment = "", ...options } = {}) {
  let args = ["run", write("flow.dwf.ts", script(workload, steps) + comment), "--yes"];
  if (workload === "resume") {
    write("last.txt", "x".repeat(200));
    await dwf(args, { dies: true, nodeFlags: ["--require", DIE_IN_LAST_STEP] });
    const [{ runId }] = JSON.parse((await dwf(["runs", "--json"])).output);
    args = ["resume", runId, "--yes"];
  }
  const { ms, output } = await dwf(args, options);
  assert.match(output, new RegExp(`read ${steps * 200} bytes`));
  return ms;
}

/** Leaves the compiled script in the cache. */
const compileOnly = ({ write, dwf }, workload, steps) =>
  dwf(["run", write("flow.dwf.ts", script(workload, steps))]).catch((error) =>
    assert.match(error.message, /--yes/),
  );

async function besidePeers(space, peers, workload, steps, repeats) {
  await compileOnly(space, workload, steps);
  const ms = await medianOf(repeats.ours, () => ours(space, workload, steps));
  const times = [];
  for (const { name, time } of peers.ready) {
    // Only the faster peer counts, so a long run is given up once it has lost.
    const timeout = steps > 1000 && times.length > 0 ? Math.ceil(times[0].ms) : undefined;
    times.push({ name, ms: await medianOf(repeats.peers, () => time(space.cwd, workload, steps, timeout)) });
  }
  const [faster, ...slower] = times.sort((a, b) => a.ms - b.ms);
  const others = [
    ...slower.map(({ name, ms }) => `${name} ${ms === Infinity ? "slower" : `${count(Math.round(ms))} ms`}`),
    ...peers.missing.map((name) => `${name} not measured`),
  ].join(", ");
  return {
    workload: `${WORKLOADS[workload]}, ${count(steps)} steps`,
    ours: ms,
    baseline: faster?.ms,
    baselineName: faster ? `${faster.name} (${others})` : others,
    unit: "ms",
    target: `${SPEED_UPS[steps]}x faster`,
    met: peers.missing.length > 0 ? undefined : ms * SPEED_UPS[steps] <= faster.ms,
  };
}

async function coldRows(space, repeats) {
  const row = (when, ms) => ({ workload: `Chain, 100 steps, ${when}`, ours: ms, unit: "ms" });
  const edited = (turn) => ours(space, "chain", 100, { comment: `// ${turn}` });
  const first = () => inWorkspace((fresh) => ours(fresh, "chain", 100));
  return [
    row("compiling a new script", await medianOf(repeats, edited)),
    row("first use, with no cache at all", await medianOf(repeats, first)),
  ];
}

/** Samples the peak resident size of a process and of each of its children. Linux only. */
function watchMemory(child, peaks) {
  const sample = (pid) => {
    peaks.set(pid, Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]) * 1024);
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8");
    children.split(" ").filter(Boolean).forEach(sample);
  };
  const timer = setInterval(() => {
    try {
      sample(child.pid);
    } catch {
      // It has just ended.
    }
  }, 10);
  child.on("exit", () => clearInterval(timer));
}

async function scaleRows(space, steps) {
  const peaks = new Map();
  const times = [];
  for (const size of [steps / 10, steps]) {
    await compileOnly(space, "chain", size);
    peaks.clear();
    times.push(await ours(space, "chain", size, { onSpawn: (child) => watchMemory(child, peaks) }));
  }
  const [baseline, ms] = times;
  const megabytes = [...peaks.values()].reduce((sum, bytes) => sum + bytes, 0) / 1e6;
  const workload = `Chain, ${count(steps)} steps`;
  const baselineName = `our ${count(steps / 10)} steps`;
  const memory = { ours: megabytes, unit: "MB", target: "under 400 MB", met: megabytes < 400 };
  return [
    {
      workload,
      ours: ms,
      baseline,
      baselineName,
      unit: "ms",
      target: "at most 11x",
      met: ms <= 11 * baseline,
    },
    ...(peaks.size > 0 ? [{ workload: `${workload}: peak memory of all our processes`, ...memory }] : []),
  ];
}

export default ({ quick }) =>
  inWorkspace(async (space) => {
    const rows = [];
    const peers = await setUpPeers();
    try {
      for (const steps of quick ? [100] : [100, 1000, 10000]) {
        const repeats = { ours: quick ? 3 : 5, peers: quick || steps > 1000 ? 1 : 3 };
        for (const workload in WORKLOADS)
          rows.push(await besidePeers(space, peers, workload, steps, repeats));
      }
    } finally {
      peers.stop();
    }
    rows.push(...(await coldRows(space, quick ? 1 : 3)));
    return [...rows, ...(await scaleRows(space, quick ? 10_000 : 100_000))];
  });
