// The peak memory of a run whose subagents read a great deal.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { loadScriptedModels } from "./scriptedServer.mjs";
import { count, inWorkspace } from "./stepsKit.mjs";

export const scripted = true;

const LIMIT_MB = 400;

/** The high-water marks of a process and its children, which Linux keeps. */
function notePeaks(pid, peaks) {
  try {
    peaks.set(pid, Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1]));
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8");
    for (const child of children.match(/\d+/g) ?? []) notePeaks(child, peaks);
  } catch {
    // It has just ended.
  }
}

export default async function memoryBench({ quick }) {
  if (process.platform !== "linux") return [];
  const asks = quick ? 500 : 2000;
  return inWorkspace(async ({ cwd, home, write, dwf }) => {
    const { modelServer, call, say, together } = await loadScriptedModels(path.dirname(cwd));
    const server = await modelServer(({ tag, results }) => {
      server.requests.length = 0;
      if (results.length > 0) return say(`${results.join("").length}`);
      const page = (startLine) =>
        call("read_file", { path: `${tag}.txt`, startLine, endLine: startLine + 499 });
      return together(page(1), page(501));
    });
    for (let file = 0; file < asks; file++) {
      const line = (_, at) =>
        `const value${at} = compute(${file}, "some text", other.words);`.padEnd(99, " /");
      write(`${file}.txt`, Array.from({ length: 1000 }, line).join("\n"));
    }
    const script = write(
      "w.dwf.ts",
      `const ids = Array.from({ length: ${asks} }, (_, i) => i);
       const sizes = await Promise.all(ids.map((i) => agent("r" + i).ask("<<" + i + ">>")));
       return sizes.filter((size) => Number(size) > 100000).length + " read";`,
    );
    await dwf(["check", script]);
    const peaks = new Map();
    let timer;
    const { output, ms } = await dwf(["run", script, "--yes", "--max-requests", "100000"], {
      env: { ...process.env, ...server.env, DWF_HOME: home },
      onSpawn: ({ pid }) => (timer = setInterval(() => notePeaks(pid, peaks), 20)),
    }).finally(() => (clearInterval(timer), server.close()));
    assert.match(output, new RegExp(`${asks} read`));
    const ours = [...peaks.values()].reduce((sum, kB) => sum + kB) / 1000;
    const workload = `${count(asks)} asks that each read 100 kB`;
    return [
      {
        workload: `${workload}: peak memory of all our processes`,
        ...{ ours, unit: "MB", target: `under ${LIMIT_MB} MB`, met: ours < LIMIT_MB },
      },
      { workload, ours: ms, unit: "ms" },
    ];
  });
}
