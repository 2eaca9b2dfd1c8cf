// Starting a run takes two calls. A host shows what `propose` gives, and on a yes passes its id to `start`.
import { randomUUID } from "node:crypto";
import { t } from "@vscode/l10n";
import { canonicalJson, type JsonObject } from "../base/json";
import { resolveArgs } from "../protocol/args";
import { Refusal } from "../protocol/errors";
import { wholeSource } from "../protocol/library";
import { chooseModel } from "../protocol/modelIds";
import type { AmendPlan, Plan, ReuseChoices } from "../protocol/reuse";
import { mayAsk, type ScriptHeader } from "../protocol/script";
import { LIMITS, limitsOf, type RunSettings, type SettingProblem, withChanges } from "../protocol/settings";
import type { RunState } from "../protocol/state/runState";
import type { Launch, OwnedRun } from "../runs/api";
import { noCheckpointsWords } from "../wording/changes";
import { findRepository } from "../workspace/git/repository";
import { checkSettings, refuseProblems } from "./checkSettings";
import type { Project } from "./project";
import { lostFills, withEarlierFills } from "./fill";

export interface RunRequest extends Omit<Launch, "args" | "settings" | "rehearsal"> {
  /** By default those of the run that is amended. */
  args?: JsonObject;
  /** Laid over those of the run that is amended, which are laid over the user's defaults. */
  settings?: Partial<RunSettings>;
  rehearsal?: boolean;
  /** The run whose work this one reuses. */
  amends?: RunState;
}

export interface Proposal {
  readonly id: string;
  /** Exactly what will run, with its defaults filled in and its models resolved. It is frozen. */
  readonly launch: Launch;
  /** `retune`: only the limits of a running run change, so that run goes on and no other starts. */
  readonly effect: "start" | "amend" | "retune";
  /** While there are any, it cannot be started. */
  readonly problems: SettingProblem[];
  /** What the user should know before approving. */
  readonly warnings: string[];
}

/** `settled` is absent after a retune, since another process may own the run. */
export type Started = Pick<OwnedRun, "runId"> & Partial<OwnedRun>;

interface Pending {
  project: Project;
  proposal: Proposal;
  amended?: string;
  /** The replacements that the user chose for this run, which later runs start with. */
  modelMap?: RunSettings["modelMap"];
}

const pending = new Map<string, Pending>();

/** The args and settings that a request comes to, before they are checked. A form starts from these. */
export async function termsOf(
  project: Project,
  { args, settings, amends }: Pick<RunRequest, "args" | "settings" | "amends">,
  header: ScriptHeader | undefined,
): Promise<Pick<Launch, "args" | "settings">> {
  return {
    args: args ?? carriedArgs(amends, header),
    settings: withChanges(withChanges(await project.defaultSettings(), amends?.settings), settings),
  };
}

/** The args of an amended run that the new header still takes. */
export function carriedArgs(amends: RunState | undefined, header: ScriptHeader | undefined): JsonObject {
  const old = Object.entries(amends?.origin?.args ?? {});
  return Object.fromEntries(old.filter(([name]) => Object.hasOwn(header?.args ?? {}, name)));
}

/** Runs and stores nothing. A proposal that will not be started should be withdrawn. */
export async function propose(project: Project, request: RunRequest): Promise<Proposal> {
  const { name, scriptPath, rehearsal = false, fresh, askAgain, amends } = request;
  const script = await withEarlierFills(project, request.script, amends);
  const terms = structuredClone(await termsOf(project, request, script.header));
  const { args, problems: argProblems } = resolveArgs(script.header, terms.args);
  const { settings, problems } = await checkSettings(project, {
    script,
    rehearsal,
    settings: terms.settings,
  });
  const launch = { name, scriptPath, script, args, settings, rehearsal, fresh, askAgain };
  const proposal: Proposal = deepFreeze({
    id: randomUUID(),
    launch,
    warnings: [
      ...(script.caveats ?? []),
      ...(await warningsOf(project, launch)),
      ...lostFills(script, amends).map((hole) =>
        t('The code that filled "{0}" no longer fits the script, so the run will wait there again.', hole),
      ),
    ],
    effect: !amends ? "start" : (await onlyRetunes(project, request, launch)) ? "retune" : "amend",
    problems: [...argProblems.map(({ name, message }) => ({ field: `arg:${name}`, message })), ...problems],
  });
  const modelMap = structuredClone(request.settings?.modelMap);
  pending.set(proposal.id, { project, proposal, amended: amends?.runId, modelMap });
  return proposal;
}

export function withdraw(id: string): void {
  pending.delete(id);
}

function pendingOf(id: string): Pending {
  const entry = pending.get(id);
  if (entry) return entry;
  throw new Refusal(t("That is no longer on offer, so nothing was started. Look it over and try again."));
}

/** What a proposal would reuse. That runs the script's code, so for a new script the user must have `requested` it. */
export async function planOf(id: string, requested: boolean): Promise<Plan | AmendPlan> {
  const { project, proposal, amended } = pendingOf(id);
  project.requireTrust();
  return amended
    ? project.runs.planAmend(amended, proposal.launch, requested)
    : project.runs.plan(proposal.launch, requested);
}

/** Carries out a proposal that the user has approved, once. If that is refused, it may be tried again. */
export async function start(id: string, commands?: ReuseChoices): Promise<Started> {
  const entry = pendingOf(id);
  const { project, proposal, amended, modelMap } = entry;
  const { launch, effect, problems } = proposal;
  project.requireTrust();
  refuseProblems(problems);
  pending.delete(id);
  try {
    const { runs } = project;
    if (amended && effect === "retune") {
      await runs.control(amended, { kind: "retune", settings: limitsOf(launch.settings) });
      return { runId: amended };
    }
    if (modelMap) await project.rememberModelMap(modelMap);
    return await project.follow((listener) =>
      amended ? runs.amend(amended, launch, commands, listener) : runs.start(launch, listener),
    );
  } catch (error) {
    pending.set(id, entry);
    throw error;
  }
}

async function warningsOf({ runs, canPrompt, workspace }: Project, { script, settings, rehearsal }: Launch) {
  const subagentsMayRun = mayAsk(script) && (canPrompt || settings.allowedCommands.length > 0);
  const mayRunCommands = !rehearsal && (script.commands.length > 0 || subagentsMayRun);
  const obstacle = mayRunCommands && (await runs.checkpointObstacle());
  const warnings = obstacle ? [noCheckpointsWords(obstacle)] : [];
  if (script.makesBranches && !findRepository(workspace))
    warnings.push(
      t("This folder is not in a git repository, so a subagent that needs a branch of its own will fail."),
    );
  return warnings;
}

/** The request sets a limit of a run that is running, and changes nothing else about it. */
async function onlyRetunes(
  { runs }: Project,
  { amends, settings }: RunRequest,
  launch: Launch,
): Promise<boolean> {
  if (launch.askAgain?.length || !LIMITS.some((limit) => settings?.[limit] !== undefined)) return false;
  const { runId, origin, settings: before } = amends!;
  const fixedTerms = ({ name, script, args, rehearsal, settings }: Launch) =>
    canonicalJson({
      name,
      source: wholeSource(script),
      args,
      rehearsal,
      ...settings,
      ...limitsOf(before),
      // The map also holds what was remembered for other scripts.
      modelMap: script.models.map((named) => chooseModel(named, settings)),
    });
  const isSame = fixedTerms(launch) === fixedTerms({ ...origin!, settings: before });
  return isSame && (await runs.summaryOf(runId))?.status === "running";
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
