import { type EventOf, type NodeId, type NodeInput, type RunEvent, siteOf } from "./events";
import {
  addUsage,
  changeIdOf,
  noCounts,
  type NodeState,
  type NodeStatus,
  noUsage,
  type RunChange,
  type RunState,
  type Usage,
} from "./runState";
import { activeMsAt } from "./summary";

/** Updates in place: copying the state for each event would make a long run quadratic. */
export function applyEvent(state: RunState, event: RunEvent): void {
  state.seq = event.seq;
  state.startedAt ||= event.at;
  applyBody(state, event);
  state.updatedAt = event.at;
}

function applyBody(state: RunState, event: RunEvent): void {
  switch (event.type) {
    case "run-started":
      // A killed sitting left no settlement to close it.
      closeSitting(state, state.updatedAt);
      state.status = "running";
      state.reason = state.error = undefined;
      state.settings = event.settings;
      state.activeSince = event.at;
      return;
    case "run-launched": {
      const { type, seq, at, ...origin } = event;
      state.origin = origin;
      return;
    }
    case "run-caps-changed":
      state.settings = event.settings;
      return;
    case "run-settled":
      return settleRun(state, event);
    case "run-stalled":
      state.stalled = true;
      return;
    case "actor-created":
      state.actors[event.actorId] = { actorId: event.actorId, name: event.name, persona: event.persona };
      return;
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
      if (!state.nodes[event.nodeId]) addNode(state, event.nodeId, event.input, event.phase);
      return moveNode(state, event.nodeId, "queued", event.at);
    case "node-dispatched":
      return moveNode(state, event.nodeId, "running", event.at);
    case "node-executing": {
      // A command that has had the user's word has not started, and must not be taken for one cut off.
      const isCommand = state.nodes[event.nodeId]?.input.kind === "world";
      return moveNode(state, event.nodeId, isCommand ? "queued" : "running", event.at);
    }
    case "node-waiting":
      return moveNode(state, event.nodeId, "waiting", event.at, event.waitingFor);
    case "node-settled":
      return settleNode(state, event);
    case "node-progress":
      state.stalled = false;
      return;
    case "node-repairing": {
      const node = state.nodes[event.nodeId];
      if (node) node.repairs++;
      return;
    }
    case "usage-updated":
      return spend(state, event);
    case "artifact-published": {
      const { type, seq, at, nodeId, ...version } = event;
      state.artifacts.push(version);
      return;
    }
    case "file-changed": {
      const { type, seq, at, ...change } = event;
      state.changes.push({ ...change, changeId: changeIdOf(state.runId, seq) });
      return;
    }
    case "files-undone": {
      const undone = new Set(event.paths);
      state.changes = state.changes.filter((change) => !undone.has(change.path));
      return;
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
    case "hole-reached": {
      const { type, seq, at, ...hole } = event;
      state.holes.push(hole);
      return moveNode(state, hole.nodeId, "waiting", at, "answer");
    }
    case "hole-filled":
      state.origin &&= { ...state.origin, script: event.script, scriptHash: event.scriptHash };
      return;
    case "run-inherited":
      state.inherited = { spent: event.spent, saved: noUsage(), reusedAsks: 0 };
      state.changes = event.changes.map((change) => ({ ...change, leftOver: true }));
      return;
    case "node-reused":
      return reuse(state, event);
    case "changes-adopted":
      return adopt(state, event);
    case "run-amended":
      state.successor = event.successor;
      return;
    case "instructions-read":
    case "request-sent":
    case "request-refused":
    case "node-nudged":
    case "concurrency-changed":
      return;
  }
}

function addNode(state: RunState, nodeId: NodeId, input: NodeInput, phase: string | undefined): void {
  state.nodes[nodeId] = {
    nodeId,
    input,
    phase,
    status: "queued",
    timeline: [],
    usage: noUsage(),
    repairs: 0,
  };
  state.nodeIds.push(nodeId);
  countsFor(state, nodeId, input).forEach((counts) => counts.queued++);
}

function countsFor(state: RunState, nodeId: NodeId, input: NodeInput | undefined) {
  const atSite = (state.sites[siteOf(nodeId)] ??= noCounts());
  return input?.kind === "ask" ? [atSite, state.asks] : [atSite];
}

function moveNode(
  state: RunState,
  nodeId: NodeId,
  status: NodeStatus,
  at: number,
  waitingFor?: NodeState["waitingFor"],
): void {
  const node = state.nodes[nodeId];
  if (!node) return;
  for (const counts of countsFor(state, nodeId, node.input)) {
    counts[node.status]--;
    counts[status]++;
  }
  if (node.timeline.at(-1)?.status !== status) node.timeline.push({ status, at });
  node.status = status;
  node.waitingFor = waitingFor;
}

function settleNode(state: RunState, { nodeId, outcome, at }: EventOf<"node-settled">): void {
  const status = outcome.ok ? "completed" : "failed";
  const node = state.nodes[nodeId];
  state.stalled = false;
  if (!node) return countsFor(state, nodeId, undefined).forEach((counts) => counts[status]++);
  node.outcome = outcome;
  moveNode(state, nodeId, status, at);
  state.questions = state.questions.filter((open) => open.nodeId !== nodeId);
  state.permissionRequests = state.permissionRequests.filter((open) => open.nodeId !== nodeId);
  state.holes = state.holes.filter((open) => open.nodeId !== nodeId);
}

function spend(state: RunState, event: EventOf<"usage-updated">): void {
  const add = (usage: Usage) => {
    usage.requests++;
    usage.tokens += event.tokens;
    usage.estimated ||= event.estimated === true;
  };
  add(state.usage);
  const node = state.nodes[event.nodeId];
  if (!node) return;
  add(node.usage);
  node.model = event.model;
}

function reuse(state: RunState, { nodeId, saved }: EventOf<"node-reused">): void {
  const node = state.nodes[nodeId];
  if (!node || !state.inherited) return;
  node.reused = true;
  if (node.input.kind === "ask") state.inherited.reusedAsks++;
  if (saved) state.inherited.saved = addUsage(state.inherited.saved, saved);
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
  closeSitting(state, event.at);
  state.status = event.status;
  if (event.status === "completed") state.value = event.value;
  else state.error = event.error;
  if (event.status === "stopped") state.reason = event.reason;
}

function closeSitting(state: RunState, at: number): void {
  state.activeMs = activeMsAt(at, state);
  state.activeSince = undefined;
  state.questions = [];
  state.permissionRequests = [];
  state.holes = [];
  state.stalled = false;
  for (const nodeId of state.nodeIds) {
    if (!state.nodes[nodeId]?.outcome) moveNode(state, nodeId, "unfinished", at);
  }
}
