import { ROOT_REGION, UNPHASED, type Core, type Flow, type Occurrence } from "../graphs/core";
import type { TypedScript } from "../program";
import type { SiteTable } from "../sites";
import { fixedLane, lanesOf, stepSites } from "./labels";
import { phaseIdsOf } from "./order/walk";

const HUB = "join#any";

/**
 * The last resort, linear in the script: every step, under the marker written above it, with no claim
 * about order, and with every result taken to reach every step.
 */
export function outlineCore(script: TypedScript, table: SiteTable): Core {
  const sites = stepSites(script, table);
  const siteById = new Map(sites.map((site) => [site.id, site]));
  const phaseIds = phaseIdsOf(table);
  const markers = new Map(table.phases.map(({ call, name }) => [call, name]));

  const phases = new Map<string, string>();
  const occurrences: Occurrence[] = [];
  let phase = UNPHASED;
  for (const { call, id } of table.calls) {
    const name = markers.get(call);
    if (name !== undefined) phase = { id: phaseIds.get(name)!, name };
    const site = siteById.get(id ?? "");
    if (!site) continue;
    phases.set(phase.id, phase.name);
    const lanes = [fixedLane(site.kind)];
    occurrences.push({
      siteId: site.id,
      lanes,
      names: [],
      phase: phase.id,
      region: ROOT_REGION.id,
      certain: false,
      twins: [],
    });
  }

  const flow = (from: string, to: string): Flow => ({ from, to, kind: "data", exact: false });
  const nodes: Core["control"]["nodes"] = [
    { id: "entry", kind: "entry", label: "start" },
    ...[...phases].map(([id, label], index) => ({
      id: `mark#${index + 1}`,
      kind: "mark" as const,
      label,
      phase: id,
    })),
    { id: "sink", kind: "sink", label: "result" },
  ];
  return {
    coarse: true,
    sites,
    lanes: lanesOf(script, table, new Set(occurrences.flatMap((occurrence) => occurrence.lanes))),
    phases: [...phases].map(([id, name]) => ({ id, name })),
    regions: [ROOT_REGION],
    occurrences,
    links: [],
    returned: [...occurrences.keys()],
    delivered: [],
    junctions: [{ id: HUB, kind: "join", label: "any value" }],
    flows: [
      flow("source", HUB),
      ...sites.flatMap(({ id }) => [flow(id, HUB), flow(HUB, id)]),
      flow(HUB, "sink"),
    ],
    control: {
      nodes,
      edges: nodes.slice(1).map((node, at) => ({ from: nodes[at]!.id, to: node.id, kind: "next" })),
    },
  };
}
