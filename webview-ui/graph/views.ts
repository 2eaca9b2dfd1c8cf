import { t } from "@vscode/l10n";
import type { CausalEdgeKind, ControlEdgeKind, ControlGraph } from "../../extension/protocol/graphs";
import { groupBy } from "../../extension/base/groupBy";
import { memberKey, membersByStep } from "../../extension/protocol/panels/counts";
import { oneLine } from "../../extension/wording/text";
import { type Tile, type Diagram, type Link, phaseGroupId, tidy } from "./diagram";
import type { ScriptIndex } from "./ScriptIndex";

type LinkLook = Pick<Link, "style" | "meaning">;

const CAUSAL_LINKS: Record<CausalEdgeKind, LinkLook> = {
  data: { style: "data", meaning: t("passes its result") },
  control: { style: "control", meaning: t("decides whether it runs") },
  fifo: { style: "queue", meaning: t("same subagent, in turn") },
  seq: { style: "order", meaning: t("comes before") },
  carry: { style: "back", meaning: t("next round") },
};

const CONTROL_LINKS: Record<ControlEdgeKind, LinkLook> = {
  next: { style: "data", meaning: t("then") },
  branch: { style: "control", meaning: t("on a condition") },
  loop: { style: "back", meaning: t("next round") },
  exit: { style: "order", meaning: t("leaves or skips") },
  jump: { style: "order", meaning: t("leaves or skips") },
  fork: { style: "parallel", meaning: t("starts alongside") },
  join: { style: "queue", meaning: t("is waited for") },
  throw: { style: "failure", meaning: t("on an error") },
  "may-throw": { style: "failure", meaning: t("on an error") },
};

/**
 * When the analysis gave up there are no arrows, and the tiles would otherwise be laid out in one very long
 * row.
 */
function orListed(index: ScriptIndex, tiles: Tile[], links: Link[]): Link[] {
  if (!index.graphs.coarse || links.length > 0) return links;
  return tiles.slice(1).map(({ id }, at) => ({
    from: tiles[at]!.id,
    to: id,
    style: "order",
    meaning: t("next in the script's text"),
  }));
}

function causal(index: ScriptIndex): Diagram {
  const { steps, edges } = index.graphs.causal;
  const laneId = (lane: string) => `lane:${lane}`;
  const lanes = [...new Set(steps.map(({ lane }) => lane))].map((lane) => ({
    id: laneId(lane),
    ...index.worker(lane),
  }));
  const tiles = steps.map((step) => ({ ...index.tileOf(step), lane: laneId(step.lane) }));
  const links = edges.map(({ from, to, kind }) => ({ from, to, ...CAUSAL_LINKS[kind] }));
  return tidy({ groups: index.phaseGroups(), lanes, tiles, links });
}

const TERMINALS = {
  entry: { icon: "play", title: t("Start") },
  sink: { icon: "check", title: t("Finish") },
  abort: { icon: "error", title: t("Fail") },
  merge: { icon: "git-merge", title: t("Paths meet") },
  mark: { icon: "milestone", title: t("Begin") },
};

/** A phase's frame already says that it begins, so a marker that only leads to its first step is left out. */
function withoutPlainMarks({ nodes, edges }: ControlGraph) {
  const exits = groupBy(edges, ({ from }) => from);
  const issues = new Set(nodes.filter(({ kind }) => kind === "issue").map(({ id }) => id));
  const firstSteps = new Map<string, string>();
  for (const { id, kind } of nodes) {
    const [exit, another] = exits.get(id) ?? [];
    if (kind === "mark" && exit?.kind === "next" && !another && issues.has(exit.to))
      firstSteps.set(id, exit.to);
  }
  return {
    nodes: nodes.filter(({ id }) => !firstSteps.has(id)),
    edges: edges.map((edge) => ({ ...edge, to: firstSteps.get(edge.to) ?? edge.to })),
  };
}

function control(index: ScriptIndex): Diagram {
  const { nodes, edges } = withoutPlainMarks(index.graphs.control);
  const bySite = groupBy(index.graphs.causal.steps, ({ siteId }) => siteId);
  const tiles = nodes.map(({ id, kind, label, siteId, phase, range }): Tile => {
    const parent = kind === "issue" || kind === "mark" ? index.groupOf(phase) : undefined;
    if (kind !== "issue")
      return { id, shape: "terminal", parent, sites: [], steps: [], range, ...TERMINALS[kind] };
    const copies = bySite.get(siteId ?? "") ?? [];
    const here = copies.some((step) => step.phase === phase)
      ? copies.filter((step) => step.phase === phase)
      : copies;
    const title = here.map((step) => index.tileOf(step).title).join(", ");
    if (here[0]) return { ...index.tileOf(here[0]), id, parent, title, steps: here.map((step) => step.id) };
    return {
      id,
      shape: "step",
      parent,
      icon: "output",
      title: label,
      sites: siteId ? [siteId] : [],
      steps: [],
      range,
    };
  });
  const links = edges.map(({ from, to, kind }) => ({ from, to, ...CONTROL_LINKS[kind] }));
  return tidy({ groups: index.phaseGroups(), tiles, links });
}

function handoff(index: ScriptIndex): Diagram {
  const { participants, handoffs } = index.graphs.handoff;
  const members = membersByStep(index.graphs.handoff);
  const countedBy = (step: string, id: string) => {
    const sharing = members.get(step)!;
    return sharing.length > 1 ? memberKey(step, sharing.indexOf(id)) : step;
  };
  const tiles = participants.map(({ id, phase, lane, many, steps }): Tile => {
    const own = steps.flatMap((step) => index.steps.get(step) ?? []).map((step) => index.tileOf(step));
    const worker = index.worker(lane);
    const sharing = members.get(steps[0] ?? "") ?? [];
    const member = sharing.length > 1 && sharing.indexOf(id) + 1;
    return {
      id,
      shape: "step",
      parent: index.groupOf(phase),
      ...worker,
      title: member ? `${worker.title} ${member}` : worker.title,
      text: oneLine(own.map((tile) => tile.text).join(" · ")),
      sites: [...new Set(own.flatMap((tile) => tile.sites))],
      steps: steps.map((step) => countedBy(step, id)),
      range: own[0]?.range,
      maybe: own.every((tile) => tile.maybe),
      loops: own.some((tile) => tile.loops),
      stack: many ? (own.find((tile) => tile.stack)?.stack ?? {}) : undefined,
    };
  });
  const links = handoffs.map(({ from, to, types, back }): Link => {
    const look: LinkLook = back
      ? { style: "back", meaning: t("hands back") }
      : { style: "data", meaning: t("hands over") };
    return { from, to, ...look, label: oneLine(types.join(", "), 28) || undefined };
  });
  // Handoffs stay within a phase, so without these the phases would lie about in no order.
  const phaseLinks = index.graphs.causal.phaseEdges.map(({ from, to, kind }) => ({
    from: phaseGroupId(from),
    to: phaseGroupId(to),
    ...CAUSAL_LINKS[kind === "carry" ? kind : "seq"],
  }));
  return tidy({
    groups: index.phaseGroups(),
    tiles,
    links: orListed(index, tiles, [...links, ...phaseLinks]),
  });
}

export const VIEWS = { causal, control, handoff };
export type ViewName = keyof typeof VIEWS;
