import type { NodeState, RunState } from "../../protocol/runState";
import { describeCall, formatUsage, plural } from "../../protocol/wording";
import { oneLine } from "../plainText";
import { joined, progressWords, subagentOf } from "../words";
import { ICONS, paged, type Row } from "./row";

function statusOf({ status, waitingFor }: NodeState): string {
  if (status !== "waiting") return status;
  return waitingFor === "provider" ? "waiting for provider" : "needs you";
}

function stepRow(state: RunState, node: NodeState): Row {
  const { nodeId, input, status, outcome, repairs, usage } = node;
  const isAsk = input.kind === "ask";
  const label = input.kind === "world" ? oneLine(describeCall(input.call)) : subagentOf(state, nodeId);
  const error = outcome?.ok === false && outcome.error.message;
  const repaired = repairs > 0 && plural(repairs, "repair");
  const isActive = status === "running" || status === "waiting";
  return {
    key: nodeId,
    runId: state.runId,
    subject: nodeId,
    label,
    description: joined(
      statusOf(node),
      repaired,
      error ? oneLine(error) : isAsk && oneLine(input.instructions, 80),
    ),
    tooltip: [
      joined(label, nodeId, statusOf(node)),
      isAsk && oneLine(input.instructions, 500),
      error && oneLine(error, 500),
      usage.requests > 0 && joined(formatUsage(usage), node.model),
    ]
      .filter(Boolean)
      .join("\n"),
    icon: status === "waiting" && node.waitingFor !== "provider" ? ICONS.needsYou : ICONS[status],
    tags: [isAsk && isActive && "activeAsk", isAsk && (isActive || status === "queued") && "openAsk"],
    command: "dwf.showRun",
  };
}

function phaseRow(state: RunState, name: string | undefined, nodes: NodeState[]): Row {
  const total = nodes.length;
  const done = nodes.filter(({ outcome }) => outcome).length;
  const failed = nodes.filter(({ status }) => status === "failed").length;
  const settledAs = failed > 0 ? "partlyFailed" : "completed";
  const isOpen = done < total || (name === state.phase && state.status !== "completed");
  const openAs = state.status === "running" ? "running" : "unfinished";
  const row = { key: `phase:${name ?? ""}`, runId: state.runId };
  return {
    ...row,
    label: oneLine(name ?? "Steps"),
    description: progressWords({ total, done, failed }),
    icon: ICONS[isOpen ? openAs : settledAs],
    children: total > 0 ? () => paged(row, nodes, (node) => stepRow(state, node)) : undefined,
  };
}

/** The phases entered so far, each with its asks and commands, then those still to come. */
export function phaseRows(state: RunState): Row[] {
  const byPhase = new Map<string | undefined, NodeState[]>(
    [undefined, ...state.phases].map((name) => [name, []]),
  );
  for (const node of Object.values(state.nodes))
    (byPhase.get(node.phase) ?? byPhase.get(undefined))?.push(node);
  const unphased = byPhase.get(undefined) ?? [];
  const ahead =
    state.status === "completed"
      ? []
      : (state.origin?.script.phases ?? []).filter((name) => !byPhase.has(name));
  if (byPhase.size === 1 && ahead.length === 0)
    return paged({ key: "steps", runId: state.runId }, unphased, (node) => stepRow(state, node));
  if (unphased.length === 0) byPhase.delete(undefined);
  return [
    ...[...byPhase].map(([name, nodes]) => phaseRow(state, name, nodes)),
    ...ahead.map((name) => ({
      key: `phase:${name}`,
      runId: state.runId,
      label: oneLine(name),
      description: "not started",
      icon: ICONS.queued,
    })),
  ];
}
