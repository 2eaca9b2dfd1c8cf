import { refuseProblems } from "../app/checkSettings";
import { planOf, propose, type RunRequest, start } from "../app/proposals";
import { type JsonObject, parseJson } from "../base/json";
import { argsOfValue, parseArgs } from "../protocol/args";
import { Refusal } from "../protocol/errors";
import { hasAsks, type RunnableScript } from "../protocol/script";
import { approveRun } from "./person";
import { describePlan } from "./plan";
import { seeThrough } from "./progress";
import { openProject } from "./project";
import { type RunFlags, settingsFrom } from "./settings";
import { describeReuse, planJson } from "./reusePlan";
import { EXIT, print, printJson } from "./terminal";

export interface LaunchFlags extends RunFlags {
  arg?: Record<string, string>;
  args?: string;
  rehearse?: boolean;
  plan?: boolean;
}

export function argsFrom(
  script: RunnableScript,
  flags: Pick<LaunchFlags, "arg" | "args">,
  carried: JsonObject = {},
): JsonObject {
  const value = flags.args === undefined ? undefined : parseJson(flags.args);
  const whole =
    flags.args === undefined ? {} : argsOfValue(script.header, value === undefined ? flags.args : value);
  if (!whole) throw new Refusal(`--args must be a JSON object, such as '{"base": "main"}'.`);
  const { args, problems } = parseArgs(script.header, flags.arg ?? {}, { ...carried, ...whole });
  if (problems.length === 0) return args;
  throw new Refusal(
    ["The args do not fit the workflow:", ...problems.map(({ message }) => message)].join("\n  "),
  );
}

/** Takes a compiled script from approval to its end. */
export async function launchScript(
  named: Pick<RunRequest, "name" | "scriptPath" | "script">,
  flags: LaunchFlags,
) {
  const project = openProject(flags);
  const { id, launch, problems, warnings } = await propose(project, {
    ...named,
    args: argsFrom(named.script, flags),
    settings: settingsFrom(flags),
    rehearsal: flags.rehearse,
    fresh: flags.fresh,
  });
  refuseProblems(problems);
  if (flags.plan) {
    const plan = await planOf(id, true);
    if (flags.json) printJson(planJson(plan));
    else print(describeReuse(plan));
    return EXIT.ok;
  }
  // With `--yes` nobody would read the plan in time, and the run's outcome says what was reused.
  const isWorthPlanning = !flags.yes && !launch.rehearsal && !launch.fresh && hasAsks(launch.script);
  const reuse = isWorthPlanning ? describeReuse(await planOf(id, false)) : "";
  await approveRun(
    describePlan(launch, flags, warnings) + reuse,
    launch.rehearsal ? "Rehearse it?" : "Run it?",
    flags,
  );
  return seeThrough(project.runs, await start(id), flags);
}
