// How soon a worktree is ready for a command, and how many folders a run needs, through the command line.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { count, inWorkspace, medianOf, ROOT } from "./stepsKit.mjs";
import { makeRepository } from "./workspaceKit.mjs";

const AT_ONCE = 8;
const ROUNDS = 9;
const runIn =
  (cwd) =>
  async (program, ...args) =>
    (await promisify(execFile)(program, args, { cwd })).stdout;
const eventsOf = ({ output }) =>
  output
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
const foldersIn = async (dwf) => JSON.parse((await dwf(["worktrees", "--json"])).output).folders;

function readiness(quick) {
  return inWorkspace(async ({ cwd, write, dwf }) => {
    const [run, fileCount] = [runIn(cwd), quick ? 2000 : 20_000];
    write(".gitignore", "node_modules\n");
    await makeRepository(cwd, fileCount, run);
    await run("cp", "-a", path.join(ROOT, "node_modules", quick ? "eslint" : "."), "node_modules");
    const packages = (await run("sh", "-c", "find node_modules -type f | wc -l")).trim();
    const workload = `${count(fileCount)} tracked files and ${count(Number(packages))} of packages`;

    // The command stamps a file as it starts, and the journal has the time at which it was dispatched.
    const stamp = path.join(cwd, "../started");
    const script = write("ready.dwf.ts", `await worktree("w").run("touch", [${JSON.stringify(stamp)}]);`);
    // Or each side would pay for writing out the files that the other had just made.
    const settleDisk = () => run("sync").then(() => sleep(1000));
    async function ours() {
      await settleDisk();
      fs.appendFileSync(path.join(cwd, "package0/module0/file1.ts"), "// edited\n");
      const events = eventsOf(await dwf(["run", script, "--yes", "--json"]));
      return fs.statSync(stamp).mtimeMs - events.find(({ type }) => type === "node-dispatched").at;
    }
    async function byGit(round) {
      await settleDisk();
      const [folder, start] = [`../by-git-${round}`, performance.now()];
      await run("git", "worktree", "add", "-q", "--detach", folder);
      await run("cp", "-a", "node_modules", folder);
      return performance.now() - start;
    }
    const cold = await ours();
    const baselines = [];
    const warm = await medianOf(ROUNDS, async (round) => (baselines.push(await byGit(round)), ours()));
    const beside = {
      baseline: baselines.sort((a, b) => a - b)[ROUNDS >> 1],
      baselineName: "git worktree add and cp -a",
      unit: "ms",
    };
    return [
      { workload: `A worktree is ready for a command, ${workload}, empty pool`, ours: cold, ...beside },
      {
        workload: "The same, warm pool",
        ours: warm,
        ...beside,
        target: "10x",
        met: warm * 10 <= beside.baseline,
      },
    ];
  });
}

function folders(quick) {
  return inWorkspace(async ({ cwd, write, dwf }) => {
    const trees = quick ? 24 : 200;
    write(".gitignore", "built\n");
    await makeRepository(cwd, 200, runIn(cwd));
    const source = `const left = Array.from({ length: ${trees} }, (_, index) => "w" + index);
      await Promise.all(Array.from({ length: ${AT_ONCE} }, async () => {
        for (let name = left.pop(); name; name = left.pop()) {
          const tree = worktree(name);
          await tree.run("touch", [name, "built"]);
          await tree.merge();
        }
      }));`;
    await dwf(["run", write("many.dwf.ts", source), "--yes"]);
    const used = await foldersIn(dwf);
    assert.equal(fs.readdirSync(cwd).filter((name) => /^w\d+$/.test(name)).length, trees);
    const workload = `Folders for ${trees} worktrees that build and merge, ${AT_ONCE} at once`;
    return [{ workload, ours: used, unit: "folders", target: `about ${AT_ONCE}`, met: used <= AT_ONCE + 2 }];
  });
}

export default async function worktreesBench({ quick }) {
  return [...(await readiness(quick)), ...(await folders(quick))];
}
