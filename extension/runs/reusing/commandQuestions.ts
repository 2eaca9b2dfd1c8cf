import { t } from "@vscode/l10n";
import { groupBy } from "../../base/groupBy";
import type { AskResult } from "../../protocol/ask";
import type { StepId, StepInput } from "../../protocol/events";
import type { ReuseChoices } from "../../protocol/reuse";
import { leftOverChanges, pathsOf, type RunChange } from "../../protocol/state/runState";
import type { WorldCall } from "../../protocol/world";
import type { Lull } from "../../reuse/carryOver/lull";
import type { Pending, ReuserSetup } from "../../reuse/reuser";
import type { AskPerson } from "../../runtime/engine/ports";
import { labelOf, reasonWords } from "../../wording/reuse";
import { describeCall } from "../../wording/words";
import type { World } from "../../workspace/world";
import type { Recorder } from "../session/recorder";
import { worktreeOf } from "../../protocol/state/worktrees";

const LISTED_PATHS = 10;
/** A subagent's own questions count from 0. */
const LEFT_OVER_ORDINAL = -1;

/** These left-over edits, less those that someone has already taken back. */
export async function leftOversOnDisk(leftOvers: RunChange[], world: World): Promise<RunChange[]> {
  const found: RunChange[][] = [];
  for (const [path, changes] of groupBy(leftOvers, (change) => change.path))
    if ((await world.hashOf(path).catch(() => undefined)) !== changes[0]!.before) found.push(changes);
  return found.flat();
}

/** Gets the user's decision, made beforehand or asked for now, on whatever stands in the way of an amended run's command. */
export class CommandQuestions {
  private leftOverDecision: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly amend: NonNullable<ReuserSetup["amend"]>,
    private readonly choices: ReuseChoices,
    private readonly world: World,
    private readonly recorder: Recorder,
  ) {}

  /** Undefined if it may start. Otherwise its old result, or a halt. */
  async clear(
    pending: Pending,
    askPerson: AskPerson | undefined,
    lull: Lull,
  ): Promise<AskResult | undefined> {
    const { nodeId, input } = pending.step;
    const instead = input.kind === "world" && (await this.insteadOfRepeating(pending, input.call, askPerson));
    if (instead) return instead;
    // One at a time, so that commands that start together ask once.
    const decision = this.leftOverDecision.then(() => this.decideOnLeftOvers(nodeId, input, askPerson, lull));
    this.leftOverDecision = decision.catch(() => {});
    return decision;
  }

  /** It may be a test or a publish, so it runs again only if the user agrees. */
  private async insteadOfRepeating(
    { step, key, reason }: Pending,
    call: WorldCall,
    askPerson: AskPerson | undefined,
  ): Promise<AskResult | undefined> {
    const { gate, carryOver } = this.amend;
    const repeated = gate.repeated(call, key, step.site.id);
    if (!repeated) return undefined;
    const { keepable } = repeated;
    const line = describeCall(call);
    const context =
      repeated.line === line
        ? t(
            "An earlier run ran it, but its result cannot be reused: {0}.",
            reasonWords(reason ?? { kind: "ranBefore" }),
          )
        : t("An earlier run ran it with other arguments: {0}", repeated.line);
    let choice = this.choices.each?.[key] ?? this.choices.all;
    if (askPerson && choice !== "run" && !(choice && keepable)) {
      const [yes, no] = [t("Run it again"), keepable ? t("Keep the old result") : t("Stop the run")];
      const question = t("Run this command again? {0}", line);
      const reply = await askPerson({ question, context, suggestions: [yes, no] });
      if (typeof reply !== "string") return reply;
      const runs = reply === yes || /^(y|yes|run( it)?( again)?)$/i.test(reply);
      choice = runs ? "run" : reply === no || /^(n|no|keep\b.*)$/i.test(reply) ? "keep" : undefined;
    }
    if (choice === "run") return void gate.account(call, key);
    if (!choice || !keepable) return halt("CommandUndecided", `${line}\n${context}`);
    gate.account(call, keepable.key);
    carryOver.take(keepable);
    this.recorder.record({ type: "node-reused", nodeId: step.nodeId, how: "kept", stepId: keepable.key });
    return { kind: "settled", outcome: keepable.outcome! };
  }

  private async decideOnLeftOvers(
    nodeId: StepId,
    input: StepInput,
    askPerson: AskPerson | undefined,
    lull: Lull,
  ) {
    const changes = await leftOversOnDisk(this.amend.gate.leftOversBefore(input), this.world);
    if (changes.length === 0) return undefined;
    const { state } = this.recorder;
    const [label, paths] = [labelOf(input, state.subagents), listed(pathsOf(changes))];
    const isInWorktree = worktreeOf(input, state) !== undefined;
    const context = isInWorktree
      ? t("An earlier run left edits that this run's merges would land on: {0}", paths)
      : t("An earlier run left edits that the reused steps never saw: {0}", paths);
    let choice = this.choices.leftOver;
    if (askPerson && !choice) {
      const suggestions = [t("Undo the edits"), t("Keep the edits"), t("Stop the run")];
      const question = isInWorktree
        ? t("Undo the left-over edits before work in worktrees goes on?")
        : t("Undo the left-over edits before this command runs? {0}", label);
      const reply = await askPerson({ question, context, suggestions, ordinal: LEFT_OVER_ORDINAL });
      if (typeof reply !== "string") return reply;
      if (reply === suggestions[0] || /^(y|yes|undo\b.*)$/i.test(reply)) choice = "undo";
      if (reply === suggestions[1] || /^keep\b/i.test(reply)) choice = "keep";
    }
    if (!choice) return halt("LeftOverUndecided", `${label}\n${context}`);
    // An ask that is under way may be relying on these edits, and may yet make them its own.
    if (choice === "undo") return lull.during(() => this.undo(nodeId, changes));
    return void this.recorder.record({ type: "changes-adopted", nodeId, changeIds: idsOf(changes) });
  }

  private async undo(nodeId: StepId, offered: RunChange[]): Promise<AskResult | undefined> {
    // Another branch may have carried some over, or replaced them, while this one waited.
    const stillLeft = new Set(leftOverChanges(this.recorder.state));
    const changes = offered.filter((change) => stillLeft.has(change));
    this.amend.carryOver.noteUndoing(pathsOf(changes));
    const { undo } = await import("../../workspace/undo/undo");
    const outcome = await undo(this.world, this.recorder.writer.blobs, { edits: changes });
    const done = new Set(outcome.restored.filter((path) => !outcome.kept.includes(path)));
    const undone = changes.filter(({ path }) => done.has(path));
    const restored = undone
      .toReversed()
      .map(({ path, before, after }) => ({ path, before: after, after: before }));
    if (undone.length > 0)
      this.recorder.record({ type: "left-overs-undone", nodeId, changeIds: idsOf(undone), restored });
    if (outcome.failures.length > 0) return halt("LeftOverUndecided", outcome.failures.join("\n"));
    if (outcome.kept.length === 0) return undefined;
    return halt(
      "LeftOverUndecided",
      t(
        "These left-over edits cannot be undone, because their files have changed since: {0}",
        listed(outcome.kept),
      ),
    );
  }
}

const idsOf = (changes: RunChange[]) => changes.map((change) => change.changeId);

const listed = (paths: string[]) =>
  paths.slice(0, LISTED_PATHS).join(", ") + (paths.length > LISTED_PATHS ? ", …" : "");

function halt(code: "CommandUndecided" | "LeftOverUndecided", message: string): AskResult {
  return { kind: "halted", reason: "command", code, message };
}
