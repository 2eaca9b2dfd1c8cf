// Has a real agent, on a scripted model, read the guide, start a workflow and report its result. Run it after a build.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { findQwen, LOOPBACK_ONLY, run } from "../support/qwen.mjs";

const [qwenCli, node22] = process.argv.slice(2);
if (qwenCli) await prove();
else
  console.log(await run([...LOOPBACK_ONLY, process.execPath, import.meta.filename, ...(await findQwen())]));

async function prove() {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-qwen-"));
  const [workspace, outfile] = [path.join(home, "project"), path.join(home, "modelServer.mjs")];
  await build({
    entryPoints: [path.join(import.meta.dirname, "../support/modelServer.ts")],
    outfile,
    format: "esm",
  });
  const { call, modelServer, say } = await import(outfile);

  const script = `return await agent("poet").ask("<<verse>>");`;
  const server = await modelServer(({ tag, results, tools }) => {
    if (tag === "verse") return say("A line from the subagent.");
    const use = (name, input) => call(tools.find((tool) => tool.name.endsWith(`dwf_${name}`)).name, input);
    if (tag !== "workflow" || !tools.some(({ name }) => name.includes("dwf_"))) return say("No tools.");
    if (results.length === 0) return use("readAuthoringGuide", {});
    if (results.length === 1) return use("createWorkflow", { script, name: "verse" });
    const [run_id] = /dwfrun-[\w-]+/.exec(results[1]);
    return results.length === 2 ? use("waitForWorkflowRun", { run_id }) : say(results[2]);
  });
  try {
    const args = [path.join(import.meta.dirname, "../../dist/cli.js"), "mcp", "--yes"];
    const settings = {
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      mcpServers: { dwf: { command: process.execPath, args, env: server.env, alwaysLoadTools: true } },
    };
    for (const folder of [workspace, path.join(home, ".qwen")]) fs.mkdirSync(folder);
    fs.writeFileSync(path.join(home, ".qwen/settings.json"), JSON.stringify(settings));
    const env = {
      PATH: `${path.dirname(node22)}:/usr/bin:/bin`,
      HOME: home,
      OPENAI_MODEL: "scripted",
      ...server.env,
    };
    const flags = ["--yolo", "--auth-type", "openai", "Run a <<workflow>>"];
    const running = promisify(execFile)(node22, [qwenCli, ...flags], { cwd: workspace, env });
    running.child.stdin.end();
    const { stdout } = await running;
    assert.match(stdout, /completed[^]*## result\nA line from the subagent\./);
    console.log(stdout);
  } finally {
    server.close();
    fs.rmSync(home, { recursive: true, force: true });
  }
}
