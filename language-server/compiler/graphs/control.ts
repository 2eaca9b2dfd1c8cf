import type { ControlGraph } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { type Core } from "./core";

export function controlGraph({ regions, control: { nodes, edges } }: Core): ControlGraph {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const phaseOf = (id: string) => byId.get(id)!.phase ?? id;
  const crossing = edges
    // A loop inside one phase makes no edge between phases, unless it goes back past the phase marker.
    .filter(
      ({ from, to, kind }) =>
        phaseOf(from) !== phaseOf(to) || (kind === "loop" && byId.get(to)!.kind === "mark"),
    )
    .map((edge) => ({ ...edge, from: phaseOf(edge.from), to: phaseOf(edge.to) }));
  const parallel = groupBy(crossing, ({ from, to, kind }) => `${from} ${to} ${kind === "loop"}`);
  // One arrow per pair. If the plain way on is among them, no condition decides it.
  const phaseEdges = [...parallel.values()].map(
    (group) => group.find(({ kind }) => kind === "next") ?? group[0]!,
  );
  return { regions, nodes, edges, phaseEdges };
}
