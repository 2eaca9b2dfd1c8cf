import { UNKNOWN_OUTCOME } from "../../agent/conversation/prompts";
import { groupBy } from "../../base/groupBy";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import { type EventOf, type RunEvent, siteOf, type StepId, type StepInput } from "../../protocol/events";
import { DEFAULT_SETTINGS } from "../../protocol/settings";
import { changeIdOf, type RunState } from "../../protocol/state/runState";
import { addUsage, noUsage } from "../../protocol/usage";
import { isRepeatable, type Observation } from "../../protocol/world";
import { describeCall } from "../../wording/words";
import { askParts, Keys } from "../keys";
import { kindOf, labelOf } from "../stepNames";
import { digestOf, observationsIn } from "../transcripts";
import { WriteWatch } from "../writeWatch";
import { type Fact, MARKS, type Write } from "./chain";
import { sortObservations } from "./formatOne";
import {
  type AskContext,
  contextOf,
  type EarlierStep,
  hasFailed,
  type History,
  outcomeDigest,
  showsFailure,
  placeOf,
  type Sighting,
  type StartedCommand,
  type Time,
  writtenCommands,
} from "./history";
import type { CommandSpan, WholeState } from "./states";

interface Draft {
  nodeId: StepId;
  input: StepInput;
  /** All that its events show. The rest is added once its key is known. */
  step: Pick<EarlierStep, "saw" | "wrote" | "failedAt" | "unfit" | "outcome">;
  reused?: EventOf<"node-reused">;
  entries: TranscriptEntry[];
  /** An ask that spans a resume may have had several. */
  contexts: Set<AskContext>;
  /** Whatever it sees next, it sees after this. */
  lastAt: Time;
  /** Its writes and its command that have been announced and have not ended. */
  landing: Write[];
  command?: CommandSpan;
  dispatched?: true;
  endedAt?: Time;
}

/** Reads a run's journal as steps that a successor may carry over, and as facts about the workspace. */
export class Collector {
  readonly facts: Fact[] = [];
  readonly states: WholeState[] = [];
  readonly spans: CommandSpan[] = [];
  /** The transcripts that only the journal holds. */
  readonly transcripts = new Map<EarlierStep, TranscriptEntry[]>();
  private readonly drafts = new Map<StepId, Draft>();
  private readonly reusedReads = new Map<StepId, EventOf<"node-reused">>();
  private readonly writes = new WriteWatch();
  private readonly start: Time;
  private context = contextOf(DEFAULT_SETTINGS, undefined);
  private lastSettlement: Time;

  constructor(
    private readonly state: RunState,
    private readonly inherited: History,
  ) {
    this.lastSettlement = this.start = inherited.chain.now;
  }

  read(event: RunEvent): void {
    const at = this.start + event.seq;
    if (event.type === "run-started") this.context = contextOf(event.settings, this.context.instructions);
    if (event.type === "instructions-read") this.context = { ...this.context, instructions: event.hash };
    const draft = "nodeId" in event && this.draftOf(event);
    if (!draft) return;
    const idlyWritten = this.writes.read(event);
    switch (event.type) {
      case "node-reused":
        draft.reused = event;
        return;
      case "node-dispatched":
        [draft.dispatched, draft.lastAt] = [true, at];
        return;
      case "file-changed":
        return this.write(draft, event, at, { changeId: changeIdOf(this.state.runId, event.seq) });
      case "left-overs-undone":
        for (const { path, before, after } of event.restored)
          this.facts.push({ kind: "written", path, hash: after, at, write: { at, landed: at, before } });
        return;
      case "command-started":
        return this.beginCommand(draft, event.command, event.before, at);
      case "command-ended":
        return event.after === undefined ? undefined : this.endCommand(draft, event.after, at);
      case "node-progress":
        for (const { path, hash } of idlyWritten)
          this.write(draft, { path, before: hash, after: hash }, at, { idle: true });
        return this.progress(draft, event.entry, at);
      case "node-settled":
        this.observe(draft, event.saw ?? [], at);
        [draft.step.outcome, draft.endedAt, this.lastSettlement] = [event.outcome, at, at];
        if (draft.dispatched && kindOf(draft.input) === "command" && hasFailed(event.outcome))
          draft.step.failedAt = at;
        return;
      default:
        return;
    }
  }

  /** Those that ran or were reused, in the order in which they ended, and the commands that it started. */
  finish(): { steps: EarlierStep[]; commands: StartedCommand[] } {
    const { origin, subagents, changes } = this.state;
    const keys = new Keys();
    const lanes = new Map<StepId, { key: string; digest: string; turn: number }>();
    const earlierSteps = new Map(
      this.inherited.steps.flatMap((step) => [
        [step.key, step],
        [step.formerId, step],
      ]),
    );
    const places = new Map(this.inherited.steps.toReversed().map((step) => [step.ask?.place, step]));
    const changesOf = groupBy(changes, (change) => (change.leftOver ? "" : change.nodeId));
    const written = writtenCommands(origin!.script);
    const commands: StartedCommand[] = [];
    const ranked: [Time, EarlierStep][] = [];
    for (const draft of this.drafts.values()) {
      const { nodeId, input, reused } = draft;
      const schema = origin!.script.schemas[siteOf(nodeId)];
      const earlier = earlierSteps.get(reused?.stepId ?? "");
      const step = this.stepOf(draft, earlier);
      step.changeIds = changesOf.get(nodeId)?.map((change) => change.changeId) ?? [];
      if (input.kind === "ask") {
        const previous = lanes.get(input.actorId);
        const parts = askParts(subagents[input.actorId]!, input.instructions, schema);
        const turn = previous?.turn ?? 0;
        step.key = keys.ofAsk(parts, previous);
        const place = placeOf(parts.name, input.actorId, turn);
        this.finishAsk(step, draft, { ...parts, place }, earlier);
        // It worked on top of the edits of the ask that it replaced, so whatever follows it must see those too.
        if (!reused && step.ended && parts.name !== undefined)
          step.wrote.push(...(places.get(place)?.wrote ?? []));
        lanes.set(input.actorId, { key: step.key, digest: step.digest!, turn: turn + 1 });
      } else step.key = keys.of(input, schema);
      if (input.kind === "world" && draft.dispatched && !isRepeatable(input.call)) {
        const program = JSON.stringify(input.call.args[0]);
        commands.push({
          key: step.key,
          program,
          line: describeCall(input.call),
          written: written.get(siteOf(nodeId)) ?? "",
        });
      }
      if (draft.dispatched || step.ended || reused) ranked.push([draft.endedAt ?? Number.MAX_VALUE, step]);
    }
    return { steps: ranked.sort(([a], [b]) => a - b).map(([, step]) => step), commands };
  }

  private stepOf({ nodeId, input, reused, ...draft }: Draft, earlier: EarlierStep | undefined): EarlierStep {
    const { outcome, saw, wrote, failedAt = earlier?.failedAt } = draft.step;
    const kind = kindOf(input);
    // A read that the workspace answered in the same way has its own, newer sighting.
    const past = kind === "read" && saw.length > 0 ? undefined : earlier;
    const isLost = reused && reused.how !== "cached" && !earlier;
    const unfit =
      (reused?.how === "kept" && "resultKept") ||
      (isLost && "unreadable") ||
      (!outcome && kind !== "ask" && "cutOff") ||
      (outcome?.ok === false && kind !== "read" && "failed") ||
      // A code fill is in the script itself.
      (input.kind === "hole" && outcome?.ok && outcome.value === undefined && "new");
    return {
      key: "",
      nodeId,
      kind,
      label: labelOf(input, this.state.subagents),
      saw: (past?.saw ?? []).concat(saw),
      wrote: (past?.wrote ?? []).concat(wrote),
      changeIds: [],
      // Format 1 also used this event for a result that was kept although it did not hold.
      checkedAt: reused?.how ? this.start + reused.seq : undefined,
      failedAt,
      unfit: unfit ? { kind: unfit } : draft.step.unfit,
      ended: outcome !== undefined,
      outcome,
      digest: kind === "read" && outcome ? outcomeDigest(outcome) : undefined,
      usage: addUsage(reused?.saved ?? noUsage(), this.state.steps[nodeId]?.usage ?? noUsage()),
    };
  }

  private finishAsk(
    step: EarlierStep,
    { entries, reused, contexts }: Draft,
    parts: Omit<NonNullable<EarlierStep["ask"]>, "context">,
    earlier?: EarlierStep,
  ): void {
    const [context = this.context, ...others] = contexts;
    const calls = entries.flatMap((entry) => (entry.kind === "reply" ? entry.toolCalls : []));
    const triedCommand =
      earlier?.ask?.context.commands !== undefined || calls.some(({ name }) => name === "run_command");
    if (others.some((other) => other.instructions !== context.instructions))
      step.unfit ??= { kind: "projectInstructionsChanged" };
    if (
      others.some(
        (other) => other.tools !== context.tools || (triedCommand && other.commands !== context.commands),
      )
    )
      step.unfit ??= { kind: "permissionsChanged" };
    if (!step.ended && !reused && !entries.some((entry) => entry.kind === "reply"))
      step.unfit ??= { kind: "cutOff" };
    step.ask = {
      ...parts,
      context: triedCommand ? context : { ...context, commands: undefined },
      transcript: reused?.transcript,
    };
    step.digest = digestOf(entries, reused?.digest);
    if (entries.length > 0 || !reused) this.transcripts.set(step, entries);
  }

  private draftOf(event: RunEvent & { nodeId: StepId }): Draft | undefined {
    const { nodeId } = event;
    // A read's input comes only with its settlement.
    if (event.type === "node-reused" && !this.drafts.has(nodeId))
      return void this.reusedReads.set(nodeId, event);
    const input = "input" in event ? event.input : undefined;
    if (input && input.kind !== "artifact" && !this.drafts.has(nodeId)) {
      const [reused, lastAt] = [this.reusedReads.get(nodeId), this.lastSettlement];
      const step = { saw: [], wrote: [] };
      this.drafts.set(nodeId, {
        nodeId,
        input,
        reused,
        step,
        entries: [],
        contexts: new Set(),
        lastAt,
        landing: [],
      });
    }
    const draft = this.drafts.get(nodeId);
    if (event.type === "node-progress" || event.type === "node-reused") draft?.contexts.add(this.context);
    return draft;
  }

  private progress(draft: Draft, entry: TranscriptEntry, at: Time): void {
    draft.entries.push(entry);
    if (entry.kind === "toolStarted") return;
    const hadCommand = this.observe(draft, observationsIn(entry), at);
    if (entry.kind === "toolResult") {
      if (entry.text === UNKNOWN_OUTCOME) draft.step.unfit = { kind: "cutOff" };
      if (hadCommand && (entry.failed || showsFailure(entry))) draft.step.failedAt = at;
    }
    draft.lastAt = at;
  }

  /** Ends a tool call or a step. True if it was a command. */
  private observe(draft: Draft, recorded: Observation[], at: Time): boolean {
    const { observations, states } = sortObservations(recorded);
    if (states[0] && !draft.command) {
      const reply = draft.entries.findLast((entry) => entry.kind === "reply");
      const line =
        draft.input.kind === "world" ? describeCall(draft.input.call) : JSON.stringify(reply?.toolCalls);
      this.beginCommand(draft, line, states[0], draft.lastAt + 0.5);
      if (states[1]) this.endCommand(draft, states[1], at);
    }
    for (const seen of observations) {
      const sighting: Sighting = { from: draft.lastAt, at, seen };
      draft.step.saw.push(sighting);
      if (seen.kind === "file") this.facts.push({ ...seen, kind: "seen", from: sighting.from, at, sighting });
    }
    for (const write of draft.landing.splice(0)) write.landed = at;
    const hadCommand = draft.command !== undefined;
    draft.command = undefined;
    return hadCommand;
  }

  private write(
    draft: Draft,
    { path, before, after }: { path: string; before: string | null; after: string | null },
    at: Time,
    more: Partial<Write> = {},
  ): void {
    const write = { at, landed: at, before, ...more };
    this.facts.push({ kind: "written", path, hash: after, at, write });
    draft.landing.push(write);
    draft.step.wrote.push(at);
    if (path !== MARKS.unseen)
      draft.step.saw.push({ from: at, at, seen: { kind: "file", path, hash: after } });
  }

  private beginCommand(draft: Draft, line: string, state: WholeState["state"], at: Time): void {
    const remotes = draft.input.kind === "world" || /\bgit\b/.test(line);
    draft.step.saw.push({ from: draft.lastAt, at, seen: { kind: "command", remotes } });
    this.write(draft, { path: MARKS.unseen, before: null, after: null }, at);
    this.states.push({ from: draft.lastAt, at, state });
    draft.command = { line, wrote: draft.step.wrote, began: at };
    this.spans.push(draft.command);
  }

  private endCommand({ command }: Draft, state: WholeState["state"], at: Time): void {
    if (!command) return;
    command.ended = at;
    this.states.push({ from: command.began, at, state });
  }
}
