import { type EventOf, type NodeId, type NodeInput, type RunEvent, siteOf } from "../protocol/events";
import { addUsage, changeIdOf, noUsage, type RunState } from "../protocol/runState";
import type { Observation } from "../protocol/world";
import {
  askKey,
  callKey,
  changeIdsOf,
  type Legacy,
  type LegacyStep,
  type Moment,
  permissionsKey,
} from "./legacy";
import { OutputLog } from "./outputs";

interface Draft {
  step: LegacyStep;
  /** The tool call under way: what it saw is recorded at its end, but was seen at this moment. */
  openMoment?: Moment;
  /** Transcript entries still to come that were copied from the step that this one reuses. */
  copies: number;
  dispatchTick?: number;
  settled?: boolean;
}

/** What a run leaves to its successor: its own steps, then those it inherited and never got to. */
export function bequest(state: RunState, events: readonly RunEvent[], inherited?: Legacy): Legacy {
  const { rehearsal, scriptPath } = state.origin!;
  const log = new OutputLog(state.runId, inherited?.outputs);
  const own = rehearsal ? [] : new StepCollector(state, log, inherited).collect(events);
  return {
    steps: own.concat(unreached(inherited?.steps ?? [], own)),
    scriptPaths: [...new Set([...(inherited?.scriptPaths ?? []), ...(scriptPath ? [scriptPath] : [])])],
    runIds: [...(inherited?.runIds ?? []), state.runId],
    outputs: log.outputs,
  };
}

function unreached(older: LegacyStep[], own: LegacyStep[]): LegacyStep[] {
  const ownIds = new Set(own.map((step) => step.stepId));
  const keyOf = (step: LegacyStep) => (step.kind === "ask" ? askKey(step) : callKey(step.input));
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

class StepCollector {
  private readonly drafts = new Map<NodeId, Draft>();
  private readonly lastAskOf = new Map<NodeId, string>();
  private readonly inherited: Map<string, LegacyStep>;
  private readonly reused = new Map<NodeId, EventOf<"node-reused">>();
  private readonly siteTexts: Map<string, string>;
  private readonly run: number;
  private permissions = "";
  private projectInstructions: string | undefined;

  constructor(
    private readonly state: RunState,
    private readonly log: OutputLog,
    inherited: Legacy | undefined,
  ) {
    this.run = inherited?.runIds.length ?? 0;
    this.inherited = new Map(inherited?.steps.map((step) => [step.stepId, step]));
    const { sites } = state.origin!.script;
    this.siteTexts = new Map(sites.map((site) => [site.id, site.kind === "ask" ? site.instructions : ""]));
  }

  collect(events: readonly RunEvent[]): LegacyStep[] {
    for (const event of events) this.apply(event);
    for (const { step, settled } of this.drafts.values())
      if (!settled) this.addMoment(step, this.state.seq + 1);
    return [...this.drafts.values()].map((draft) => draft.step);
  }

  private apply(event: RunEvent): void {
    switch (event.type) {
      case "run-started":
        return void (this.permissions = permissionsKey(event.settings));
      case "instructions-read":
        return void (this.projectInstructions = event.hash);
      case "node-reused":
        this.reused.set(event.nodeId, event);
        // A read's input comes only with its settlement.
        return void this.draftOf(event.nodeId, event.seq);
      case "node-dispatched": {
        const isCommand = this.state.nodes[event.nodeId]?.input.kind === "world";
        const draft = isCommand ? this.draftOf(event.nodeId, event.seq) : undefined;
        return void (draft && (draft.dispatchTick = event.seq));
      }
      case "file-changed": {
        const draft = this.draftOf(event.nodeId, event.seq)!;
        const changeId = changeIdOf(this.state.runId, event.seq);
        this.log.noteWrite(event.path, event.after, event.seq);
        return void (draft.openMoment = this.addMoment(draft.step, event.seq, { changeId }));
      }
      case "changes-adopted": {
        const step = this.drafts.get(event.nodeId)?.step;
        const known = new Set(step && changeIdsOf(step));
        return void (
          step && (step.builtOn = step.builtOn.concat(event.changeIds.filter((id) => !known.has(id))))
        );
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
    // An ask that spans sittings with other instructions or permissions matches neither.
    if (step.permissions !== this.permissions) step.permissions = "mixed";
    if (step.projectInstructions !== this.projectInstructions) step.projectInstructions = "mixed";
    if (entry.kind === "toolStarted" && !draft.openMoment) draft.openMoment = this.addMoment(step, seq);
    if (entry.kind !== "toolResult") return;
    if (entry.saw) this.observe(step, draft.openMoment ?? this.addMoment(step, seq), entry.saw, seq);
    draft.openMoment = undefined;
  }

  private settle({ nodeId, input, outcome, saw, seq }: EventOf<"node-settled">): void {
    const draft = this.draftOf(nodeId, seq, input);
    if (!draft) return;
    const { step, dispatchTick = seq } = draft;
    if (saw) this.observe(step, this.addMoment(step, dispatchTick), saw, seq);
    this.addMoment(step, seq);
    step.outcome = outcome;
    draft.settled = true;
  }

  private observe(step: LegacyStep, start: Moment, observed: Observation[], seq: number): void {
    const { saw, changeIds } = this.log.split(observed, start.tick, seq);
    start.saw = saw;
    for (const changeId of changeIds) this.addMoment(step, seq, { changeId });
  }

  private addMoment(step: LegacyStep, tick: number, more?: Pick<Moment, "changeId">): Moment {
    const moment = { tick, run: this.run, ...more };
    step.moments.push(moment);
    return moment;
  }

  private draftOf(nodeId: NodeId, tick: number, input = this.state.nodes[nodeId]?.input): Draft | undefined {
    const draft = this.drafts.get(nodeId) ?? (input && this.begin(nodeId, tick, input));
    if (draft) this.drafts.set(nodeId, draft);
    return draft;
  }

  private begin(nodeId: NodeId, startTick: number, input: NodeInput): Draft | undefined {
    const { runId, nodes, actors, origin } = this.state;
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
      usage: addUsage(earlier?.usage ?? noUsage(), nodes[nodeId]?.usage ?? noUsage()),
    };
    if (input.kind === "world" || input.kind === "question")
      return { step: { ...recorded, kind: "call", input }, copies: 0 };
    if (input.kind !== "ask") return undefined;
    const actor = actors[input.actorId];
    const transcript = earlier?.kind === "ask" ? [...earlier.transcript] : [];
    const after = this.lastAskOf.get(input.actorId);
    this.lastAskOf.set(input.actorId, recorded.stepId);
    // A reused ask keeps what it was told, even if AGENTS.md has since changed in mid-run.
    const { permissions = this.permissions, projectInstructions = this.projectInstructions } =
      earlier?.kind === "ask" ? earlier : {};
    const identity = {
      name: actor?.name,
      system: actor?.persona.system,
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
