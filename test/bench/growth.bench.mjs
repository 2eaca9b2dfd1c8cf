// The commands that no other suite times, on a run of the usual size and on one ten times that.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { loadScriptedModels } from "./scriptedServer.mjs";
import { count, inWorkspace } from "./stepsKit.mjs";

export const scripted = true;

const MOST_GROWTH = 11;

const fixEach = (ending) => `
  const paths = await files.glob("src/*.txt");
  await Promise.all(paths.map(async (path) => report(await agent(path).ask("<<" + path + ">>"))));
  return await agent("writer").ask("<<summary>>${ending}");`;

/** Each subagent reads its file, searches for its number, and edits it. */
function fixer({ say, call }) {
  return ({ tag, results }) => {
    const work = [
      call("read_file", { path: tag }),
      call("search", { pattern: `item ${path.parse(tag).name}\\b` }),
      call("edit_file", { path: tag, oldText: "bug", newText: "fix" }),
    ];
    return (tag !== "summary" && work[results.length]) || say("done");
  };
}

const timesAt = (size) =>
  inWorkspace(async ({ cwd, home, write, dwf }) => {
    const models = await loadScriptedModels(path.dirname(cwd));
    const server = await models.modelServer(fixer(models));
    const times = new Map();
    async function timed(name, ...args) {
      const { ms, output } = await dwf(args, { env: { ...process.env, ...server.env, DWF_HOME: home } });
      times.set(name, ms);
      return /dwfrun-[\w-]+/.exec(output)?.[0];
    }
    fs.mkdirSync(path.join(cwd, "src"));
    for (let i = 0; i < size; i++) write(`src/${i}.txt`, `a bug in item ${i}\n`);
    execFileSync("git", ["init", "-q"], { cwd });
    try {
      const first = await timed(
        "run",
        "run",
        write("w.dwf.ts", fixEach("")),
        "--yes",
        "--max-requests",
        "99999",
      );
      await timed("show", "show", first);
      await timed("amend --plan", "amend", first, write("w.dwf.ts", fixEach("!")), "--plan");
      const second = await timed("amend", "amend", first, "w.dwf.ts", "--yes", "--json");
      await timed("undo", "undo", second, "--yes");
      await timed("delete", "delete", second, "--yes");
      return times;
    } finally {
      server.close();
    }
  });

export default async ({ quick }) => {
  const size = quick ? 10 : 40;
  const [small, large] = [await timesAt(size), await timesAt(size * 10)];
  return [...large].map(([command, ours]) => ({
    workload: `dwf ${command}, ${count(size * 10)} asks that each read, search and edit`,
    ours,
    baseline: small.get(command),
    baselineName: `${size} asks`,
    unit: "ms",
    target: `at most ${MOST_GROWTH}x`,
    met: ours <= MOST_GROWTH * small.get(command),
  }));
};
