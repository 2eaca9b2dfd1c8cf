import { groupBy } from "../base/groupBy";
import type { PlannedStep, Reason } from "../protocol/reuse";
import type { RunnableScript } from "../protocol/script";
import { describeCall } from "../wording/words";
import { unfitness } from "./fitness";
import {
  type AskContext,
  changeIdsOf,
  commandOf,
  type EarlierWork,
  type EarlierAsk,
  type EarlierStep,
  type Write,
} from "./earlierWork";
import { asksWithNewPersona, drawingSites, lostLiterals, sitesAfterNewCommand } from "./scriptChanges";
import type { View } from "./view";

export interface PlanInput {
  work: EarlierWork;
  view: View;
  writes: Pick<Write, "changeId" | "path">[];
  oldScript: RunnableScript;
  newScript: RunnableScript;
  argsChanged: boolean;
  context: AskContext;
}

const ANY_FILE = "";

type Verdict = Pick<PlannedStep, "fate" | "reason">;

/**
 * Foretells what an amended run will reuse, without running the script: each earlier step is taken to be
 * reached again, unless its text is gone or it draws on a step that is not reused.
 */
export async function planSteps(
  input: PlanInput,
): Promise<{ steps: PlannedStep[]; workspaceChanged: boolean }> {
  const programs = new Set<unknown>(input.newScript.commands.map(({ program }) => program));
  const steps = input.work.steps
    .filter((step) => !commandOf(step) || programs.has(commandOf(step)!.args[0]))
    .filter((step) => step.kind === "ask" || step.input.kind === "world")
    .filter((step) => !step.unreached || commandOf(step) || (step.kind === "ask" && step.outcome?.ok))
    .sort((a, b) => Number(!!a.unreached) - Number(!!b.unreached) || endOf(a) - endOf(b));
  const mismatches = await checkMoments(steps, input.view);
  const askSites = groupBy(input.newScript.sites, (site) => (site.kind === "ask" ? site.instructions : ""));
  const isGone = lostLiterals(input);
  const withNewPersona = asksWithNewPersona(input);
  const downstreamOf = drawingSites(input.oldScript);
  const verdicts = new Map<string, Verdict>();
  /** For each site, when the first step that it draws on and that is not reused ended. */
  const doubtedFrom = new Map<string, number>();

  /** The files, or `ANY_FILE`, that steps which are not reused may write again, and from when. */
  const rewrittenFrom = new Map<string, number>();
  const pathOf = new Map(input.writes.map(({ changeId, path }) => [changeId, path]));

  const afterNewCommand = sitesAfterNewCommand(input);
  /** When the first step ended that ran a command and is not reused. */
  let commandsDoubtedFrom = Infinity;

  function followsCommand(step: EarlierStep): boolean {
    if (afterNewCommand.has(step.siteId))
      return step.moments.some(({ saw, changeId }) => changeId ?? saw?.length);
    return commandTicks(step).some((tick) => tick > commandsDoubtedFrom);
  }

  function seesRewrite({ moments }: EarlierStep): boolean {
    return moments.some(({ saw = [], tick }) =>
      saw.some((seen) => (rewrittenFrom.get(seen.kind === "file" ? seen.path : ANY_FILE) ?? Infinity) < tick),
    );
  }

  function noteRerun(step: EarlierStep): void {
    if (step.unreached) return;
    // It starts only once nothing more can be reused, so the commands that overlapped it are not in doubt.
    if (commandTicks(step).length > 0) commandsDoubtedFrom = Math.min(commandsDoubtedFrom, endOf(step));
    for (const { changeId, tick } of step.moments)
      for (const path of changeId ? [ANY_FILE, pathOf.get(changeId) ?? ANY_FILE] : [])
        rewrittenFrom.set(path, Math.min(tick, rewrittenFrom.get(path) ?? tick));
  }

  function askObstacle(ask: EarlierAsk): Reason | undefined {
    const sites = askSites.get(ask.siteText) ?? [];
    const unfit = sites.map((site) => unfitness(ask, input.newScript.schemas[site.id]));
    if (sites.length === 0 || isGone(ask.instructions)) return { kind: "instructionsChanged" };
    if (isGone(ask.name)) return { kind: "nameChanged" };
    if (isGone(ask.system) || (!ask.unreached && withNewPersona.surely.has(ask.siteId)))
      return { kind: "personaChanged" };
    if (unfit.every(Boolean)) return unfit[0];
    if (ask.permissions !== input.context.permissions) return { kind: "permissionsChanged" };
    if (ask.projectInstructions !== input.context.projectInstructions)
      return { kind: "fileChanged", path: "AGENTS.md" };
    return verdicts.get(ask.after ?? "")?.fate === "again" ? { kind: "followsRerun" } : undefined;
  }

  function judge(step: EarlierStep): Verdict {
    const reason = (step.kind === "ask" ? askObstacle(step) : unfitness(step)) ?? mismatches.get(step);
    if (reason) return { fate: "again", reason };
    const followsDoubt = step.kind === "ask" && verdicts.get(step.after ?? "")?.fate === "unknown";
    if (followsDoubt || (doubtedFrom.get(step.siteId) ?? Infinity) <= step.startTick) {
      return { fate: "unknown", reason: { kind: "drawsOnRerun" } };
    }
    if (!step.unreached && withNewPersona.maybe.has(step.siteId))
      return { fate: "unknown", reason: { kind: "personaChanged" } };
    if (seesRewrite(step)) return { fate: "unknown", reason: { kind: "sawEditsOfRerun" } };
    if (followsCommand(step)) return { fate: "unknown", reason: { kind: "followsCommand" } };
    if (input.argsChanged) return { fate: "unknown", reason: { kind: "argsChanged" } };
    return { fate: step.outcome ? "reuse" : "continue" };
  }

  const planned = steps.map((step): PlannedStep => {
    const verdict = judge(step);
    verdicts.set(step.stepId, verdict);
    if (verdict.fate === "again" || verdict.fate === "unknown") noteRerun(step);
    for (const siteId of verdict.fate === "reuse" ? [] : downstreamOf(step.siteId)) {
      if (!doubtedFrom.has(siteId)) doubtedFrom.set(siteId, endOf(step));
    }
    return { stepId: step.stepId, ...describe(step), ...verdict, usage: step.usage };
  });
  const isDropped = (step: EarlierStep) =>
    step.kind === "ask" &&
    verdicts.get(step.stepId)?.fate === "again" &&
    (step.unreached ?? (!askSites.has(step.siteText) && isGone(step.name)));
  return {
    steps: planned.filter((_, index) => !isDropped(steps[index]!)),
    workspaceChanged: [...mismatches.keys()].some((step) => !step.unreached),
  };
}

/** Whether the last run's steps would see anything else today. It stops at the first that would. */
export async function workspaceChanged({ steps }: EarlierWork, view: View): Promise<boolean> {
  const reached = steps.filter((step) => !step.unreached);
  return (await checkMoments(reached, view, 1)).size > 0;
}

const endOf = (step: EarlierStep) => step.moments.at(-1)!.tick;

const commandTicks = ({ moments }: EarlierStep) =>
  moments.filter(({ saw }) => saw?.some((seen) => seen.kind === "workspace")).map(({ tick }) => tick);

async function checkMoments(
  steps: EarlierStep[],
  view: View,
  limit = Infinity,
): Promise<Map<EarlierStep, Reason>> {
  const timeline = steps
    .flatMap((step) => step.moments.map((moment) => ({ step, moment })))
    .sort((a, b) => Number(!!a.step.unreached) - Number(!!b.step.unreached) || a.moment.tick - b.moment.tick);
  const mismatches = new Map<EarlierStep, Reason>();
  for (const { step, moment } of timeline) {
    const mismatch = mismatches.get(step) ?? (await view.pass(moment));
    if (mismatch) mismatches.set(step, mismatch);
    if (mismatches.size >= limit) break;
    if (moment === step.moments.at(-1)) view.accept(changeIdsOf(step));
  }
  return mismatches;
}

function describe(step: EarlierStep): Pick<PlannedStep, "kind" | "label"> {
  if (step.kind === "ask") return { kind: "ask", label: step.name ?? step.instructions.slice(0, 80) };
  const label = step.input.kind === "world" ? describeCall(step.input.call) : step.input.question;
  return { kind: commandOf(step) ? "command" : "read", label };
}
