import fs from "node:fs";
import type { Json } from "../base/json";
import type { Observation, WorldCall } from "../protocol/world";
import { commandArguments, optionalText, runOptions, text, wholeNumber } from "./arguments";
import { type RunOptions, runProgram } from "./commands/commands";
import { driverError } from "./failures";
import { readText } from "./files/reading";
import { gitChangedFiles, gitDiff, gitLog, gitStatus } from "./git/git";
import { sha256 } from "../base/hash";
import { DEFAULT_LOG_COMMITS } from "./limits";
import { locateInside } from "./files/locate";
import { glob, grep } from "./search/search";
import { throwIfStopped } from "./stopping";
import type { Workspace } from "./workspace";

export async function perform(
  workspace: Workspace,
  call: WorldCall,
  signal: AbortSignal,
  concealDiff: (diff: string) => Promise<string>,
): Promise<{ value: Json; saw: Observation[] }> {
  throwIfStopped(signal);
  if (!Array.isArray(call.args)) throw driverError(`The arguments of ${call.op} must be an array.`);
  const [first, second, third] = call.args;
  const scope = { signal, forModel: call.forModel };
  const query = async (answer: Promise<Json>) => {
    const value = await answer;
    return { value, saw: [{ kind: "query" as const, call, hash: sha256(JSON.stringify(value)) }] };
  };

  switch (call.op) {
    case "read": {
      const file = locateInside(workspace, text("files.read: path", first));
      const read = await readText(workspace, file);
      workspace.scriptReads.set(file.path, read.hash);
      return { value: read.text, saw: read.saw };
    }
    case "glob":
      return query(glob(workspace, text("files.glob: pattern", first), scope));
    case "grep": {
      const pattern = text("files.grep: pattern", first);
      return query(grep(workspace, pattern, optionalText("files.grep: glob", second), scope));
    }
    case "git-changed-files":
      return query(gitChangedFiles(workspace, optionalText("git.changedFiles: base", first), signal));
    case "git-changes": {
      const { gitChanges } = await import("./git/changes");
      return query(gitChanges(workspace, optionalText("git.changes: base", first), signal));
    }
    case "git-diff": {
      const base = optionalText("git.diff: base", first);
      return query(
        gitDiff(workspace, base, optionalText("git.diff: path", second), signal).then(concealDiff),
      );
    }
    case "git-status":
      return query(gitStatus(workspace, signal));
    case "git-log": {
      const count = wholeNumber("git.log: count", first ?? DEFAULT_LOG_COMMITS);
      return query(gitLog(workspace, count, optionalText("git.log: path", second), signal));
    }
    case "run": {
      const program = text("world.run: cmd", first);
      const [args, options] = [commandArguments(second), runOptions(third)];
      const value = await runProgram(placeOf(workspace, options), program, args, options, signal).finally(
        () => workspace.findings.clear(),
      );
      return { value, saw: [] };
    }
    default:
      throw driverError(`There is no operation ${JSON.stringify(call.op)}.`);
  }
}

function placeOf(workspace: Workspace, { cwd, env }: RunOptions): Pick<Workspace, "root" | "env"> {
  if (cwd === undefined) return { root: workspace.root, env: { ...workspace.env, ...env } };
  const root = locateInside(workspace, cwd).realPath;
  // The system would report a missing folder as a missing program.
  if (!fs.existsSync(root) || !fs.statSync(root).isDirectory())
    throw driverError(`world.run: cwd ${JSON.stringify(cwd)} is not a folder of the workspace.`);
  return { root, env: { ...workspace.env, PWD: root, ...env } };
}
