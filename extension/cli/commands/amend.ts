import path from "node:path";
import { refuseProblems } from "../../app/checkSettings";
import { carriedArgs, planOf, propose, type RunRequest, start } from "../../app/proposals";
import { readSource } from "../../app/scripts/sourceFile";
import { Refusal } from "../../protocol/errors";
import type { RunOrigin } from "../../protocol/events";
import type { AmendPlan } from "../../protocol/reuse";
import type { RunState } from "../../protocol/state/runState";
import { UNCHANGED_REFUSAL } from "../../wording/reuse";
import { amendPlanJson, describeAmendPlan } from "../reusePlan";
import { argsFrom, type LaunchFlags } from "../launching";
import { approveRun } from "../person";
import { describePlan } from "../plan";
import { seeThrough } from "../progress";
import { findRun } from "../project";
import { compileToRun } from "../scriptFile";
import { commandChoices, type CommandFlags, settingsFrom } from "../settings";
import { EXIT, print, printAside, printJson } from "../terminal";

type AmendFlags = LaunchFlags & CommandFlags & { trustCommandEdits?: boolean; askAgain?: string[] };

export async function amend(run: string, file: string | undefined, flags: AmendFlags): Promise<number> {
  const { runId, ...project } = await findRun(run, flags);
  const { runs } = project;
  const { state } = await runs.load(runId, "brief");
  const { id, launch, effect, problems, warnings } = await propose(project, requestOf(state, file, flags));
  if (!flags.plan) refuseProblems(problems);

  if (effect === "retune" && !flags.plan) {
    await start(id);
    if (flags.json) printJson({ type: "run-caps-changed", runId, settings: launch.settings });
    else print(`Retuned ${runId}, which goes on running.`);
    return EXIT.ok;
  }

  const needsPlan = flags.plan || !(flags.json && flags.yes);
  const plan = needsPlan
    ? asChosen((await planOf(id, flags.plan === true || flags.yes === true)) as AmendPlan, flags)
    : undefined;
  if (plan && flags.plan) {
    if (flags.json) printJson(amendPlanJson(plan));
    else print(await describeAmendPlan(plan));
    return EXIT.ok;
  }
  if (plan?.unchanged) throw new Refusal(UNCHANGED_REFUSAL);

  const reuse = plan ? await describeAmendPlan(plan) : "";
  await approveRun(describePlan(launch, flags, warnings) + reuse, "Amend it?", flags);
  const started = await start(id, { ...commandChoices(flags), trustEdits: flags.trustCommandEdits });
  return seeThrough(runs, started, flags);
}

function asChosen(plan: AmendPlan, { trustCommandEdits }: AmendFlags): AmendPlan {
  const { doubtfulEdits, ...rest } = plan;
  return trustCommandEdits && doubtfulEdits ? { ...rest, ...doubtfulEdits.ifTrusted } : plan;
}

function requestOf(amends: RunState, file: string | undefined, flags: AmendFlags): RunRequest {
  const origin = amends.origin!;
  const script = file === undefined ? origin.script : compileToRun(file, readSource(file));
  if (file === undefined) noteIfEdited(origin);
  return {
    name: origin.name,
    scriptPath: file === undefined ? origin.scriptPath : path.resolve(file),
    script,
    args: argsFrom(script, flags, carriedArgs(amends, script.header)),
    settings: settingsFrom(flags, amends.settings.allowedCommands),
    fresh: flags.fresh,
    askAgain: flags.askAgain,
    amends,
  };
}

function noteIfEdited({ scriptPath, script }: RunOrigin): void {
  try {
    if (!scriptPath || readSource(scriptPath) === script.source) return;
  } catch {
    // The stored script needs no file.
    return;
  }
  printAside(
    `Using the script as the run stored it. To use its file as it is now, pass ${path.relative(".", scriptPath)}.`,
  );
}
