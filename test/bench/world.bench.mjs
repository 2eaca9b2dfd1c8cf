// Searches and git queries on a large repository, beside the bare programs started from the same process.
import { execFile } from "node:child_process";
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import { loadWorld, makeRepository, sideBySide } from "./workspaceKit.mjs";

const READS = 10_000;
const TARGET_RATIO = 1.5;

export default async function worldBench({ quick }) {
  const fileCount = quick ? 5000 : 50_000;
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-"));
  const root = path.join(folder, "repository");
  const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: root })).stdout;
  try {
    await makeRepository(root, fileCount, run);
    const world = (await loadWorld(folder)).createWorld({ root, ripgrepPath: rgPath });
    const { signal } = new AbortController();
    const call = async (op, ...args) => (await world.perform({ op, args }, signal)).value;
    const status = () => run("git", "status", "--porcelain", "-uall");
    const workloads = [
      [
        "files.glob",
        () => call("glob", "**/*.md"),
        "ripgrep",
        () => run(rgPath, "--files", "-g", "*.md", "."),
      ],
      ["files.grep", () => call("grep", "TODO"), "ripgrep", () => run(rgPath, "-n", "TODO", ".")],
      ["git.changedFiles", () => call("git-changed-files"), "git status", status],
    ];

    const rows = [];
    for (const [name, ourWay, baselineName, bareWay] of workloads) {
      assert.equal((await ourWay()).length, (await bareWay()).trim().split("\n").length, name);
      const [ours, baseline] = await sideBySide(ourWay, bareWay);
      const workload = `${name}, ${fileCount.toLocaleString("en")} files`;
      const [target, met] = [`within ${TARGET_RATIO}x`, ours <= baseline * TARGET_RATIO];
      rows.push({ workload, ours, baseline, baselineName, unit: "ms", target, met });
    }

    const small = "package0/module0/file1.ts";
    const repeated = (read) => async () => {
      for (let count = 0; count < READS; count++) await read();
    };
    const totals = await sideBySide(
      repeated(() => call("read", small)),
      repeated(() => fs.readFileSync(path.join(root, small), "utf8")),
    );
    const [ours, baseline] = totals.map((ms) => (ms * 1000) / READS);
    rows.push({
      workload: "files.read of 200 bytes",
      ours,
      baseline,
      baselineName: "readFileSync",
      unit: "µs",
    });
    return rows;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
