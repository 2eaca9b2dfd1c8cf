// node measure.mjs JOB CACHE [QWEN_CLI NODE_22]
// Runs one job with an empty environment and home, and prints what each of its runs spent.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { JOBS } from "./jobs.mjs";
import { pricedProvider } from "./provider.mjs";

const [jobName, cache, qwenCli, node22] = process.argv.slice(2);
const job = JOBS[jobName];
const isAnthropic = cache === "anthropic";
const CLAUDE = "claude-sonnet-4-6";
const AT_ONCE = "8";
const home = fs.mkdtempSync(path.join(os.tmpdir(), "dwf-bench-cost-"));
const workspace = path.join(home, "project");
const at = (file) => path.join(workspace, file);

const OURS = {
  command: [
    ...[process.execPath, path.join(import.meta.dirname, "../../../dist/cli.js")],
    ...(job.command ?? ["run", "job.dwf.ts"]),
    ...["--yes", "--concurrency", AT_ONCE, "--allow-command", "node"],
  ],
  env: { DWF_MODEL: isAnthropic ? `anthropic/${CLAUDE}` : "scripted" },
  read: (path) => ["read_file", { path }],
  edit: ([path, oldText, newText]) => ["edit_file", { path, oldText, newText }],
  run: (command) => ["run_command", { command }],
  submit: (result) => ["submit_result", { result }],
};
const QWEN = {
  command: [
    node22,
    qwenCli,
    "--yolo",
    "--auth-type",
    isAnthropic ? "anthropic" : "openai",
    "Run the workflow",
  ],
  env: {
    ...(isAnthropic ? { ANTHROPIC_MODEL: CLAUDE } : { OPENAI_MODEL: "scripted" }),
    QWEN_CODE_ENABLE_WORKFLOWS: "1",
    QWEN_CODE_MAX_WORKFLOW_CONCURRENCY: AT_ONCE,
  },
  read: (file) => ["read_file", { file_path: at(file) }],
  edit: ([file, old_string, new_string]) => ["edit", { file_path: at(file), old_string, new_string }],
  run: (command) => ["run_shell_command", { command, is_background: false }],
  submit: (result) => ["structured_output", result],
};
const system = qwenCli ? QWEN : OURS;

function model(request) {
  // Qwen Code's own agent starts the workflow. That is not counted.
  if (request.tools.includes("workflow"))
    return { call: request.results > 0 ? undefined : ["workflow", { script: job.theirs }] };
  const [conversation, action = {}] = (request.tools.length > 0 && job.act(request)) || [];
  return { conversation, call: Object.entries(action).map(([name, input]) => system[name](input))[0] };
}

function write(files) {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), text);
  }
}

async function run(provider) {
  const [program, ...args] = system.command;
  const env = {
    PATH: [path.dirname(program), "/usr/bin", "/bin"].join(path.delimiter),
    HOME: home,
    ...(isAnthropic
      ? { ANTHROPIC_API_KEY: "sk-scripted", ANTHROPIC_BASE_URL: provider.url }
      : { OPENAI_API_KEY: "sk-scripted", OPENAI_BASE_URL: `${provider.url}/v1` }),
    ...system.env,
  };
  provider.reset();
  const [code] = await once(spawn(program, args, { cwd: workspace, env, stdio: "ignore" }), "exit");
  const isDone = job.isDone?.((file) => fs.readFileSync(at(file), "utf8")) ?? provider.spent.requests > 0;
  if (code !== 0 || !isDone)
    throw new Error(`${jobName} was not done: exit code ${code}, ${provider.spent.requests} requests`);
  return provider.spent;
}

const provider = await pricedProvider(cache, model);
try {
  const settings = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };
  write({ ...job.files, "job.dwf.ts": job.ours, "../.qwen/settings.json": JSON.stringify(settings) });
  execFileSync("git", ["init", "-q"], { cwd: workspace });
  const runs = [await run(provider)];
  if (job.again) {
    write(job.again.edit);
    runs.push(await run(provider));
  }
  console.log(JSON.stringify(runs));
} finally {
  provider.close();
  fs.rmSync(home, { recursive: true, force: true });
}
