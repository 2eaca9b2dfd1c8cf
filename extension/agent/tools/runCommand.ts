import { stripVTControlCharacters } from "node:util";
import { commandRules } from "../conversation/prompts";
import { callOf } from "../permissions/commandLine";
import { PermissionRefused } from "../permissions/permissionPrompts";
import { commandNeed, isAllowed } from "../permissions/commandScope";
import { textFilter } from "../secretFilter";
import { showOutput } from "./commandOutput";
import { defineTool } from "./tool";
import { refuseBlots } from "./writeGuards";

const TIMEOUT_MINUTES = 10;
const SHELL = process.platform === "win32" ? "cmd.exe" : "sh";

export const runCommand = defineTool<{ command: string }>({
  name: "run_command",
  description:
    `Runs a line of ${SHELL} in the workspace's root, with no input, for up to ${TIMEOUT_MINUTES} minutes. ` +
    "It may need the user's permission, so use the file tools to read, search and edit. " +
    "Prefer one plain call of a program. You get its exit code and the start and end of its output, and can page through the rest.",
  properties: { command: { type: "string", pattern: "\\S" } },
  required: ["command"],
  async run(input, context) {
    const { deps, world, stop, permit, watched } = context;
    const line = input.command.trim();
    await refuseBlots("", line, context);
    const { allowedCommands } = deps.settings();
    if (!isAllowed(line, allowedCommands))
      await permit(commandNeed(line)).catch((error: unknown) => {
        if (error instanceof PermissionRefused) error.message += ` ${commandRules(allowedCommands)}`;
        throw error;
      });
    const run = () => world.runShell(line, stop, { timeoutMs: TIMEOUT_MINUTES * 60_000 });
    const ended = await (world.isPrivate ? context.announce().then(run) : watched(line, run));
    if (ended.changedFiles) context.annotate({ changed: true });
    // Before clipping, which could leave half a secret that nothing would recognise.
    const filter = await textFilter(world, deps.models);
    const [stdout = "", stderr = ""] = [ended.stdout, ended.stderr].map((text) =>
      filter(stripVTControlCharacters(text)),
    );
    const hasFailed = ended.timedOut === true || ended.exitCode !== 0;
    // A pipe's exit code is its last program's, so tests that fail into `tail` would seem to pass.
    const whose = callOf(line).isPiped ? " It is that of the pipe's last program." : "";
    return [
      ended.timedOut ? `Stopped after ${TIMEOUT_MINUTES} minutes.` : `Exit code ${ended.exitCode}.${whose}`,
      ended.clipped && "[The start of the output is left out.]",
      await showOutput({ stdout, stderr }, hasFailed, context),
    ]
      .filter(Boolean)
      .join("\n");
  },
});
