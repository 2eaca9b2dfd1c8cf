import { wholeSource, withCalledText } from "../../protocol/library";
import fs from "node:fs/promises";
import path from "node:path";
import { t } from "@vscode/l10n";
import { projectInstructions } from "../../agent/conversation/projectInstructions";
import { canonicalJson } from "../../base/json";
import { Refusal } from "../../protocol/errors";
import type { AmendPlan, NewPermission, Plan, PlannedStep, ReuseChoices } from "../../protocol/reuse";
import type { Permissions } from "../../protocol/settings";
import type { RunState } from "../../protocol/state/runState";
import { noUsage } from "../../protocol/usage";
import { isInDoubt } from "../../reuse/history/chain";
import { contextOf } from "../../reuse/history/history";
import { LIMITS } from "../../runtime/engine/limits";
import { Blobs } from "../../runtime/journal/blobs";
import { commandsOf } from "../../wording/words";
import type { StoredRun } from "../api";
import type { Store } from "../store/store";
import { dryRun, type DryRunContext, SKIPPED } from "./dryRun";
import { handOn } from "./lineage";
import type { EventBody } from "../../protocol/events";
import { type Inheritance, inheritanceFrom } from "./inheritance";

export { dryRun, SKIPPED };
export { newestSuccessor } from "./lineage";

/** A run that is about to be amended, and what it would hand on. */
export class Predecessor {
  private constructor(
    private readonly context: DryRunContext & { store: Store },
    private readonly run: StoredRun,
    readonly inheritance: Inheritance,
  ) {}

  static async open(context: Predecessor["context"], run: StoredRun): Promise<Predecessor> {
    const { store, world, launch } = context;
    const inheritance = await inheritanceFrom(run, new Blobs(store.folderOf(run.state.runId)), world);
    for (const named of launch.askAgain ?? []) {
      const asks = inheritance.history.steps.filter(
        ({ ask, kind, nodeId }) => (ask ?? kind === "answer") && nodeId,
      );
      // In a terminal, a question is known by its own id and not by its step's.
      const question = run.events.find(
        (event) => event.type === "escalation-raised" && event.questionId === named,
      );
      const stepId = question && "nodeId" in question ? question.nodeId : named;
      const step =
        asks.find(({ nodeId }) => nodeId === stepId) ?? asks.find(({ ask }) => ask?.name === named);
      if (!step) throw new Refusal(t('The run made no ask with the id or the subagent "{0}".', named));
      step.unfit = { kind: "askedAgain" };
    }
    return new Predecessor(context, run, inheritance);
  }

  /** Stores the successor's inheritance, and gives the event that names it. */
  handOn(successor: string, choices: ReuseChoices): Promise<EventBody> {
    const { store, world } = this.context;
    const { chain } = this.inheritance.history;
    if (choices.trustEdits) chain.trustedUntil = chain.now;
    return handOn(store, world, this.run.state, this.inheritance, successor, choices);
  }

  async plan(runsScript: boolean): Promise<Omit<AmendPlan, "buildsOn">> {
    const { launch } = this.context;
    const { origin, settings, status } = this.run.state;
    const [plan, artifacts] = await Promise.all([
      runsScript ? this.dryRun() : SKIPPED,
      this.outdatedArtifacts(),
    ]);
    const approved = new Set(commandsOf(origin!.script));
    return {
      ...plan,
      steps: runsScript ? plan.steps.concat(artifacts) : [],
      unchanged: (await this.isSameLaunch()) && artifacts.length === 0 && this.changesNothing(plan),
      doubtfulEdits: runsScript ? await this.doubtfulEdits(plan) : undefined,
      oldSource: withCalledText(origin!.script),
      newSource: withCalledText(launch.script),
      filledHoles: launch.script.sites.flatMap((site) =>
        site.kind === "hole" && launch.script.fills?.some(({ holeId }) => holeId === site.id)
          ? site.name
          : [],
      ),
      newCommands: commandsOf(launch.script).filter((line) => !approved.has(line)),
      newPermissions: addedPermissions(settings, launch.settings),
      live: status === "running",
    };
  }

  /** Decides as a plan's `unchanged` does, without the cost of the rest. */
  async isUnchanged(): Promise<boolean> {
    if (!(await this.isSameLaunch()) || (await this.outdatedArtifacts()).length > 0) return false;
    return this.changesNothing(await this.dryRun());
  }

  private dryRun(inheritance = this.inheritance) {
    return dryRun(this.context, { state: this.run.state, inheritance });
  }

  private changesNothing({ steps, isWhole }: Plan): boolean {
    const isRunning = this.run.state.status === "running";
    // A step that had not ended lost a race, or is still at work.
    const isUnfinished = ({ reason }: PlannedStep) => reason?.kind === "cutOff" || reason?.kind === "new";
    return (
      (isWhole || isRunning) &&
      steps.every((step) => (step.fate !== "again" && !step.cached) || isUnfinished(step))
    );
  }

  private async isSameLaunch(): Promise<boolean> {
    const { launch, world } = this.context;
    const { state, events } = this.run;
    const origin = state.origin!;
    if (state.status !== "completed" && state.status !== "running") return false;
    if (
      origin.rehearsal ||
      launch.askAgain?.length ||
      wholeSource(launch.script) !== wholeSource(origin.script)
    )
      return false;
    if (
      events.some(
        (event) => event.type === "node-settled" && event.input?.kind === "artifact" && !event.outcome.ok,
      )
    )
      return false;
    const instructions = (await projectInstructions(world)).hash;
    const before = events.findLast((event) => event.type === "instructions-read")?.hash ?? instructions;
    return (
      canonicalJson([launch.args, contextOf(launch.settings, instructions)]) ===
      canonicalJson([origin.args, contextOf(state.settings, before)])
    );
  }

  private async doubtfulEdits({ steps }: Plan): Promise<AmendPlan["doubtfulEdits"]> {
    const { history } = this.inheritance;
    const { chain } = history;
    const inDoubt = [...chain.files].filter(([, { writes }]) =>
      writes.some((write) => isInDoubt(write, chain)),
    );
    if (inDoubt.length === 0 || steps.every((step) => step.fate === "reuse")) return undefined;
    const trusted = {
      ...this.inheritance,
      history: { ...history, chain: { ...chain, trustedUntil: chain.now } },
    };
    const { leftOver, ...ifTrusted } = await this.dryRun(trusted);
    const fatesOf = (planned: PlannedStep[]) =>
      planned.map((step) => [step.stepId, step.fate, step.cached]).join();
    const paths = inDoubt.map(([file]) => (file.startsWith("\0") ? ".git" : file));
    return fatesOf(steps) === fatesOf(ifTrusted.steps)
      ? undefined
      : { paths: [...new Set(paths)].sort(), ifTrusted };
  }

  /** The file artifacts whose source is no longer what was last published. */
  private async outdatedArtifacts(): Promise<PlannedStep[]> {
    const { store, world } = this.context;
    const { runId, artifacts }: RunState = this.run.state;
    const steps: PlannedStep[] = [];
    for (const { artifactId, file, sourcePath } of new Map(
      artifacts.map((each) => [each.sourcePath, each]),
    ).values()) {
      if (file === undefined || sourcePath === undefined) continue;
      const same = await Promise.all([
        fs.readFile(path.join(store.folderOf(runId), file)),
        world.readBytes(sourcePath, LIMITS.artifactFileBytes),
      ]).then(
        ([published, source]) => published.equals(source),
        () => false,
      );
      if (same) continue;
      const reason = { kind: "fileChanged", path: sourcePath } as const;
      steps.push({ stepId: file, kind: "read", label: artifactId, fate: "again", reason, usage: noUsage() });
    }
    return steps;
  }
}

function addedPermissions(old: Permissions, next: Permissions): NewPermission[] {
  const added = (kind: "command" | "tool", list: "allowedCommands" | "externalTools") =>
    next[list].filter((name) => !old[list].includes(name)).map((name) => ({ kind, name }));
  return [
    ...(old.readOnly && !next.readOnly ? [{ kind: "edit" } as const] : []),
    ...added("command", "allowedCommands"),
    ...added("tool", "externalTools"),
  ];
}
