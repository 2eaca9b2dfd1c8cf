// Searches and git queries on a large repository, beside the bare programs started from the same process.
import { execFile } from "node:child_process";
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import * as esbuild from "esbuild";

const FILES_PER_FOLDER = 50;
const ROUNDS = 11;
const READS = 10_000;
const TARGET_RATIO = 1.5;

async function loadWorld(folder) {
  const outfile = path.join(folder, "world.cjs");
  const entry = fileURLToPath(new URL("../../extension/workspace/world.ts", import.meta.url));
  await esbuild.build({ entryPoints: [entry], bundle: true, platform: "node", outfile });
  return createRequire(import.meta.url)(outfile);
}

/** One file in each folder is Markdown and holds a TODO. Forty of those are edited after the commit. */
async function makeRepository(root, fileCount, run) {
  const notes = [];
  for (let index = 0; index < fileCount / FILES_PER_FOLDER; index++) {
    const folder = path.join(root, `package${index % 40}`, `module${index}`);
    fs.mkdirSync(folder, { recursive: true });
    notes.push(path.join(folder, "notes.md"));
    fs.writeFileSync(notes.at(-1), "TODO: describe\n");
    for (let file = 1; file < FILES_PER_FOLDER; file++) {
      fs.writeFileSync(path.join(folder, `file${file}.ts`), `export const value = ${file};\n`.padEnd(200));
    }
  }
  // Git rereads any file that is as new as its index.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  const settings = ["user.name=Bench", "user.email=bench@example.com", "commit.gpgsign=false", "gc.auto=0"];
  await run("git", "init", "-q");
  await run("git", "add", ".");
  await run("git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "-qm", "Files");
  for (const note of notes.slice(0, 40)) fs.appendFileSync(note, "edited\n");
}

/** Median milliseconds of each, taken in turn so that both meet the same load. */
async function sideBySide(...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contender] of contenders.entries()) {
      const start = performance.now();
      await contender();
      times[index].push(performance.now() - start);
    }
  }
  return times.map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
}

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
      ["workspace snapshot", async () => Object.keys((await world.snapshot()).changed), "git status", status],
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
