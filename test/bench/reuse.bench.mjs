// What an amend pays for, and how long its plan takes in a large repository.
import { execFileSync } from "node:child_process";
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

/** Reviews `reviewed` files in a repository that has `others` more, then edits `edited` of them. */
function afterReview({ reviewed, edited, others = 0 }, measure) {
  return inWorkspace(async ({ cwd, home, write, dwf: bareDwf }) => {
    const { modelServer, say, call } = await loadScriptedModels(path.dirname(cwd));
    const server = await modelServer(({ tag, results }) =>
      tag === "summary" || results.length > 0 ? say(results[0] ?? "done") : call("read_file", { path: tag }),
    );
    const dwf = (...args) => bareDwf(args, { env: { ...process.env, ...server.env, DWF_HOME: home } });
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], { cwd });
    for (let i = 0; i < reviewed + others; i++) {
      const folder = i < reviewed ? "src" : `lib/${i % 500}`;
      fs.mkdirSync(path.join(cwd, folder), { recursive: true });
      write(`${folder}/${i}.txt`, i < reviewed ? `file ${i}` : "other");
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
      );
      for (let i = 0; i < edited; i++) write(`src/${i}.txt`, "edited");
      server.requests.length = 0;
      return await measure({ dwf, git, server, runId: /dwfrun-[\w-]+/.exec(output)[0] });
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

export default async ({ quick }) => [
  await paid(40, 1),
  await paid(quick ? 100 : 1000, 10),
  await planning(quick ? 5000 : 50_000),
];
