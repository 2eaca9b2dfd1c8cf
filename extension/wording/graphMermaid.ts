import type { GraphView, Lane, StepWords, WorkflowGraphs } from "../protocol/graphs";
import { stepTexts } from "./graphText";
import { oneLine } from "./text";

interface Drawing {
  nodes: { id: string; label: string; phase?: string }[];
  edges: { from: string; to: string; label: string; dotted: boolean }[];
}

/** Mermaid reads HTML, Markdown and its own directives inside labels, so all punctuation becomes an entity. */
function quote(text: string): string {
  const escaped = text.replace(/[^\p{L}\p{M}\p{N} ]/gu, (character) =>
    /\p{C}|\p{Z}/u.test(character) ? " " : `#${character.codePointAt(0)};`,
  );
  return `"${escaped || " "}"`;
}

export function graphMermaid(graphs: WorkflowGraphs, view: GraphView): string[] {
  const { nodes, edges } = drawing(graphs, view);
  const names = new Map(nodes.map((node, index) => [node.id, `n${index}`]));
  const nodeLines = (phase: string | undefined, indent: string) =>
    nodes
      .filter((node) => node.phase === phase)
      .map((node) => `${indent}${names.get(node.id)}[${quote(node.label)}]`);
  return [
    "flowchart TD",
    ...(graphs.coarse ? ["  %% coarse: order and certainty are approximate"] : []),
    ...nodeLines(undefined, "  "),
    ...graphs.causal.phases.flatMap((phase, index) => {
      const members = nodeLines(phase.id, "    ");
      return members.length > 0 ? [`  subgraph p${index}[${quote(phase.name)}]`, ...members, "  end"] : [];
    }),
    ...edges.map(({ from, to, label, dotted }) => {
      const arrow = (dotted ? "-.->" : "-->") + (label && `|${quote(label)}|`);
      return `  ${names.get(from)} ${arrow} ${names.get(to)}`;
    }),
  ];
}

function worktreeNote(id: string, lanes: Lane[]): string {
  const own = lanes.find((lane) => lane.id === id);
  const trees = own?.isWorktree ? [own] : lanes.filter((lane) => own?.worktrees?.includes(lane.id));
  return trees.map(({ label, partial }) => ` in ${label}${partial ? "…" : ""}`).join(",");
}

function described(step: StepWords & { label: string }, name: string, note = ""): string {
  const text = oneLine(stepTexts(step).join(" · "), 48);
  return step.commands ? text + note : name + note + (text && `: ${text}`);
}

function drawing({ site, causal, control, handoff }: WorkflowGraphs, view: GraphView): Drawing {
  switch (view) {
    case "site":
      return {
        nodes: site.nodes,
        edges: site.edges.map((edge) => ({ ...edge, label: edge.kind, dotted: !edge.exact })),
      };
    case "causal":
      return {
        nodes: causal.steps.map((step) => ({
          ...step,
          label: described(
            step,
            step.labelHead ? `${step.labelHead}…` : step.label,
            worktreeNote(step.lane, causal.lanes),
          ),
        })),
        edges: causal.edges.map((edge) => ({
          ...edge,
          label: edge.chooses && edge.kind === "data" ? "chooses" : edge.kind,
          dotted: edge.certainty === "maybe",
        })),
      };
    case "control":
      return {
        nodes: control.nodes.map((node) => ({ ...node, label: described(node, node.label) })),
        edges: control.edges.map((edge) => ({
          ...edge,
          label: edge.via ? `${edge.kind}: ${edge.via}` : edge.kind === "next" ? "" : edge.kind,
          dotted: edge.kind === "may-throw",
        })),
      };
    case "handoff":
      return {
        nodes: handoff.participants.map(({ id, label }) => ({ id, label })),
        edges: handoff.handoffs.map((edge) => ({
          ...edge,
          label: edge.types.join(", ") || (edge.kind ?? ""),
          dotted: edge.back,
        })),
      };
  }
}
