import { stripVTControlCharacters } from "node:util";
import { plainProgram } from "../commandLine";
import { defineTool } from "./tool";

const TIMEOUT_MINUTES = 10;
const SHELL = process.platform === "win32" ? "cmd.exe" : "sh";

export const runCommand = defineTool<{ command: string }>({
  name: "run_command",
  description:
    `Runs a line of ${SHELL} in the workspace's root, with no input, for up to ${TIMEOUT_MINUTES} minutes. ` +
    "It may need the user's permission, so use the file tools to read, search and edit. " +
    "Prefer one plain call of a program: a line with chaining, pipes, variables or redirection needs a permission of its own.",
  properties: { command: { type: "string", pattern: "\\S" } },
  required: ["command"],
  async run(input, { deps, job, permissions, saw, announce }) {
    const line = input.command.trim();
    const program = plainProgram(line);
    if (!program || !deps.settings().allowedCommands.includes(program)) {
      const scope = program ? `run ${program} with any arguments` : `run exactly this line: ${line}`;
      await permissions.require(job, { action: "command", subject: line, scope });
    }
    saw.push({ kind: "workspace", state: await deps.world.snapshot() });
    await announce();
    const ended = await deps.world.runShell(line, job.stop, { timeoutMs: TIMEOUT_MINUTES * 60_000 });
    return [
      ended.timedOut ? `Stopped after ${TIMEOUT_MINUTES} minutes.` : `Exit code ${ended.exitCode}.`,
      ended.clipped && "[The start of the output is left out.]",
      ended.stdout && `stdout:\n${stripVTControlCharacters(ended.stdout)}`,
      ended.stderr && `stderr:\n${stripVTControlCharacters(ended.stderr)}`,
    ]
      .filter(Boolean)
      .join("\n");
  },
});
