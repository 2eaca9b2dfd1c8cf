import { type EventOf, type StepId, type StepInput, type RunEvent, siteOf } from "../events";
import { noCounts, type StepState, type StepStatus, type RunChange, type RunState } from "./runState";
import { DEFAULT_SETTINGS } from "../settings";
import { addUsage, noUsage, type Usage } from "../usage";
import { applyFileEvent, isAfterTheFact } from "./fileChanges";
import { activeMsAt } from "./summary";
import { applyWorktreeEvent } from "./worktrees";

const MAX_REFUSALS = 50;

/** Updates in place: copying the state for each event would make a long run quadratic. */
export function applyEvent(state: RunState, event: RunEvent): void {
  state.seq = event.seq;
  state.startedAt ||= event.at;
  applyWorktreeEvent(state, event);
  applyBody(state, event);
  // A killed session lasted until its last event, not until somebody undid it.
  if (state.status !== "running" || !isAfterTheFact(event)) state.updatedAt = event.at;
}

function applyBody(state: RunState, event: RunEvent): void {
  switch (event.type) {
    case "run-started":
      // A killed session left no settlement to close it.
      closeSession(state, state.updatedAt);
      state.status = "running";
      state.reason = state.error = undefined;
      // A run that was stored before a setting existed takes its default.
      state.settings = { ...DEFAULT_SETTINGS, ...event.settings };
      state.activeSince = event.at;
      return;
    case "run-launched": {
      const { type, seq, at, ...origin } = event;
      state.origin = origin;
      return;
    }
    case "run-caps-changed":
      state.settings = { ...state.settings, ...event.settings };
      return;
    case "run-settled":
      return settleRun(state, event);
    case "run-stalled":
      state.stalled = true;
      return;
    case "actor-created": {
      const { type, seq, at, ...subagent } = event;
      state.subagents[event.actorId] = subagent;
      return;
    }
    case "phase-entered":
      state.phase = event.name;
      if (!state.phases.includes(event.name)) state.phases.push(event.name);
      return;
    case "log":
      state.logs.push({ message: event.message, at: event.at });
      return;
    case "report":
      state.reports.push({ item: event.item, artifactId: event.artifactId });
      return;
    case "node-queued":
      if (!state.steps[event.nodeId]) addStep(state, event.nodeId, event.input, event.phase);
      return moveStep(state, event.nodeId, "queued", event.at);
    case "node-dispatched":
      return moveStep(state, event.nodeId, "running", event.at);
    case "node-executing": {
      // The user has just allowed this command. It has not started yet, so a resume must not count it as cut
      // off.
      const isCommand = state.steps[event.nodeId]?.input.kind === "world";
      return moveStep(state, event.nodeId, isCommand ? "queued" : "running", event.at);
    }
    case "node-waiting":
      moveStep(state, event.nodeId, "waiting", event.at, event.waitingFor);
      if (event.waitingFor === "provider")
        state.providerWaits[event.nodeId] = {
          cause: event.detail ?? "",
          retryAt: event.retryAt,
          sent: event.sent,
        };
      return;
    case "node-settled":
      return settleStep(state, event);
    case "node-progress":
      state.stalled = false;
      return;
    case "node-repairing": {
      const step = state.steps[event.nodeId];
      if (step) step.repairs++;
      return;
    }
    case "usage-updated":
      return spend(state, event);
    case "artifact-published": {
      const { type, seq, at, nodeId, ...version } = event;
      state.artifacts.push(version);
      return;
    }
    case "file-changed":
    case "command-started":
    case "command-ended":
    case "undo-started":
    case "files-undone":
    case "undo-taken-back":
      return applyFileEvent(state, event);
    case "command-withheld": {
      // So that a resume does not take it for a command that was cut off.
      const timeline = state.steps[event.nodeId]?.timeline;
      if (timeline?.at(-1)?.status === "running") timeline.pop();
      return moveStep(state, event.nodeId, "queued", event.at);
    }
    case "escalation-raised": {
      const { type, seq, at, ...question } = event;
      state.questions.push(question);
      return;
    }
    case "escalation-resolved":
      state.questions = state.questions.filter((open) => open.questionId !== event.questionId);
      return;
    case "permission-requested": {
      const { type, seq, at, ...request } = event;
      state.permissionRequests.push(request);
      return;
    }
    case "permission-resolved":
      state.permissionRequests = state.permissionRequests.filter(
        (open) => open.requestId !== event.requestId,
      );
      return;
    case "permission-refused": {
      const { type, seq, at, ...refused } = event;
      const isNew = !state.refused.some(({ scope }) => scope === refused.scope);
      if (isNew && state.refused.length < MAX_REFUSALS) state.refused.push(refused);
      return;
    }
    case "hole-reached": {
      const { type, seq, at, ...hole } = event;
      state.holes.push(hole);
      return moveStep(state, hole.nodeId, "waiting", at, "answer");
    }
    case "hole-filled":
      state.origin &&= { ...state.origin, script: event.script, scriptHash: event.scriptHash };
      return;
    case "run-inherited":
      state.inherited = { spent: event.spent };
      state.changes = event.changes.map((change) => ({ ...change, leftOver: true }));
      return;
    case "node-reused":
      return reuse(state, event);
    case "changes-adopted":
      return adopt(state, event);
    case "left-overs-undone": {
      const undone = new Set(event.changeIds);
      state.changes = state.changes.filter((change) => !undone.has(change.changeId));
      return;
    }
    case "run-amended":
      state.successor = event.successor;
      return;
    case "folders-left-out":
      state.foldersLeftOut = [...new Set([...state.foldersLeftOut, ...event.paths])];
      return;
    case "worktree-created":
    case "worktree-based":
    case "worktree-changed":
    case "worktree-folder":
    case "worktree-ended":
    case "branches-published":
    case "merge-started":
    case "merge-withdrawn":
    case "instructions-read":
    case "request-sent":
    case "request-refused":
    case "node-nudged":
    case "concurrency-changed":
      return;
  }
}

function addStep(state: RunState, nodeId: StepId, input: StepInput, phase: string | undefined): void {
  state.steps[nodeId] = {
    nodeId,
    input,
    phase,
    status: "queued",
    timeline: [],
    usage: noUsage(),
    repairs: 0,
  };
  state.stepIds.push(nodeId);
  countsFor(state, nodeId, input).forEach((counts) => counts.queued++);
}

function countsFor(state: RunState, nodeId: StepId, input: StepInput | undefined) {
  const atSite = (state.sites[siteOf(nodeId)] ??= noCounts());
  return input?.kind === "ask" ? [atSite, state.asks] : [atSite];
}

function moveStep(
  state: RunState,
  nodeId: StepId,
  status: StepStatus,
  at: number,
  waitingFor?: StepState["waitingFor"],
): void {
  const step = state.steps[nodeId];
  if (!step) return;
  for (const counts of countsFor(state, nodeId, step.input)) {
    counts[step.status]--;
    counts[status]++;
  }
  if (step.timeline.at(-1)?.status !== status) step.timeline.push({ status, at });
  if (step.waitingFor === "provider") delete state.providerWaits[nodeId];
  step.status = status;
  step.waitingFor = waitingFor;
}

function settleStep(state: RunState, { nodeId, outcome, at }: EventOf<"node-settled">): void {
  const status = outcome.ok ? "completed" : "failed";
  const step = state.steps[nodeId];
  state.stalled = false;
  if (!step) return countsFor(state, nodeId, undefined).forEach((counts) => counts[status]++);
  step.outcome = outcome;
  moveStep(state, nodeId, status, at);
  state.questions = state.questions.filter((open) => open.nodeId !== nodeId);
  state.permissionRequests = state.permissionRequests.filter((open) => open.nodeId !== nodeId);
  state.holes = state.holes.filter((open) => open.nodeId !== nodeId);
}

function spend(state: RunState, event: EventOf<"usage-updated">): void {
  const pricedRequests = event.costUsd === undefined ? undefined : 1;
  const spent: Usage = { ...event, requests: 1, estimated: event.estimated === true, pricedRequests };
  state.usage = addUsage(state.usage, spent);
  const step = state.steps[event.nodeId];
  if (!step) return;
  step.usage = addUsage(step.usage, spent);
  step.model = event.model;
}

function reuse(state: RunState, { nodeId, how = "carried", saved }: EventOf<"node-reused">): void {
  const step = state.steps[nodeId];
  if (!step) return;
  Object.assign(step, { reused: how, saved });
  if (saved) state.reused = { asks: state.reused.asks + 1, saved: addUsage(state.reused.saved, saved) };
}

/** Only inherited changes are looked up, and a list holds them all from its start. */
const changeIndexes = new WeakMap<RunChange[], Map<string, RunChange>>();

function adopt({ changes }: RunState, { nodeId, changeIds }: EventOf<"changes-adopted">): void {
  const index = changeIndexes.get(changes) ?? new Map(changes.map((change) => [change.changeId, change]));
  changeIndexes.set(changes, index);
  for (const changeId of changeIds) {
    const change = index.get(changeId);
    if (change) Object.assign(change, { nodeId, leftOver: undefined });
  }
}

function settleRun(state: RunState, event: EventOf<"run-settled">): void {
  closeSession(state, event.at);
  state.status = event.status;
  if (event.forecast) state.forecast = event.forecast;
  if (event.status === "completed") state.value = event.value;
  else state.error = event.error;
  if (event.status === "stopped") state.reason = event.reason;
}

function closeSession(state: RunState, at: number): void {
  state.activeMs = activeMsAt(at, state);
  state.activeSince = undefined;
  state.questions = [];
  state.permissionRequests = [];
  state.holes = [];
  state.stalled = false;
  for (const nodeId of state.stepIds) {
    if (!state.steps[nodeId]?.outcome) moveStep(state, nodeId, "unfinished", at);
  }
}
