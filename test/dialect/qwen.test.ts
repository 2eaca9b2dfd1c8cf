// The same scripts and scripted model in Qwen Code, which runs this dialect too. Start it with compare.mjs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { parseJson } from "../../extension/base/json";
import { call, say } from "../support/modelServer";
import { project } from "../support/project";
import { CASES, fixtures, PROJECT, scriptedModel } from "./cases";

const [cli, node22] = JSON.parse(process.env.DWF_QWEN ?? "[]") as string[];

const subagents = scriptedModel({
  submit: (value) => call("structured_output", value),
  run: (command) => call("run_shell_command", { command, is_background: false }),
});

/** It has its own folder, and its own names for tools. Its YAML is strict, and no comment may come before `meta`. */
const FILES = Object.entries(fixtures(".qwen")).map(([file, text]) => [
  file,
  text
    .replace("Read, Grep, Glob", "read_file, grep_search, glob")
    .replace("Use it when:", "Use it when")
    .replace(/^[^]*?(?=export const meta)/, ""),
]);

test.runIf(cli).for(CASES)(
  "$name returns the same in Qwen Code",
  { timeout: 300_000 },
  async ({ name, args, value, files = [] }) => {
    expect(Object.keys(os.networkInterfaces())).toEqual(["lo"]);
    let outcome = "";
    const p = await project({ ...PROJECT, ...Object.fromEntries(FILES) }, (request) => {
      if (!request.tools.some((tool) => tool.name === "workflow")) return subagents(request);
      // Its own agent starts the workflow, and is given the result.
      if (request.results.length === 0)
        return call("workflow", { scriptPath: p.at(`.qwen/workflows/${name}.js`), args });
      outcome ||= request.results[0];
      return say("Done.");
    });
    const settings = { privacy: { usageStatisticsEnabled: false }, general: { enableAutoUpdate: false } };
    fs.mkdirSync(path.join(p.home, ".qwen"), { recursive: true });
    fs.writeFileSync(path.join(p.home, ".qwen/settings.json"), JSON.stringify(settings));
    const env = {
      PATH: [path.dirname(node22), "/usr/bin", "/bin"].join(path.delimiter),
      HOME: p.home,
      OPENAI_API_KEY: "sk-scripted",
      OPENAI_BASE_URL: p.server.url,
      OPENAI_MODEL: "scripted",
      QWEN_CODE_ENABLE_WORKFLOWS: "1",
    };
    const flags = ["--yolo", "--auth-type", "openai", "Run the workflow"];
    await once(spawn(node22, [cli, ...flags], { cwd: p.root, env, stdio: "ignore" }), "exit");
    const result = outcome.split(/\s*--- workflow run ---/)[0];
    expect(parseJson(result) ?? result, outcome).toEqual(value);
    expect(files.filter(p.exists)).toEqual(files);
  },
);
