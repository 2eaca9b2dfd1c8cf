import path from "node:path";
import { Refusal } from "../../protocol/errors";
import type { RunOrigin } from "../../protocol/events";
import type { JsonObject } from "../../base/json";
import type { AmendPlan } from "../../protocol/reuse";
import { UNCHANGED_REFUSAL } from "../../wording/reuse";
import type { RunState } from "../../protocol/state/runState";
import type { RunnableScript } from "../../protocol/script";
import type { Launch } from "../../runs/api";
import { approvalHash } from "../../runs/approval";
import { readSource } from "../../app/scripts/sourceFile";
import { amendPlanJson, describeAmendPlan } from "../amendPlan";
import { approve, argsFrom, type LaunchFlags } from "../launching";
import { attend } from "../progress";
import { compileToRun } from "../scriptFile";
import { commandChoices, type CommandFlags, settingsFrom } from "../settings";
import { EXIT, print, printAside, printJson } from "../terminal";
import { findRun } from "../workspaceRuns";

type AmendFlags = LaunchFlags & CommandFlags & { plan?: boolean; trustCommandEdits?: boolean };

export async function amend(run: string, file: string | undefined, flags: AmendFlags): Promise<number> {
  const { runs, runId } = await findRun(run);
  const { state } = await runs.load(runId);
  const launch = successorOf(state, file, flags);
  const { concurrency, maxRequests, maxTokens, maxCost } = flags;
  const retunes =
    state.status === "running" && (concurrency ?? maxRequests ?? maxTokens ?? maxCost) !== undefined;
  if (retunes && !flags.plan && differsOnlyInLimits(launch, state)) {
    await runs.control(runId, { kind: "retune", settings: { concurrency, maxRequests, maxTokens, maxCost } });
    if (flags.json) printJson({ type: "run-caps-changed", runId, settings: launch.settings });
    else print(`Retuned ${runId}, which goes on running.`);
    return EXIT.ok;
  }
  const needsPlan = flags.plan || !(flags.json && flags.yes);
  const plan = needsPlan ? asChosen(await runs.planAmend(runId, launch), flags) : undefined;
  if (plan && flags.plan) {
    if (flags.json) printJson(amendPlanJson(plan));
    else print(await describeAmendPlan(plan, launch.script.source));
    return EXIT.ok;
  }
  if (plan?.unchanged) throw new Refusal(UNCHANGED_REFUSAL);
  await approve(launch, flags, "Amend it?", plan && (await describeAmendPlan(plan, launch.script.source)));
  const choices = { ...commandChoices(flags), trustEdits: flags.trustCommandEdits };
  return attend(runs, flags.json, (listener) => runs.amend(runId, launch, choices, listener));
}

function asChosen(plan: AmendPlan, { trustCommandEdits }: AmendFlags): AmendPlan {
  const { doubtfulEdits, ...rest } = plan;
  return trustCommandEdits && doubtfulEdits ? { ...rest, steps: doubtfulEdits.stepsIfTrusted } : plan;
}

function differsOnlyInLimits(launch: Launch, { origin, settings }: RunState): boolean {
  const before = { ...origin!, settings };
  return launch.settings.model === settings.model && approvalHash(launch) === approvalHash(before);
}

function successorOf({ origin, settings }: RunState, file: string | undefined, flags: AmendFlags): Launch {
  const script = file === undefined ? origin!.script : compileToRun(file, readSource(file));
  if (file === undefined) noteIfEdited(origin!);
  return {
    name: origin!.name,
    scriptPath: file === undefined ? origin!.scriptPath : path.resolve(file),
    script,
    args: argsFrom(script, flags.arg, carriedArgs(origin!, script)),
    settings: settingsFrom(flags, settings),
    rehearsal: false,
  };
}

/** The old args that the new header still takes. */
function carriedArgs({ args }: RunOrigin, { header }: RunnableScript): JsonObject {
  const declared = (name: string) => header !== undefined && Object.hasOwn(header.args, name);
  return Object.fromEntries(Object.entries(args).filter(([name]) => declared(name)));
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
