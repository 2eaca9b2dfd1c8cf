import type { SiteGraph } from "../../../extension/protocol/graphs";
import { groupBy, stepLabel, type Core } from "./core";

export function siteGraph(core: Core): SiteGraph {
  const laneById = new Map(core.lanes.map((lane) => [lane.id, lane]));
  const occurrencesOf = groupBy(core.occurrences, (occurrence) => occurrence.siteId);
  const siteNodes = core.sites.map((site) => {
    const lanes = [...new Set(occurrencesOf.get(site.id)?.flatMap((occurrence) => occurrence.lanes))];
    const { label, labelHead } = stepLabel(site, lanes.length === 1 ? laneById.get(lanes[0]!) : undefined);
    return {
      id: site.id,
      kind: site.kind,
      label: labelHead ? `${labelHead}…` : label,
      lanes,
      range: site.range,
    };
  });
  const parallel = groupBy(core.flows, (flow) => `${flow.from} ${flow.to} ${flow.kind}`);
  return {
    lanes: core.lanes,
    nodes: [
      { id: "source", kind: "source", label: "args", lanes: [] },
      ...siteNodes,
      ...core.junctions.map((junction) => ({ ...junction, lanes: [] })),
      { id: "sink", kind: "sink", label: "result", lanes: [] },
    ],
    edges: [...parallel.values()].map((flows) => flows.find((flow) => flow.exact) ?? flows[0]!),
  };
}
