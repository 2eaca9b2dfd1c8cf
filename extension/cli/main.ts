import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { REPORT_FORMATS } from "../protocol/findings";
import {
  enterFolder,
  failOn,
  keepCommands,
  leftOver,
  secondsUpTo,
  withArgs,
  withLaunchFlags,
  withRunFlags,
  withSettings,
} from "./options";
import type { CommandName } from "./runCommands";
import { carryOut } from "./carryOut";
import { EXIT } from "./terminal";

const checking =
  (name: "check" | "graph") =>
  (...args: unknown[]) =>
    carryOut(async () => (await import("./commands/check"))[name], args);

const handledBy =
  (name: CommandName) =>
  async (...args: unknown[]) =>
    (await import("./runCommands")).handle(name, args);

const dwf = new Command("dwf")
  .description("Check, draw and run workflows of AI subagents. The workspace is the current folder.")
  .version(version)
  .exitOverride();

dwf
  .command("check <file...>")
  .description("report a script's errors and warnings")
  .option("--json", "print one line of JSON per file")
  .action(checking("check"));

dwf
  .command("graph <file>")
  .description("print one of a script's graphs")
  .addOption(new Option("--view <view>").choices(["site", "causal", "control", "handoff"]).default("causal"))
  .addOption(new Option("--format <format>").choices(["text", "json", "mermaid"]).default("text"))
  .action(checking("graph"));

withLaunchFlags(dwf.command("run <file-or-name>"))
  .description("show what a workflow will do, ask, then run it")
  .action(handledBy("run"));

withRunFlags(dwf.command("resume <run>"))
  .description("continue a run that was stopped or killed")
  .option("--rerun-commands", "repeat the commands that were cut off, or that an amend cannot reuse")
  .addOption(keepCommands())
  .addOption(leftOver())
  .action(handledBy("resume"));

withRunFlags(withArgs(dwf.command("amend <run> [file]")))
  .description("start a successor that pays only for what changed")
  .option("--plan", "only print what can be reused, and why the rest cannot, from a dry run")
  .option(
    "--ask-again <ask>",
    "make this ask or question anew, by its subagent's name or its id; repeatable",
    (ask: string, asks: string[] = []) => [...asks, ask],
  )
  .option("--trust-command-edits", "count the files that changed while a command ran as its work, not yours")
  .option("--rerun-commands", "repeat the finished commands that cannot be reused")
  .addOption(keepCommands())
  .addOption(leftOver())
  .action(handledBy("amend"));

withLaunchFlags(dwf.command("expert <task>"))
  .description("take a task from one sentence to a reviewed change")
  .action(handledBy("expert"));

withLaunchFlags(dwf.command("review"))
  .description("review every change since the merge base, uncommitted and new files too")
  .option("--base <ref>", "the branch, tag or commit to compare with (default: the default branch)")
  .option("--focus <text>", "what to look at hardest")
  .option("--print", "only print its script, to keep a copy and change it")
  .action(handledBy("review"));

dwf
  .command("models")
  .description("list the models that can be used, with context size and price")
  .option("--json", "print a JSON array")
  .action(handledBy("models"));

dwf
  .command("cache [clear]")
  .description("show the size of the cache of answers, or empty it")
  .option("--json", "print JSON")
  .action(handledBy("cache"));

dwf
  .command("runs")
  .description("list this folder's runs, newest first")
  .option("--json", "print a JSON array")
  .action(handledBy("runs"));

dwf
  .command("show <run>")
  .description("show a run's status, reports, artifacts and result")
  .addOption(
    new Option(
      "--ask <id>",
      "print that ask's transcript and answer instead; a subagent's name will do",
    ).conflicts("worktree"),
  )
  .option("--worktree <name>", "print that worktree's diff instead")
  .addOption(
    new Option("--format <format>", "print its findings or its whole report, with secrets blotted")
      .choices(REPORT_FORMATS)
      .conflicts(["json", "ask", "worktree"]),
  )
  .addOption(failOn().conflicts(["ask", "worktree"]))
  .option("--json", "print JSON")
  .action(handledBy("show"));

dwf
  .command("watch <run>")
  .description("follow a run to its end, whichever process owns it")
  .option("--json", "print one event per line")
  .addOption(failOn())
  .action(handledBy("watch"));

dwf.command("diff <run>").description("print the file edits of a run's subagents").action(handledBy("diff"));

withSettings(dwf.command("mcp"))
  .description("serve the agents' tools over MCP on stdin and stdout; the flags are its runs' defaults")
  .option("-y, --yes", "leave approval to the client, which must then ask before each tool call")
  .option("--workspace <folder>", "for a client that starts its servers elsewhere", enterFolder)
  .action(handledBy("mcp"));

dwf.command("own", { hidden: true }).action(handledBy("own"));

dwf
  .command("stop <run>")
  .description("stop a run, resumably, whichever process owns it")
  .action(handledBy("stop"));

dwf
  .command("answer <question> <text>")
  // An answer may start with a dash.
  .allowUnknownOption()
  .description("answer a question that a run is waiting on")
  .action(handledBy("answer"));

dwf
  .command("undo <run> [paths...]")
  .description("take back the file edits of a run's subagents")
  .option("--commands", "also restore the files that changed while its commands ran")
  .option("--force", "also replace what was edited afterwards")
  .option("-y, --yes", "do not ask first")
  .option("--left-over", "only the edits of earlier runs that this one never reached")
  .action(handledBy("undo"));

dwf
  .command("redo <run>")
  .description("take back a run's latest undo")
  .option("-y, --yes", "do not ask first")
  .action(handledBy("redo"));

dwf
  .command("merge <run> <worktree>")
  .description("merge a worktree that a run left into the workspace")
  .option("--json", "print JSON")
  .addOption(new Option("-y, --yes").hideHelp())
  .action(handledBy("merge"));

dwf
  .command("discard <run> <worktree>")
  .description("drop the changes in a worktree that a run left")
  .option("-y, --yes", "do not ask first")
  .action(handledBy("discard"));

dwf
  .command("worktrees [clear]")
  .description("show the size of the pool of folders that worktrees run commands in, or empty it")
  .option("--json", "print JSON")
  .action(handledBy("pool"));

dwf
  .command("delete <run>")
  .description("remove a run's records")
  .option("-y, --yes", "do not ask first")
  .action(handledBy("remove"));

dwf
  .command("fill <run> <hole> <file>")
  .description("fill an open hole with the statements in a file, or with the value in a .json file")
  .option("-y, --yes", "approve the code without asking")
  .action(handledBy("fill"));

dwf
  .command("eval <file>")
  .description("try a snippet: files, git and commands, with no subagents and no run kept")
  .option("--timeout <seconds>", "stop it after this long (default: 60)", secondsUpTo(600))
  .option("-y, --yes", "approve its commands without asking")
  .option("--json", "print the result and the logs as JSON")
  .action(handledBy("evaluate"));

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
  .action(handledBy("save"));

dwf
  .command("saved")
  .description("list the saved workflows, and the broken ones with their causes")
  .option("--json", "print a JSON array")
  .action(handledBy("saved"));

// A reader that has gone, such as `head`, must not end a run that is being paid for.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

void dwf.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.refused;
});
