import path from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { SEVERITIES } from "../protocol/findings";

function wholeNumber(least: number) {
  return (text: string): number => {
    const value = /^\d[\d_,]*$/.test(text) ? Number(text.replace(/[_,]/g, "")) : NaN;
    if (Number.isSafeInteger(value) && value >= least) return value;
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

function dollars(text: string): number {
  if (/^\$?(\d{1,9}(\.\d*)?|\.\d+)$/.test(text)) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("It must be an amount of US dollars, such as 5 or 0.50.");
}

const WEEK_SECONDS = 7 * 24 * 3600;

export function secondsUpTo(most: number) {
  return (text: string): number => {
    if (Number(text) >= 1 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number of seconds from 1 to ${most}.`);
  };
}

export function enterFolder(folder: string): string {
  try {
    process.chdir(folder);
    return folder;
  } catch {
    throw new InvalidArgumentError("There is no such folder.");
  }
}

export function failOn(): Option {
  return new Option(
    "--fail-on <severity>",
    "exit with 4 if the result has a finding at least this severe",
  ).choices(SEVERITIES);
}

function addPair(text: string, pairs: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("It must be a name, an equals sign and a value.");
  return { ...pairs, [text.slice(0, at)]: text.slice(at + 1) };
}

/** What a run may use and spend. */
export function withSettings(command: Command): Command {
  return command
    .option("--model <id>", 'the subagents\' model, as in "dwf models" (default: $DWF_MODEL)')
    .option("--map-model <named=id>", "use this model wherever a script names that one; remembered", addPair)
    .option("--concurrency <n>", "asks at once (default: 8)", wholeNumber(1))
    .option("--max-requests <n>", "model requests for the whole run (default: 200)", wholeNumber(0))
    .option("--max-tokens <n>", "tokens for the whole run (default: 2,000,000)", wholeNumber(0))
    .option("--max-cost <usd>", "dollars for the whole run, where the price is known (default: 20)", dollars)
    .option("--read-only", "subagents may change nothing")
    .option(
      "--allow-command <words>",
      "subagents may make plain calls that start so, as in 'git status'; repeatable",
      (program: string, programs: string[] = []) => [...programs, program],
    )
    .option(
      "--mcp-config <file>",
      "subagents may call the tools of the MCP servers in this file",
      (file: string) => path.resolve(file),
    );
}

/** For a command that runs a workflow. SQLite's start is the longest wait of a short run, so it begins first. */
export function withRunFlags(command: Command): Command {
  return withSettings(command)
    .hook("preAction", async () => (await import("./runCommands")).warmUpSqlite())
    .option("-y, --yes", "approve without asking; required when there is no terminal")
    .option("--json", "print one event per line")
    .option(
      "--unattended",
      "nobody will answer: a subagent is told so, and the script's own question stops the run",
    )
    .option("--timeout <seconds>", "stop the run after this long, resumably", secondsUpTo(WEEK_SECONDS))
    .addOption(
      new Option(
        "--detach",
        'return at once, and leave the run to a process of its own; see "dwf watch"',
      ).conflicts("failOn"),
    )
    .addOption(failOn())
    .option("--fresh", "take no answer from the cache");
}

export function withArgs(command: Command): Command {
  return command
    .option("--arg <key=value>", "an argument that the header declares; repeatable", addPair)
    .option("--args <json>", "all the args at once; for a Claude Code workflow, any JSON or text");
}

export function withLaunchFlags(command: Command): Command {
  return withRunFlags(
    withArgs(command)
      .option("--rehearse", "ask no model and run no command; answers are samples")
      .addOption(
        new Option("--plan", "only print what the cache can answer, from a dry run").conflicts("rehearse"),
      ),
  );
}

export function keepCommands(): Option {
  return new Option(
    "--keep-commands",
    "keep the old results of finished commands that cannot be reused",
  ).conflicts("rerunCommands");
}

export function leftOver(): Option {
  return new Option(
    "--left-over <choice>",
    "what to do with an earlier run's edits that a command would start on",
  ).choices(["keep", "undo"]);
}
