// What the built-in review sends, beside the diff that it must send, and how its time grows.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { reviewModel } from "../support/reviewModel.mjs";
import { loadScriptedModels } from "./scriptedServer.mjs";
import { count, inWorkspace, ROOT } from "./stepsKit.mjs";

export const scripted = true;

/** This project's own sources, copied as often as it takes, each with two lines changed. One in twenty has a defect. */
function branchOf(cwd, files) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=b", "-c", "user.email=b@example.com", ...args], {
      cwd,
      maxBuffer: 2 ** 28,
    });
  const sources = fs
    .readdirSync(path.join(ROOT, "extension"), { recursive: true })
    .filter((name) => /(?<!generated)\.ts$/.test(name))
    .sort();
  const paths = Array.from({ length: files }, (_, at) =>
    path.join(cwd, `p${Math.floor(at / sources.length)}`, sources[at % sources.length]),
  );
  paths.forEach((file, at) => fs.cpSync(path.join(ROOT, "extension", sources[at % sources.length]), file));
  git("init", "-q", "-b", "main");
  git("add", "-A");
  git("commit", "-qm", "Start");
  paths.forEach((file, at) => {
    const lines = fs.readFileSync(file, "utf8").split("\n");
    lines[Math.floor(lines.length / 4)] += at % 20 === 0 ? " // BUG high: Wrong." : " // Changed.";
    lines[Math.floor((3 * lines.length) / 4)] += " // Changed.";
    fs.writeFileSync(file, lines.join("\n"));
  });
  return { paths, diffBytes: git("diff", "--unified=10").length };
}

const measure = (files) =>
  inWorkspace(async ({ cwd, home, dwf }) => {
    const { modelServer } = await loadScriptedModels(path.dirname(cwd));
    const server = await modelServer(reviewModel);
    const env = { ...process.env, ...server.env, DWF_HOME: home };
    async function review() {
      const { ms } = await dwf(["review", "--yes", "--json", "--max-requests", "10000"], { env });
      const requests = server.requests.splice(0);
      const bytes = requests.reduce((sum, { body }) => sum + Buffer.byteLength(JSON.stringify(body)), 0);
      return { ms, requests: requests.length, bytes };
    }
    try {
      const { paths, diffBytes } = branchOf(cwd, files);
      await dwf(["check", path.join(ROOT, "dist/review.dwf.ts")]);
      const first = await review();
      fs.writeFileSync(paths[20], fs.readFileSync(paths[20], "utf8").replace("BUG high: Wrong.", "Fixed."));
      return { diffBytes, first, fixed: await review(), unchanged: await review() };
    } finally {
      server.close();
    }
  });

export default async function ({ quick }) {
  const files = quick ? 40 : 100;
  const [{ diffBytes, first, fixed, unchanged }, large] = [await measure(files), await measure(10 * files)];
  const workload = `dwf review, ${files} files`;
  return [
    { workload: `${workload}: requests`, ours: first.requests, unit: "requests" },
    {
      workload: `${workload}: sent`,
      ours: first.bytes / 1000,
      baseline: diffBytes / 1000,
      baselineName: "the diff alone",
      unit: "kB",
      target: "within 1.5x",
      met: first.bytes <= 1.5 * diffBytes,
    },
    {
      workload: `${workload}, after one fix`,
      ours: fixed.requests,
      unit: "requests",
      target: "one part's",
      met: fixed.requests <= 2,
    },
    {
      workload: `${workload}, unchanged`,
      ours: unchanged.requests,
      unit: "requests",
      target: "none",
      met: unchanged.requests === 0,
    },
    {
      workload: `dwf review, ${count(10 * files)} files`,
      ours: large.first.ms,
      baseline: first.ms,
      baselineName: `${files} files`,
      unit: "ms",
      target: "at most 11x",
      met: large.first.ms <= 11 * first.ms,
    },
  ];
}
