import type { SiteGraph } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { nodeLabel, type Core } from "./core";

export function siteGraph(core: Core): SiteGraph {
  const occurrencesOf = groupBy(core.occurrences, (occurrence) => occurrence.siteId);
  const siteNodes = core.sites.map((site) => {
    const occurrences = occurrencesOf.get(site.id) ?? [];
    const lanes = [...new Set(occurrences.flatMap((occurrence) => occurrence.lanes))];
    const label = nodeLabel(
      site,
      occurrences.flatMap((occurrence) => occurrence.names),
    );
    return { id: site.id, kind: site.kind, label, lanes, range: site.range };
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
