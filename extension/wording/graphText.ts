import type { CausalGraph, ControlEdge, ControlGraph, GraphView, HandoffGraph } from "../protocol/graphs";
import type { Lane, SiteGraph, StepWords, WorkflowGraphs } from "../protocol/graphs";
import type { SourceRange } from "../protocol/script";
import { commandLine } from "./words";

type Word = string | false | undefined;

const line = (...words: Word[]) => words.filter(Boolean).join(" ");
const at = (range?: SourceRange) => range && `@${range.line}:${range.column}`;
const field = (name: string, value?: string | number) =>
  value !== undefined && value !== "" && `${name}=${value}`;
const exactness = (exact?: boolean) => exact !== undefined && (exact ? "exact" : "inexact");
const laneLine = (lane: Lane) =>
  line(
    "lane",
    lane.id,
    quote(lane.label),
    lane.partial && "partial",
    lane.isWorktree && "worktree",
    field("in", lane.worktrees?.join()),
  );

/** JSON leaves C1 controls, line separators and direction overrides as they are; a terminal acts on them. */
function quote(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** What a step is given: its instructions, pattern or command line, once for each form that this takes. */
export function stepTexts({ label, texts = [], commands }: StepWords & { label: string }): string[] {
  return commands?.map((call) => commandLine(label.replace(/^run /, ""), call.args, call)) ?? texts;
}

export function graphText(graphs: WorkflowGraphs, view: GraphView): string[] {
  const lines = {
    site: () => siteText(graphs.site),
    causal: () => causalText(graphs.causal),
    control: () => controlText(graphs.control),
    handoff: () => handoffText(graphs.handoff),
  }[view]();
  return graphs.coarse ? ["coarse", ...lines] : lines;
}

function siteText({ lanes, nodes, edges }: SiteGraph): string[] {
  return [
    ...lanes.map(laneLine),
    ...nodes.map((node) =>
      line("node", node.id, node.kind, quote(node.label), at(node.range), field("lane", node.lanes.join())),
    ),
    ...edges.map((edge) => line("edge", edge.from, "->", edge.to, edge.kind, exactness(edge.exact))),
  ];
}

function causalText(graph: CausalGraph): string[] {
  return [
    ...graph.phases.map((phase) => line("phase", phase.id, quote(phase.name))),
    ...graph.lanes.map(laneLine),
    ...graph.regions.map((region) =>
      line(
        `region ${region.id} ${region.kind}`,
        region.label !== undefined && quote(region.label),
        field("parent", region.parent),
        field("size", region.size),
      ),
    ),
    ...graph.steps.map((step) =>
      line(
        `step ${step.id} ${step.kind} ${quote(step.label)}`,
        field("label-head", step.labelHead && quote(step.labelHead)),
        at(step.range),
        `lane=${step.lane} phase=${step.phase} region=${step.region} ${step.certainty}`,
        step.repeat,
      ),
    ),
    ...graph.steps.flatMap((step) => stepTexts(step).map((text) => line("text", step.id, quote(text)))),
    ...graph.edges.map((edge) =>
      line(
        "edge",
        edge.from,
        "->",
        edge.to,
        edge.kind,
        edge.certainty,
        exactness(edge.exact),
        edge.chooses && "chooses",
        edge.doubtful && "doubtful",
      ),
    ),
    ...graph.phaseEdges.map((edge) => line("phase-edge", edge.from, "->", edge.to, edge.kind)),
    line("sink", ...graph.sink),
  ];
}

function controlText({ nodes, edges, phaseEdges }: ControlGraph): string[] {
  const edgeLine = (word: string) => (edge: ControlEdge) =>
    line(word, edge.from, "->", edge.to, edge.kind, field("via", edge.via && quote(edge.via)));
  return [
    ...nodes.map((node) =>
      line(
        `node ${node.id} ${node.kind} ${quote(node.label)}`,
        at(node.range),
        field("phase", node.phase),
        field("alongside", node.alongside?.join()),
      ),
    ),
    ...edges.map(edgeLine("edge")),
    ...phaseEdges.map(edgeLine("phase-edge")),
  ];
}

function handoffText({ participants, handoffs }: HandoffGraph): string[] {
  return [
    ...participants.map(({ id, label, phase, lane, steps, many }) =>
      line(
        `participant ${id} ${quote(label)} phase=${phase} lane=${lane} steps=${steps.join()}`,
        many && "many",
      ),
    ),
    ...handoffs.map(({ from, to, kind, types, back }) =>
      line(
        "handoff",
        from,
        "->",
        to,
        kind !== "result" && kind,
        field("types", types.map(quote).join()),
        back && "back",
      ),
    ),
  ];
}
