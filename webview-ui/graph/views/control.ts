import { t } from "@vscode/l10n";
import { groupBy } from "../../../extension/base/groupBy";
import type { ControlEdge, ControlEdgeKind, ControlGraph } from "../../../extension/protocol/graphs";
import { nesting, tidy, type Diagram, type Link, type Tile } from "../diagram";
import type { ScriptIndex } from "../ScriptIndex";
import { framed, regionsAround } from "./frames";

const THEN = { style: "data", meaning: t("then") } as const;
const ON_ERROR = { style: "failure", meaning: t("on an error") } as const;

const LOOKS: Record<ControlEdgeKind, Pick<Link, "style" | "meaning">> = {
  next: THEN,
  exit: THEN,
  branch: { style: "control", meaning: t("on a condition") },
  jump: { style: "order", meaning: t("leaves early") },
  loop: { style: "round", meaning: t("next round") },
  fork: { style: "parallel", meaning: t("starts alongside") },
  join: { style: "queue", meaning: t("is waited for") },
  throw: ON_ERROR,
  "may-throw": ON_ERROR,
};

const TERMINALS = {
  entry: { icon: "play", title: t("Start") },
  sink: { icon: "check", title: t("Finish") },
  abort: { icon: "error", title: t("Fail") },
  merge: { icon: "git-merge", title: t("Paths meet") },
  mark: { icon: "milestone", title: t("Begin") },
};

const MOST_SPLICED = 64;

const isPlain = ({ kind }: ControlEdge) => kind === "next" || kind === "exit" || kind === "join";
const isConditional = ({ kind }: ControlEdge) => ["branch", "throw", "may-throw"].includes(kind);

/** A phase's frame already says that it begins, so its marker stays only where one condition leads to another. */
function withoutMarks({ nodes, edges }: ControlGraph) {
  const [into, out] = [groupBy(edges, ({ to }) => to), groupBy(edges, ({ from }) => from)];
  const all = new Set(edges);
  const kept = nodes.filter(({ id, kind, phase }, at) => {
    if (kind !== "mark" || nodes[at + 1]?.kind !== "issue" || nodes[at + 1]!.phase !== phase) return true;
    const [ins, outs] = [into, out].map((ends) => (ends.get(id) ?? []).filter((edge) => all.has(edge)));
    const isOneWay =
      outs!.length === 1 ||
      (ins!.length * outs!.length <= MOST_SPLICED && ins!.every(({ kind }) => kind !== "branch"));
    if (!isOneWay || outs!.some(({ to }) => to === id)) return true;
    for (const edge of [...ins!, ...outs!]) all.delete(edge);
    for (const first of ins!) {
      for (const second of outs!) {
        const edge = {
          ...(second.kind !== "next" && isPlain(first) ? second : first),
          from: first.from,
          to: second.to,
        };
        all.add(edge);
        into.get(edge.to)!.push(edge);
        out.get(edge.from)!.push(edge);
      }
    }
    return false;
  });
  return { nodes: kept, edges: [...all] };
}

function labelOf({ kind, via }: ControlEdge): string | undefined {
  if (kind === "join") return via && t("the first");
  if (!via || !["branch", "jump", "throw"].includes(kind)) return undefined;
  return /^(case |default$|return$|break$|continue$)/.test(via) ? via : t("if {0}", via);
}

export function control(index: ScriptIndex): Diagram {
  const { nodes, edges } = withoutMarks(index.graphs.control);
  const bySite = groupBy(index.graphs.causal.steps, ({ siteId }) => siteId);
  const regions = new Map(index.graphs.control.regions?.map((region) => [region.id, region]));
  const callsOf = groupBy(nodes, ({ siteId }) => siteId);
  const ledTo = new Set(edges.filter((edge) => !isConditional(edge)).map(({ to }) => to));
  const placed = nodes.map((node) => {
    const { id, kind, label, siteId, phase, range } = node;
    if (kind !== "issue") {
      const tile: Tile = { id, shape: "terminal", sites: [], steps: [], range, ...TERMINALS[kind] };
      return { ...node, tile };
    }
    const copies = bySite.get(siteId!)!;
    const here = copies.some((step) => step.phase === phase)
      ? copies.filter((step) => step.phase === phase)
      : copies;
    const tile = index.tileOf(here[0]!, node);
    const titles = new Set(here.map((step) => index.tileOf(step).title));
    // One step may stand for calls of a helper with several names, of which this node has one.
    const isNamed =
      here[0]!.kind === "ask" && here.length === 1 && here[0]!.label.includes(", ") && label !== "ask";
    const title = isNamed ? label : [...titles].join(", ");
    // A helper's second call has a tile of its own here, so only a loop repeats a tile.
    const loops =
      tile.loops &&
      regionsAround(regions, node.region).some(({ kind }) => kind === "loop" || kind === "fanout");
    // The step is certain if any call of it is, but this call may not be.
    const maybe = tile.maybe || (callsOf.get(siteId)!.length > 1 && !ledTo.has(id));
    return { ...node, tile: { ...tile, id, title, loops, maybe, steps: here.map((step) => step.id) } };
  });
  const { groups, tiles } = framed(placed, [...regions.values()], index.graphs.causal.phases);

  const around = nesting({ groups });
  const loops = new Set(groups.filter(({ kind }) => kind === "loop").map(({ id }) => id));
  const loopsOf = new Map(
    tiles.map(({ id, parent }) => [id, around(parent).filter((frame) => loops.has(frame))]),
  );
  const places = new Map(tiles.map(({ id }, at) => [id, at]));
  const reachedAnyway = new Set(edges.filter(({ kind }) => kind !== "may-throw").map(({ to }) => to));
  const forking = new Set(edges.filter(({ kind }) => kind === "fork").map(({ from }) => from));
  const joinedAt = new Set(edges.filter(({ kind }) => kind === "join").map(({ to }) => to));
  const failing = new Set(edges.filter(({ to }) => to === "abort").map(({ from }) => from));
  const lastToFail = tiles.findLast(({ id }) => failing.has(id))?.id;
  const successors = groupBy(edges, ({ from }) => from);
  const isPassedOver = (from: string, to: string) =>
    successors.get(from)!.every((edge) => edge.to === to || edge.kind === "fork");
  const links = edges.map((edge): Link => {
    const { from, to, kind } = edge;
    const isFramed = kind === "loop" && loopsOf.get(from)!.some((loop) => loopsOf.get(to)!.includes(loop));
    const isAside = kind === "may-throw" && (reachedAnyway.has(to) || places.get(to)! < places.get(from)!);
    // While the script only waits for what it has started, the forks and joins say it all.
    const onlyWaits = kind === "next" && forking.has(from) && joinedAt.has(to) && isPassedOver(from, to);
    const minor = isFramed || isAside || onlyWaits || (to === "abort" && from !== lastToFail);
    return { from, to, ...LOOKS[kind], label: labelOf(edge), minor };
  });
  return tidy({ groups, tiles, links });
}
