import { formatBytes } from "../../wording/words";
import { systemCode } from "../../base/systemErrors";
import { cannot, capExceeded, driverError } from "../failures";
import { CAPS, commandSlots, DEFAULT_TIMEOUT_MS } from "../limits";
import { collect } from "./output";
import { runProcess, type ProcessRequest } from "./process";
import type { Workspace } from "../workspace";

export interface RunOptions {
  timeoutMs: number;
  output: "full" | "discard" | { tail: number };
  /** As the script gave it. */
  cwd?: string;
  env: Record<string, string>;
}

export interface ShellOptions {
  timeoutMs?: number;
  /** How much of the end of each stream to keep. */
  tailBytes?: number;
}

export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** The start of a stream was dropped. */
  clipped: boolean;
  /** In a worktree, where no checkpoint shows it. */
  changedFiles?: boolean;
}

type Place = Pick<Workspace, "root" | "env">;

const DEFAULT_TAIL_BYTES = 2 ** 20;
/** cmd.exe looks in the current folder first, so an allowed `npm` could be a subagent's own npm.cmd. */
const SHELL_ENV = process.platform === "win32" ? { NoDefaultCurrentDirectoryInExePath: "1" } : undefined;

/** Nobody is there to use an editor, page through output or type a password. An editor closes at once, unchanged. */
const UNATTENDED_ENV = {
  ...setAll(["GIT_EDITOR", "GIT_SEQUENCE_EDITOR"], ":"),
  ...setAll(
    [
      "EDITOR",
      "VISUAL",
      "HGEDITOR",
      "SVN_EDITOR",
      "JJ_EDITOR",
      "KUBE_EDITOR",
      "GH_EDITOR",
      "npm_config_editor",
    ],
    process.platform === "win32" ? "cmd /c rem" : "true",
  ),
  ...setAll(["PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER"], process.platform === "win32" ? "" : "cat"),
  ...setAll(["SSH_ASKPASS", "SUDO_ASKPASS", "GPG_TTY"], undefined),
  ...setAll(["SSH_ASKPASS_REQUIRE", "GCM_INTERACTIVE"], "never"),
  ...setAll(["GH_PROMPT_DISABLED", "PIP_NO_INPUT"], "1"),
  // Empty, it also overrides `core.askPass`.
  GIT_ASKPASS: "",
  GIT_TERMINAL_PROMPT: "0",
  AWS_PAGER: "",
};

function setAll(names: string[], value: string | undefined) {
  return Object.fromEntries(names.map((name) => [name, value]));
}

/** A script's `world.run`. */
export async function runProgram(
  { root: cwd, env }: Place,
  program: string,
  args: string[],
  { timeoutMs, output }: Pick<RunOptions, "timeoutMs" | "output">,
  signal: AbortSignal,
) {
  const capture = (stream: string) => {
    if (output === "discard") return undefined;
    if (output !== "full") return collect(output.tail);
    return collect(CAPS.streamBytes, () =>
      capExceeded(
        `${program} wrote more than ${formatBytes(CAPS.streamBytes)} to ${stream} and was stopped. ` +
          `Pass { output: { tail: bytes } } or { output: "discard" }.`,
      ),
    );
  };
  const [stdout, stderr] = [capture("stdout"), capture("stderr")];
  const request = { program, args, cwd, env, signal, timeoutMs, stdout: stdout?.sink, stderr: stderr?.sink };
  const { exitCode, timedOut } = await runCommand(request);
  if (timedOut) {
    throw driverError(`${program} timed out after ${timeoutMs} ms and was stopped. Pass a larger timeoutMs.`);
  }
  return { exitCode, stdout: stdout?.text() ?? "", stderr: stderr?.text() ?? "" };
}

export async function runShellLine(
  { root: cwd, env }: Place,
  line: string,
  signal: AbortSignal,
  { timeoutMs = DEFAULT_TIMEOUT_MS, tailBytes = DEFAULT_TAIL_BYTES }: ShellOptions = {},
): Promise<CommandResult> {
  const [stdout, stderr] = [collect(tailBytes), collect(tailBytes)];
  const request = {
    program: line,
    args: [],
    shell: true,
    env: { ...env, ...SHELL_ENV },
    cwd,
    signal,
    timeoutMs,
  };
  const ending = await runCommand({ ...request, stdout: stdout.sink, stderr: stderr.sink });
  const clipped = stdout.clipped() || stderr.clipped();
  return { ...ending, stdout: stdout.text(), stderr: stderr.text(), clipped };
}

async function runCommand(request: ProcessRequest) {
  try {
    return await runProcess(commandSlots, { ...request, env: { ...UNATTENDED_ENV, ...request.env } });
  } catch (error) {
    throw cannot(`run ${JSON.stringify(request.program)}`, whyNotStarted(request.program, error) ?? error);
  }
}

function whyNotStarted(program: string, error: unknown): string | undefined {
  switch (systemCode(error)) {
    case "ENOENT":
      return /\s/.test(program)
        ? "there is no such program. No shell is used, so pass its arguments separately, as an array."
        : "there is no such program. Install it, or check its spelling and the PATH.";
    case "EACCES":
      return "it is not executable. Make it so, or run it through its interpreter.";
    case "E2BIG":
    case "ENAMETOOLONG":
      return "its arguments are too long for the system. Pass them in batches.";
    default:
      return undefined;
  }
}
