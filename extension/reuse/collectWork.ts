import { type EventOf, type StepId, type StepInput, type RunEvent, siteOf } from "../protocol/events";
import { addUsage, noUsage } from "../protocol/usage";
import { changeIdOf, type RunState } from "../protocol/state/runState";
import type { Observation } from "../protocol/world";
import { CommandEditLog, type Ending } from "./commandEdits";
import {
  subagentIdentity,
  askKey,
  callKey,
  changeIdsOf,
  commandOf,
  type EarlierAsk,
  type EarlierWork,
  type EarlierStep,
  type Moment,
  permissionsKey,
} from "./earlierWork";
import { RacingWrites } from "./racingWrites";

interface Draft {
  step: EarlierStep;
  /** The tool call under way: what it saw is recorded at its end, but was seen at this moment. */
  openMoment?: Moment;
  /** Transcript entries still to come that were copied from the step that this one reuses. */
  copies: number;
  /** Its last event: whatever it sees next, it sees after this. */
  lastSeq?: number;
  settled?: boolean;
}

/** What a run leaves to its successor: its own steps, then those it inherited and never got to. */
export function collectWork(
  state: RunState,
  events: readonly RunEvent[],
  inherited?: EarlierWork,
): EarlierWork {
  const { rehearsal, scriptPath } = state.origin!;
  const log = new CommandEditLog(state.runId, inherited?.commandEdits);
  const own = rehearsal ? [] : new StepCollector(state, log, inherited).collect(events);
  return {
    steps: own.concat(unreached(inherited?.steps ?? [], own)),
    scriptPaths: [...new Set([...(inherited?.scriptPaths ?? []), ...(scriptPath ? [scriptPath] : [])])],
    runIds: [...(inherited?.runIds ?? []), state.runId],
    commandEdits: log.edits,
  };
}

/** Leaves out those that a live step has replaced, and the asks that followed them. */
function unreached(older: EarlierStep[], own: EarlierStep[]): EarlierStep[] {
  const ownIds = new Set(own.map((step) => step.stepId));
  const keyOf = (step: EarlierStep) => (step.kind === "ask" ? askKey(step) : callKey(step.input));
  const replaced = new Map<string, number>();
  const olderIds = new Set(older.map((step) => step.stepId));
  const live = own.filter((step) => !olderIds.has(step.stepId));
  for (const key of live.map(keyOf)) replaced.set(key, (replaced.get(key) ?? 0) + 1);
  const keptAsks = new Set(ownIds);
  return older.flatMap((step) => {
    if (ownIds.has(step.stepId)) return [];
    const count = replaced.get(keyOf(step)) ?? 0;
    replaced.set(keyOf(step), count - 1);
    if (count > 0) return [];
    if (step.kind === "ask" && step.after !== undefined && !keptAsks.has(step.after)) return [];
    keptAsks.add(step.stepId);
    return [{ ...step, unreached: true }];
  });
}

function commandText(step: EarlierStep): string {
  return JSON.stringify(commandOf(step)?.args.slice(0, 2) ?? "");
}

function toolInput({ transcript }: EarlierAsk, callId: string): string {
  const reply = transcript.findLast((entry) => entry.kind === "reply");
  return reply?.toolCalls.find((call) => call.id === callId)?.json ?? "";
}

class StepCollector {
  private readonly drafts = new Map<StepId, Draft>();
  private readonly lastAskOf = new Map<StepId, string>();
  private readonly inherited: Map<string, EarlierStep>;
  private readonly reused = new Map<StepId, EventOf<"node-reused">>();
  private readonly siteTexts: Map<string, string>;
  private readonly writes = new RacingWrites();
  private readonly run: number;
  private lastSettlement = 0;
  private permissions = "";
  private projectInstructions: string | undefined;

  constructor(
    private readonly state: RunState,
    private readonly log: CommandEditLog,
    inherited: EarlierWork | undefined,
  ) {
    this.run = inherited?.runIds.length ?? 0;
    this.inherited = new Map(inherited?.steps.map((step) => [step.stepId, step]));
    const { sites } = state.origin!.script;
    this.siteTexts = new Map(sites.map((site) => [site.id, site.kind === "ask" ? site.instructions : ""]));
  }

  collect(events: readonly RunEvent[]): EarlierStep[] {
    for (const event of events) this.apply(event);
    for (const { step, settled } of this.drafts.values())
      if (!settled) this.addMoment(step, this.state.seq + 1);
    return [...this.drafts.values()].map((draft) => draft.step);
  }

  private apply(event: RunEvent): void {
    switch (event.type) {
      case "run-started":
        this.permissions = permissionsKey(event.settings);
        return;
      case "instructions-read":
        this.projectInstructions = event.hash;
        return;
      case "node-reused":
        this.reused.set(event.nodeId, event);
        // A read's input comes only with its settlement.
        this.draftOf(event.nodeId, event.seq);
        return;
      case "node-dispatched":
        if (this.state.steps[event.nodeId]?.input.kind === "world")
          this.draftOf(event.nodeId, event.seq)!.lastSeq = event.seq;
        return;
      case "file-changed": {
        const draft = this.draftOf(event.nodeId, event.seq)!;
        const changeId = changeIdOf(this.state.runId, event.seq);
        const { path, before, after } = event;
        this.log.noteWrite(path, after, event.seq);
        this.writes.begin(event.nodeId, { changeId, path, before, after });
        draft.openMoment = this.addMoment(draft.step, event.seq, { changeId });
        return;
      }
      case "changes-adopted": {
        const step = this.drafts.get(event.nodeId)?.step;
        if (!step) return;
        const known = new Set(changeIdsOf(step));
        step.builtOn = step.builtOn.concat(event.changeIds.filter((id) => !known.has(id)));
        return;
      }
      case "node-progress":
        return this.progress(event);
      case "node-settled":
        return this.settle(event);
      default:
        return;
    }
  }

  private progress({ nodeId, entry, seq }: EventOf<"node-progress">): void {
    const draft = this.draftOf(nodeId, seq);
    if (draft?.step.kind !== "ask" || draft.copies-- > 0) return;
    const { step } = draft;
    step.transcript.push(entry.kind === "toolResult" ? { ...entry, saw: undefined } : entry);
    // An ask that spans sessions with other instructions or permissions matches neither.
    if (step.permissions !== this.permissions) step.permissions = "mixed";
    if (step.projectInstructions !== this.projectInstructions) step.projectInstructions = "mixed";
    if (entry.kind === "toolStarted" && !draft.openMoment) draft.openMoment = this.addMoment(step, seq);
    if (entry.kind === "toolStarted") return;
    if (entry.kind === "toolResult") {
      if (entry.saw) {
        const start = draft.openMoment ?? this.addMoment(step, seq);
        const racing = this.writes.since(draft.lastSeq ?? seq, nodeId);
        this.observe(step, start, entry.saw, { seq, racing, line: toolInput(step, entry.callId) });
      }
      this.writes.end(nodeId, seq);
      draft.openMoment = undefined;
    }
    draft.lastSeq = seq;
  }

  private settle({ nodeId, input, outcome, saw, seq }: EventOf<"node-settled">): void {
    const draft = this.draftOf(nodeId, seq, input);
    if (!draft) return;
    const { step, lastSeq } = draft;
    if (saw) {
      // A read's start is not recorded.
      const racing = this.writes.since(lastSeq ?? this.lastSettlement, nodeId);
      this.observe(step, this.addMoment(step, lastSeq ?? seq), saw, { seq, racing, line: commandText(step) });
    }
    this.writes.end(nodeId, seq);
    this.addMoment(step, seq);
    step.outcome = outcome;
    draft.settled = true;
    this.lastSettlement = seq;
  }

  private observe(step: EarlierStep, start: Moment, observed: Observation[], ending: Ending): void {
    const { saw, changeIds } = this.log.split(observed, start.tick, ending);
    const racing = ending.racing.filter(({ path }) =>
      saw.some((seen) => seen.kind !== "file" || seen.path === path),
    );
    start.saw = saw;
    if (racing.length > 0) start.racing = racing.map((write) => write.changeId);
    for (const changeId of changeIds) this.addMoment(step, ending.seq, { changeId });
  }

  private addMoment(step: EarlierStep, tick: number, more?: Pick<Moment, "changeId">): Moment {
    const moment = { tick, run: this.run, ...more };
    step.moments.push(moment);
    return moment;
  }

  private draftOf(nodeId: StepId, tick: number, input = this.state.steps[nodeId]?.input): Draft | undefined {
    const draft = this.drafts.get(nodeId) ?? (input && this.begin(nodeId, tick, input));
    if (draft) this.drafts.set(nodeId, draft);
    return draft;
  }

  private begin(nodeId: StepId, startTick: number, input: StepInput): Draft | undefined {
    const { runId, steps, subagents, origin } = this.state;
    const { stepId = "", ticks = [] } = this.reused.get(nodeId) ?? {};
    const earlier = this.inherited.get(stepId);
    const siteId = siteOf(nodeId);
    const recorded = {
      // An interrupted ask that went on is a new step: its conversation is no longer the old one.
      stepId: earlier?.outcome ? earlier.stepId : `${runId}/${nodeId}`,
      siteId,
      startTick,
      moments:
        earlier?.moments.slice(0, -1).map((moment, i) => ({ ...moment, tick: ticks[i] ?? startTick })) ?? [],
      builtOn: earlier?.builtOn ?? [],
      // A crash may have come before the reused result was recorded here.
      outcome: earlier?.outcome,
      usage: addUsage(earlier?.usage ?? noUsage(), steps[nodeId]?.usage ?? noUsage()),
    };
    if (input.kind === "world" || input.kind === "question")
      return { step: { ...recorded, kind: "call", input }, copies: 0 };
    if (input.kind !== "ask") return undefined;
    const transcript = earlier?.kind === "ask" ? [...earlier.transcript] : [];
    const after = this.lastAskOf.get(input.actorId);
    this.lastAskOf.set(input.actorId, recorded.stepId);
    // A reused ask keeps what it was told, even if AGENTS.md has since changed in mid-run.
    const { permissions = this.permissions, projectInstructions = this.projectInstructions } =
      earlier?.kind === "ask" ? earlier : {};
    const identity = {
      ...subagentIdentity(subagents[input.actorId]!),
      permissions,
      projectInstructions,
      instructions: input.instructions,
      after,
    };
    const written = { siteText: this.siteTexts.get(siteId) ?? "", schema: origin!.script.schemas[siteId] };
    return {
      step: { ...recorded, ...identity, ...written, kind: "ask", transcript },
      copies: transcript.length,
    };
  }
}
