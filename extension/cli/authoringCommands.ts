import { type Command, InvalidArgumentError, Option } from "commander";
import { handledBy } from "./options";

function seconds(text: string): number {
  if (Number(text) >= 1 && Number(text) <= 600) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds from 1 to 600.");
}

export function addAuthoringCommands(dwf: Command): void {
  dwf
    .command("fill <run> <hole> <file>")
    .description("fill an open hole with the statements in a file, or with the value in a .json file")
    .option("-y, --yes", "approve the code without asking")
    .action(handledBy(async () => (await import("./commands/fill")).fill));

  dwf
    .command("eval <file>")
    .description("try a snippet: files, git and commands, with no subagents and no run kept")
    .option("--timeout <seconds>", "stop it after this long (default: 60)", seconds)
    .option("-y, --yes", "approve its commands without asking")
    .option("--json", "print the result and the logs as JSON")
    .action(handledBy(async () => (await import("./commands/snippet")).evaluate));

  dwf
    .command("save <file>")
    .description("keep a workflow, to run it by name")
    .requiredOption("--name <name>", "letters, digits, _, . and -")
    .addOption(
      new Option("--scope <scope>", "this folder, or every folder")
        .choices(["project", "global"])
        .makeOptionMandatory(),
    )
    .option("--description <text>", "what it does (default: as in its header)")
    .option("--when-to-use <text>", "when to choose it (default: as in its header)")
    .option("-y, --yes", "replace a workflow of that name without asking")
    .action(handledBy(async () => (await import("./commands/saved")).save));

  dwf
    .command("saved")
    .description("list the saved workflows, and the broken ones with their causes")
    .option("--json", "print a JSON array")
    .action(handledBy(async () => (await import("./commands/saved")).saved));
}
