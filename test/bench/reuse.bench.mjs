// What an amend and a second run pay for, what an amend stores, and how long a plan takes in a large repository.
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { loadScriptedModels } from "./scriptedServer.mjs";
import { count, inWorkspace, medianOf } from "./stepsKit.mjs";

export const scripted = true;

const REVIEW = `
  const paths = await files.glob("src/*.txt");
  const notes = await Promise.all(paths.map((path) => agent("review " + path).ask("<<" + path + ">>")));
  await world.run("git", ["--version"]);
  return await agent("writer").ask("<<summary>>" + notes.join());`;

const textOf = (file, lines) =>
  Array.from({ length: lines }, (_, line) => `file ${file} ${hash("sha1", `${file} ${line}`)}`).join("\n");

/** Counts a file with several names once. */
function bytesIn(folder) {
  const stats = fs
    .readdirSync(folder, { recursive: true })
    .map((name) => fs.lstatSync(path.join(folder, name)));
  return [...new Map(stats.map((each) => [each.ino, each.isFile() ? each.size : 0])).values()].reduce(
    (a, b) => a + b,
  );
}

/** Reviews `reviewed` files in a repository that has `others` more, then edits `edited` of them. */
function afterReview({ reviewed, edited, others = 0, lines = 1 }, measure) {
  return inWorkspace(async ({ cwd, home, write, dwf: bareDwf }) => {
    const { modelServer, say, call } = await loadScriptedModels(path.dirname(cwd));
    const server = await modelServer(({ tag, results }) =>
      tag === "summary" || results.length > 0
        ? say(results[0]?.slice(0, 20) ?? "done")
        : call("read_file", { path: tag }),
    );
    const dwf = (...args) => bareDwf(args, { env: { ...process.env, ...server.env, DWF_HOME: home } });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], { cwd });
    for (let i = 0; i < reviewed + others; i++) {
      const folder = i < reviewed ? "src" : `lib/${i % 500}`;
      fs.mkdirSync(path.join(cwd, folder), { recursive: true });
      write(`${folder}/${i}.txt`, i < reviewed ? textOf(i, lines) : "other");
    }
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      git(...args);
    try {
      const { output } = await dwf(
        "run",
        write("w.dwf.ts", REVIEW),
        "--yes",
        "--json",
        "--max-requests",
        "9999",
        "--max-tokens",
        "999999999",
      );
      for (let i = 0; i < edited; i++) write(`src/${i}.txt`, "edited");
      server.requests.length = 0;
      return await measure({ dwf, git, server, home, write, runId: /dwfrun-[\w-]+/.exec(output)[0] });
    } finally {
      server.close();
    }
  });
}

const paid = (reviewed, edited) =>
  afterReview({ reviewed, edited }, async ({ dwf, server, runId }) => {
    await dwf("amend", runId, "--yes", "--json", "--keep-commands");
    // Two requests for each review, and one for the summary.
    const [ours, baseline] = [server.requests.length, 2 * edited + 1];
    const workload = `Amend after editing ${edited} of ${count(reviewed)} files`;
    return {
      workload,
      ours,
      baseline,
      baselineName: "the least possible",
      unit: "requests",
      target: "equal",
      met: ours === baseline,
    };
  });

const planning = (others) =>
  afterReview({ reviewed: 40, edited: 1, others }, async ({ dwf, git, runId }) => {
    const timeStatus = () => {
      const start = performance.now();
      git("status", "--porcelain");
      return performance.now() - start;
    };
    const baseline = await medianOf(5, timeStatus);
    const ours = await medianOf(5, async () => (await dwf("amend", runId, "--plan")).ms);
    const workload = `dwf amend --plan, ${count(others)} files`;
    return {
      workload,
      ours,
      baseline,
      baselineName: "git status",
      unit: "ms",
      target: "≤ 2x + 500 ms",
      met: ours <= 2 * baseline + 500,
    };
  });

const secondRun = (reviewed) =>
  afterReview({ reviewed, edited: 1, lines: 150 }, async ({ dwf, server }) => {
    await dwf("run", "w.dwf.ts", "--yes");
    const ours = new Set(server.tags().filter((tag) => tag !== "summary")).size;
    const workload = `A plain run after editing 1 of ${count(reviewed)} files`;
    return {
      workload,
      ours,
      baseline: 1,
      baselineName: "the least possible",
      unit: "files asked about",
      target: "equal",
      met: ours === 1,
    };
  });

const served = (reviewed) =>
  afterReview({ reviewed, edited: 0, lines: 150 }, async ({ dwf, server, write }) => {
    const script = write("asks.dwf.ts", REVIEW.replace(/await world.run[^]*/, ""));
    const ours = await medianOf(5, async () => (await dwf("run", script, "--yes")).ms);
    const workload = `dwf run, ${count(reviewed)} cached asks that each read 8 kB`;
    return {
      workload,
      ours,
      unit: "ms",
      target: "≤ 1,000 ms",
      met: ours <= 1000 && server.requests.length === 0,
    };
  });

const stored = (reviewed) =>
  afterReview({ reviewed, edited: 0, lines: 1000 }, async ({ dwf, home, write, runId }) => {
    const runs = path.join(home, "projects");
    const sizeNow = () => (bytesIn(home) - bytesIn(path.join(home, "cache"))) / 1e6;
    const [baseline, before] = [bytesIn(runs) / 1e6, sizeNow()];
    await dwf("amend", runId, write("w.dwf.ts", `${REVIEW}\n`), "--yes", "--json");
    const ours = sizeNow() - before;
    const workload = `Store growth from an amend of ${count(reviewed)} asks that each read 50 kB`;
    return {
      workload,
      ours,
      baseline,
      baselineName: "the first run",
      unit: "MB",
      target: "≤ 0.1x",
      met: ours <= baseline / 10,
    };
  });

export default async ({ quick }) => [
  await paid(40, 1),
  await paid(quick ? 100 : 1000, 10),
  await secondRun(40),
  await served(quick ? 100 : 1000),
  await stored(quick ? 100 : 1000),
  await planning(quick ? 5000 : 50_000),
];
