import { UNKNOWN_OUTCOME } from "../../agent/conversation/prompts";
import { showsFailure } from "../../agent/conversation/turn";
import { groupBy } from "../../base/groupBy";
import type { TranscriptEntry } from "../../protocol/agentEvents";
import {
  type ArtifactVersion,
  type EventOf,
  type RunEvent,
  schemaOf,
  type StepId,
  type StepInput,
} from "../../protocol/events";
import { kindOf, type Reason } from "../../protocol/reuse";
import { changeIdOf, type RunState } from "../../protocol/state/runState";
import { addUsage, noUsage } from "../../protocol/usage";
import type { FileChange, Observation } from "../../protocol/world";
import { labelOf } from "../../wording/reuse";
import { Keys } from "../keys";
import { digestOf, isGuarded, observationsIn } from "../transcripts";
import { WriteWatch } from "../writeWatch";
import { type CommandSpan, type Fact, MARKS, type WholeState, type Write } from "./chain";
import {
  type AskContext,
  blankStep,
  contextOf,
  digestOfArtifacts,
  type EarlierStep,
  type History,
} from "./history";
import { hasFailed, outcomeDigest } from "./outcomes";
import { WorktreeSteps } from "./worktreeSteps";
import { worktreeOf } from "../../protocol/state/worktrees";

interface Draft {
  step: EarlierStep;
  input: StepInput;
  worktree?: string;
  entries: TranscriptEntry[];
  /** An ask that spans a resume may have had several. */
  contexts: Set<AskContext>;
  /** Whatever it sees next, it sees after this. */
  lastAt: number;
  /** Its writes and its command that have been announced and have not ended. */
  landing: Write[];
  command?: CommandSpan;
  endedAt?: number;
  /** Journal format 1 did not mark this in the entries. */
  askedPermission?: true;
}

/** Reads a run's journal as steps that a successor may carry over, and as facts about the workspace. */
export class Collector {
  readonly facts: Fact[] = [];
  readonly states: WholeState[] = [];
  readonly spans: CommandSpan[] = [];
  readonly dispatched = new Set<StepId | undefined>();
  /** The entries that only the journal holds. */
  readonly transcripts = new Map<EarlierStep, TranscriptEntry[]>();
  private readonly drafts = new Map<StepId, Draft>();
  private readonly reuses = new Map<StepId, EventOf<"node-reused">>();
  private readonly artifacts: ArtifactVersion[] = [];
  private readonly writes = new WriteWatch();
  private readonly worktrees = new WorktreeSteps(this.facts, this.states);
  private context: AskContext = { tools: "" };
  private lastSettlement: number;

  constructor(
    private readonly state: RunState,
    private readonly inherited: History,
  ) {
    this.lastSettlement = inherited.chain.now;
  }

  read(event: RunEvent): void {
    const at = this.inherited.chain.now + event.seq;
    if (event.type === "run-started") this.context = contextOf(event.settings, this.context.instructions);
    if (event.type === "instructions-read") this.context = { ...this.context, instructions: event.hash };
    if (event.type === "node-reused") this.reuses.set(event.nodeId, event);
    if (event.type === "artifact-published") this.artifacts.push(event);
    const draft = "nodeId" in event && this.draftOf(event.nodeId, "input" in event ? event.input : undefined);
    this.worktrees.read(event, at, draft ? draft.step : undefined, draft ? draft.lastAt : at);
    if (!draft || (event.type === "file-changed" && event.worktree !== undefined)) return;
    const { step, worktree } = draft;
    if (worktree !== undefined) this.readInWorktree(draft, worktree, event);
    for (const { path, hash } of worktree === undefined ? this.writes.read(event) : [])
      this.write(draft, { path, before: hash, after: hash }, at, { idle: true });

    if (event.type === "node-reused") draft.contexts.add(this.context);
    else if (event.type === "permission-requested") draft.askedPermission = true;
    else if (event.type === "node-progress") this.progress(draft, event.entry, at);
    else if (event.type === "file-changed")
      this.write(draft, event, at, { changeId: changeIdOf(this.state.runId, event.seq) });
    else if (event.type === "left-overs-undone") {
      const undone = new Set<string | undefined>(event.changeIds);
      for (const { path, before, after: hash } of event.restored) {
        const writes = this.inherited.chain.files.get(path)?.writes;
        const undoes = writes?.find(({ changeId }) => undone.has(changeId))?.at;
        this.facts.push({ kind: "written", path, hash, at, write: { at, landed: at, before, undoes } });
      }
    } else if (event.type === "node-dispatched") {
      this.dispatched.add(event.nodeId);
      draft.lastAt = at;
    } else if (event.type === "command-started") {
      const remotes = step.kind === "command" || /\bgit\b/.test(event.command);
      step.saw.push({ from: draft.lastAt, at, seen: { kind: "command", remotes } });
      this.write(draft, { path: MARKS.unseen, before: null, after: null }, at);
      this.states.push({ from: draft.lastAt, at, state: event.before });
      this.spans.push((draft.command = { line: event.command, wrote: step.wrote, began: at }));
    } else if (event.type === "command-ended" && event.after && draft.command) {
      draft.command.ended = at;
      this.states.push({ from: draft.command.began, at, state: event.after });
    } else if (event.type === "node-settled") {
      this.observe(
        draft,
        event.saw ?? [],
        at,
        draft.command !== undefined && step.kind === "command" && hasFailed(event.outcome),
      );
      if (step.kind === "answer") step.shown = digestOfArtifacts(this.artifacts);
      [step.outcome, step.ended, draft.endedAt, this.lastSettlement] = [event.outcome, true, at, at];
    }
  }

  /** Those that ran or were reused, in the order in which they ended. */
  steps(): EarlierStep[] {
    const { origin, subagents, changes, steps } = this.state;
    this.worktrees.finish();
    const keys = new Keys();
    const byKey = new Map(this.inherited.steps.map((step) => [step.key, step]));
    const byPlace = new Map(this.inherited.steps.toReversed().map((step) => [step.ask?.place, step]));
    const changesOf = groupBy(changes, (change) => (change.leftOver ? "" : change.nodeId));
    for (const [nodeId, draft] of this.drafts) {
      const { step, input, entries } = draft;
      const [reuse, schema] = [this.reuses.get(nodeId), schemaOf(origin!.script, nodeId, input)];
      const earlier = byKey.get(reuse?.stepId ?? "");
      step.label = labelOf(input, subagents);
      step.changeIds = changesOf.get(nodeId)?.map((change) => change.changeId) ?? [];
      step.usage = addUsage(reuse?.saved ?? noUsage(), steps[nodeId]?.usage ?? noUsage());
      step.unfit ??= unfitness(draft, reuse, earlier);
      // Only an ended step has a record of what it did to its worktree.
      if (draft.worktree !== undefined && !step.worktree) step.unfit ??= { kind: "cutOff" };
      if (reuse?.how) step.checkedAt = this.inherited.chain.now + reuse.seq;
      // A read that the workspace answered in the same way has its own, newer sighting.
      if (earlier && (step.kind !== "read" || step.saw.length === 0)) {
        [step.saw, step.wrote] = [earlier.saw.concat(step.saw), earlier.wrote.concat(step.wrote)];
        step.failedAt ??= earlier.failedAt;
      }
      if (input.kind !== "ask") {
        step.key = keys.of(input, schema);
        step.digest = step.kind === "read" ? outcomeDigest(step.outcome!) : undefined;
        continue;
      }
      const { key, parts } = keys.ofAsk(subagents[input.actorId]!, input, schema);
      [step.key, step.digest] = [key, digestOf(entries, reuse?.digest)];
      keys.endAsk(input.actorId, step.digest);
      const context = sharedContext(draft, earlier);
      step.ask = { ...parts, context, transcript: reuse?.transcript, longTexts: earlier?.ask?.longTexts };
      if (earlier?.ask?.guarded || draft.askedPermission || entries.some(isGuarded)) step.ask.guarded = true;
      if (entries.length > 0 || !reuse) this.transcripts.set(step, entries);
      // It worked on top of the edits of the ask that it replaced, so whatever follows it must see those too.
      if (!reuse && step.ended && parts.name && !step.worktree)
        step.wrote.push(...(byPlace.get(parts.place)?.wrote ?? []));
    }
    return [...this.drafts]
      .filter(([nodeId, { step }]) => step.ended || this.dispatched.has(nodeId) || this.reuses.has(nodeId))
      .filter(([, draft]) => !isCodeFill(draft))
      .sort(([, a], [, b]) => (a.endedAt ?? Number.MAX_VALUE) - (b.endedAt ?? Number.MAX_VALUE))
      .map(([, { step }]) => step);
  }

  private readInWorktree({ step, input, entries }: Draft, name: string, event: RunEvent): void {
    if (event.type === "node-dispatched") this.worktrees.begin(name, step);
    if (event.type === "node-progress" && event.entry.kind === "toolResult") {
      const { callId } = event.entry;
      const call = entries
        .findLast((entry) => entry.kind === "reply")
        ?.toolCalls.find(({ id }) => id === callId);
      if (call?.name === "run_command")
        this.worktrees.ranCommand(name, step, {
          failed: showsFailure(event.entry),
          remotes: /\bgit\b/.test(call.json),
        });
    }
    if (event.type !== "node-settled") return;
    if (input.kind === "world" && input.call.op === "run" && this.dispatched.has(event.nodeId))
      this.worktrees.ranCommand(name, step, { failed: hasFailed(event.outcome), remotes: true });
    this.worktrees.end(name, step);
  }

  /** A read's input comes only with its settlement, and its start is not recorded. */
  private draftOf(nodeId: StepId, input: StepInput | undefined): Draft | undefined {
    if (input && input.kind !== "artifact" && !this.drafts.has(nodeId)) {
      const [step, lastAt] = [{ ...blankStep(kindOf(input)), nodeId }, this.lastSettlement];
      this.drafts.set(nodeId, {
        step,
        input,
        worktree: worktreeOf(input, this.state),
        entries: [],
        contexts: new Set(),
        lastAt,
        landing: [],
      });
    }
    return this.drafts.get(nodeId);
  }

  private progress(draft: Draft, entry: TranscriptEntry, at: number): void {
    draft.entries.push(entry);
    draft.contexts.add(this.context);
    if (entry.kind === "toolStarted") return;
    if (entry.kind === "toolResult" && entry.text === UNKNOWN_OUTCOME) draft.step.unfit = { kind: "cutOff" };
    this.observe(draft, observationsIn(entry), at, showsFailure(entry));
  }

  /** At the end of a tool call or a step. */
  private observe(draft: Draft, observations: Observation[], at: number, failed: boolean): void {
    for (const seen of observations) {
      if (draft.worktree !== undefined) {
        this.worktrees.saw(draft.worktree, draft.step, seen);
        continue;
      }
      const sighting = { from: draft.lastAt, at, seen };
      draft.step.saw.push(sighting);
      if (seen.kind === "file") this.facts.push({ ...seen, kind: "seen", from: sighting.from, at, sighting });
    }
    for (const write of draft.landing.splice(0)) write.landed = at;
    if (draft.command && failed) draft.step.failedAt = at;
    [draft.command, draft.lastAt] = [undefined, at];
  }

  private write({ step, landing }: Draft, change: FileChange, at: number, more?: Partial<Write>): void {
    const { path, before, after: hash } = change;
    const write = { at, landed: at, before, ...more };
    this.facts.push({ kind: "written", path, hash, at, write });
    landing.push(write);
    step.wrote.push(at);
    if (path !== MARKS.unseen) step.saw.push({ from: at, at, seen: { kind: "file", path, hash } });
  }
}

function unfitness(
  { step, entries }: Draft,
  reuse?: EventOf<"node-reused">,
  earlier?: EarlierStep,
): Reason | undefined {
  const { outcome, kind } = step;
  if (reuse?.how === "kept") return { kind: "resultKept" };
  if (reuse && reuse.how !== "cached" && !earlier) return { kind: "unreadable" };
  const canGoOn = kind === "ask" && (reuse ?? entries.some((entry) => entry.kind === "reply"));
  if (!outcome) return canGoOn ? undefined : { kind: "cutOff" };
  return outcome.ok || kind === "read" ? undefined : { kind: "failed" };
}

/** It is now part of the script. As a step, no successor would reach it, and so no later answer would carry over. */
function isCodeFill({ input, step: { outcome } }: Draft): boolean {
  return input.kind === "hole" && outcome?.ok === true && outcome.value === undefined;
}

/** Where the ask's sessions differed, it matches none of them. */
function sharedContext({ contexts, entries }: Draft, earlier: EarlierStep | undefined): AskContext {
  const shared = (part: keyof AskContext) => [...new Set([...contexts].map((each) => each[part]))].join();
  const calls = entries.flatMap((entry) => (entry.kind === "reply" ? entry.toolCalls : []));
  const triedCommand = earlier?.ask?.context.commands ?? calls.some(({ name }) => name === "run_command");
  const commands = triedCommand ? shared("commands") : undefined;
  return { instructions: shared("instructions"), tools: shared("tools"), commands };
}
