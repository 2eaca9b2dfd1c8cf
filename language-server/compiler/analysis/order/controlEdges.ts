import { groupBy } from "../../../../extension/base/groupBy";
import type { ControlEdgeKind } from "../../../../extension/protocol/graphs";
import { bit, has, members, type Mask } from "../../graphs/masks";
import { eitherWay } from "./conditions";
import type { Timeline } from "./timeline";

/** Between nodes, by index. */
export interface Edge {
  from: number;
  to: number;
  kind: ControlEdgeKind;
  via?: string;
}

const isFailure = ({ kind }: Edge) => kind === "throw" || kind === "may-throw";

/** The edges of the control-flow graph: one for each pair of nodes and kind. */
export function controlEdges(timeline: Timeline): Edge[] {
  const walked = timeline.edges.map(({ exit: { from, kind, via, forks }, to }): Edge => {
    const edge = { from, to, kind, via };
    return forks?.some((strand) => !strand.inlined) ? forked(edge) : edge;
  });
  const edges = aroundUnawaited(timeline, walked);
  return [...groupBy(edges, ({ from, to, kind }) => `${from} ${to} ${kind}`).values()].map((alike) =>
    alike.reduce((a, b) => ({ ...a, ...eitherWay(a, b) })),
  );
}

/** Only a condition stays on as the label. One that named the loop or the join before would be misread. */
function forked(edge: Edge): Edge {
  if (isFailure(edge) || edge.kind === "loop" || edge.kind === "fork") return edge;
  return { ...edge, kind: "fork", via: edge.kind === "branch" ? edge.via : undefined };
}

/**
 * The walk strings steps together as they are issued. One that is not awaited before the next becomes a fork:
 * what follows it starts from where it did, and it joins where it is first waited for.
 */
function aroundUnawaited({ nodes, racedAt }: Timeline, walked: Edge[]): Edge[] {
  const raced = (node: number) =>
    [...racedAt].reduce((mask, [index, at]) => (at <= node ? mask | bit(index) : mask), 0n);
  const waited = nodes.map(({ before }, node) => (before?.settled ?? -1n) | raced(node));
  const skips = (edge: Edge) => {
    const { occurrence } = nodes[edge.from]!;
    const isPlain = !isFailure(edge) && edge.kind !== "loop" && edge.from < edge.to;
    return isPlain && occurrence !== undefined && !has(waited[edge.to]!, occurrence);
  };
  const aside = new Set(walked.filter(skips).map(({ from }) => from));
  if (aside.size === 0) return walked;

  const into = new Map<number, Edge[]>();
  for (const [to, own] of [...groupBy(walked, (edge) => edge.to)].sort(([a], [b]) => a - b)) {
    const inherited = (edge: Edge) =>
      (into.get(edge.from) ?? [])
        .filter(({ kind }) => kind !== "loop")
        .map((earlier) =>
          edge.kind === "next" || isFailure(earlier) ? { ...earlier, to } : { ...edge, from: earlier.from },
        );
    const edges = own.flatMap((edge) => (skips(edge) ? inherited(edge) : edge));
    into.set(to, [...new Map(edges.map((edge) => [`${edge.from} ${edge.kind} ${edge.via}`, edge])).values()]);
  }

  const nodeOf = new Map([...aside].map((node) => [nodes[node]!.occurrence!, node]));
  const unawaited = [...nodeOf.keys()].reduce((mask, index) => mask | bit(index), 0n);
  return [...into].flatMap(([to, edges]) => {
    const forward = edges.filter((edge) => edge.from < to && !isFailure(edge));
    const seen = forward.reduce((mask: Mask, { from }) => {
      const { occurrence, before } = nodes[from]!;
      return mask | (before ? waited[from]! : 0n) | (occurrence === undefined ? 0n : bit(occurrence));
    }, 0n);
    const { before } = nodes[to]!;
    const joining = before && forward.length > 0 ? unawaited & waited[to]! & before.started & ~seen : 0n;
    const joins = members(joining).map((index): Edge => {
      const via = has(before!.settled, index) ? undefined : "first";
      return { from: nodeOf.get(index)!, to, kind: "join", via };
    });
    return [...edges.map((edge) => (aside.has(to) ? forked(edge) : edge)), ...joins];
  });
}
