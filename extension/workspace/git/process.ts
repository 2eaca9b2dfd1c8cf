import fs from "node:fs";
import path from "node:path";
import { systemCode } from "../../base/systemErrors";
import { cannot, driverError } from "../failures";
import { querySlots } from "../limits";
import { collect } from "../commands/output";
import { runProcess, type ProcessRequest } from "../commands/process";

const GLOBAL_FLAGS = [
  ...["--no-optional-locks", "-c", "core.quotePath=false"],
  // Ordinary files named HEAD and config would pass for a repository, whose config can name programs to run.
  ...["-c", "safe.bareRepository=explicit"],
];
let program: string | undefined;

export class GitMissing extends Error {}

export function runGit({ args, ...request }: Omit<ProcessRequest, "program">) {
  program ??= process.platform === "win32" ? gitOnWindows() : "git";
  return runProcess(querySlots, { ...request, program, args: [...GLOBAL_FLAGS, ...args] });
}

/** A bare name is looked for in the workspace first, where a subagent can write a git.cmd. */
function gitOnWindows(): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, "git.exe")).find((file) => fs.existsSync(file)) ?? "git";
}

/** Its output, if it succeeds. For plumbing whose failure the caller puts into words. */
export async function gitBytes(
  request: Pick<ProcessRequest, "args" | "cwd" | "env" | "input" | "signal">,
  limit?: { bytes: number; error: () => Error },
) {
  const chunks: Buffer[] = [];
  let size = 0;
  const stderr = collect(4096);
  const stdout = (chunk: Buffer) => {
    if (limit && (size += chunk.length) > limit.bytes) throw limit.error();
    chunks.push(chunk);
  };
  const { exitCode } = await runGit({ ...request, stdout, stderr: stderr.sink }).catch((error: unknown) => {
    throw systemCode(error) === "ENOENT" && fs.existsSync(request.cwd) ? new GitMissing() : error;
  });
  if (exitCode === 0) return Buffer.concat(chunks);
  throw new Error(stderr.text().trim() || `git exited with code ${exitCode}.`);
}

/** Resolves to its output. Under `--quiet`, exit code 1 is an answer, "no", and not a failure. */
export async function git(
  cwd: string,
  args: string[],
  signal?: AbortSignal,
  stdout = collect(Infinity),
): Promise<string> {
  const stderr = collect(4096);
  const { exitCode } = await runGit({
    args: ["--literal-pathspecs", ...args],
    cwd,
    // Its messages are matched below.
    env: { LANGUAGE: "en" },
    signal,
    stdout: stdout.sink,
    stderr: stderr.sink,
  }).catch((error: unknown) => {
    const absent = systemCode(error) === "ENOENT";
    throw cannot(
      "run git",
      absent ? "it is not installed, or not on the PATH. Install git and retry." : error,
    );
  });
  if (exitCode === 0 || (exitCode === 1 && args.includes("--quiet"))) return stdout.text();
  if (/not a git repository/i.test(stderr.text())) {
    throw driverError(
      `${cwd} is not a git repository. Open a folder that is in one, run "git init", or use files.glob.`,
    );
  }
  throw driverError(`git failed: ${stderr.text().trim()}`);
}
