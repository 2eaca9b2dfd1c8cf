// As much of GitHub's runner as action.yml needs: inputs, step outputs, conditions, bash and the cache.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { Dwf } from "../support/project";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const ACTION = parse(fs.readFileSync(path.join(ROOT, "action.yml"), "utf8"));

interface Job {
  actionPath: string;
  workspace: string;
  /** A new folder. */
  temp: string;
  env: NodeJS.ProcessEnv;
  inputs: Record<string, string>;
  github: object;
  /** From a key to the folder that was saved under it, oldest first. */
  caches: Map<string, string>;
}

export async function runAction({ actionPath, workspace, temp, env, inputs, github, caches }: Job) {
  fs.mkdirSync(temp);
  const context = { github, runner: { temp, os: "Linux", arch: "X64" }, inputs: {}, steps: {} };
  const lookUp = (name: string) => name.split(".").reduce((holder, key) => holder?.[key], context);
  const expand = (text: string) =>
    text.replace(/\$\{\{ (.*?) \}\}/g, (_, names) => names.split(" || ").map(lookUp).find(Boolean) ?? "");
  const expandAll = (values = {}) =>
    Object.fromEntries(Object.entries<string>(values).map(([name, text]) => [name, expand(text)]));
  for (const [name, input] of Object.entries(ACTION.inputs))
    context.inputs[name] = inputs[name] ?? expand(input.default);

  const result = { code: 0, log: "", ran: [] as string[] };
  const [output, summary] = [path.join(temp, "output"), path.join(temp, "summary")];
  fs.writeFileSync(summary, "");

  function holds(condition?: string): boolean {
    if (condition === "always()") return true;
    const [, name, value] = /^(\S+) != '(.*)'$/.exec(condition ?? "") ?? [];
    if (condition && !name) throw new Error(`The test's runner does not know the condition ${condition}.`);
    return result.code === 0 && (!name || lookUp(name) !== value);
  }

  function useCache(action: string, { path: folder, key, "restore-keys": prefix }: Record<string, string>) {
    if (action === "actions/cache/save@v4") {
      if (!caches.has(key) && fs.existsSync(folder)) caches.set(key, folder);
      return {};
    }
    if (action !== "actions/cache/restore@v4") throw new Error(`The test's runner does not know ${action}.`);
    const saved = caches.get(key) ?? [...caches].findLast(([each]) => prefix && each.startsWith(prefix))?.[1];
    if (saved) fs.cpSync(saved, folder, { recursive: true });
    return { "cache-hit": String(caches.has(key)) };
  }

  async function runScript(step) {
    fs.writeFileSync(output, "");
    const files = { GITHUB_OUTPUT: output, GITHUB_STEP_SUMMARY: summary };
    const { code, stdout, stderr } = await new Dwf(
      spawn("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step.run)], {
        cwd: path.resolve(workspace, expand(step["working-directory"] ?? ".")),
        env: { ...env, ...files, GITHUB_ACTION_PATH: actionPath, RUNNER_TEMP: temp, ...expandAll(step.env) },
      }),
    ).ended;
    result.code ||= code!;
    result.log += stdout + stderr;
    return Object.fromEntries(
      [...fs.readFileSync(output, "utf8").matchAll(/^(\w+)=(.*)/gm)].map((line) => line.slice(1)),
    );
  }

  for (const step of ACTION.runs.steps) {
    if (!holds(step.if)) continue;
    result.ran.push(step.name);
    context.steps[step.id] = {
      outputs: step.uses ? useCache(step.uses, expandAll(step.with)) : await runScript(step),
    };
  }
  const outputs = Object.fromEntries(
    Object.entries(ACTION.outputs).map(([name, { value }]) => [name, expand(value)]),
  );
  return { ...result, outputs, summary: fs.readFileSync(summary, "utf8") };
}
