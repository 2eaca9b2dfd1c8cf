import { stripVTControlCharacters } from "node:util";
import { commandNeed, isAllowed } from "../permissions/commandScope";
import { textFilter } from "../secretFilter";
import { clip } from "../../models/tokens";
import { defineTool } from "./tool";

const TIMEOUT_MINUTES = 10;
/** Room for the exit code, the labels and the notes on what is left out. */
const FRAME_BYTES = 250;
const SHELL = process.platform === "win32" ? "cmd.exe" : "sh";

export const runCommand = defineTool<{ command: string }>({
  name: "run_command",
  description:
    `Runs a line of ${SHELL} in the workspace's root, with no input, for up to ${TIMEOUT_MINUTES} minutes. ` +
    "It may need the user's permission, so use the file tools to read, search and edit. " +
    "Prefer one plain call of a program: a line with chaining, pipes, variables or redirection needs a permission of its own.",
  properties: { command: { type: "string", pattern: "\\S" } },
  required: ["command"],
  async run(input, { deps, world, stop, permit, watched, maxBytes }) {
    const line = input.command.trim();
    if (!isAllowed(line, deps.settings().allowedCommands)) await permit(commandNeed(line));
    const ended = await watched(line, () =>
      world.runShell(line, stop, { timeoutMs: TIMEOUT_MINUTES * 60_000 }),
    );
    // Before clipping, which could leave half a secret that nothing would recognise.
    const filter = await textFilter(world, deps.models);
    const [stdout = "", stderr = ""] = [ended.stdout, ended.stderr].map((text) =>
      filter(stripVTControlCharacters(text)),
    );
    // Each is clipped alone, since either may end with the verdict.
    const room = maxBytes - FRAME_BYTES;
    const beside = (other: string) => Math.max(room / 2, room - Buffer.byteLength(other));
    return [
      ended.timedOut ? `Stopped after ${TIMEOUT_MINUTES} minutes.` : `Exit code ${ended.exitCode}.`,
      ended.clipped && "[The start of the output is left out.]",
      stdout && `stdout:\n${clip(stdout, beside(stderr))}`,
      stderr && `stderr:\n${clip(stderr, beside(stdout))}`,
    ]
      .filter(Boolean)
      .join("\n");
  },
});
