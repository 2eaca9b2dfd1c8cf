import { cannot, driverError, systemCode } from "./failures";
import { querySlots } from "./limits";
import { collect } from "./output";
import { runProcess } from "./process";

const GLOBAL_FLAGS = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.quotePath=false"];

/** Resolves to its output. Under `--quiet`, exit code 1 is an answer, "no", and not a failure. */
export async function git(
  cwd: string,
  args: string[],
  signal?: AbortSignal,
  stdout = collect(Infinity),
): Promise<string> {
  const stderr = collect(4096);
  const { exitCode } = await runProcess(querySlots, {
    program: "git",
    args: [...GLOBAL_FLAGS, ...args],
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
