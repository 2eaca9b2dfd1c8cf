import type { ControlEdge } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { nodeLabel, type Core, type CoreSite, type Occurrence } from "../graphs/core";
import { has } from "../graphs/masks";
import type { TypedScript } from "../program";
import type { SiteCall, SiteTable } from "../sites";
import { Dependencies } from "./dependencies";
import { fixedLane, lanesOf, stepSites } from "./labels";
import { nameOf } from "./names";
import type { Relations } from "./order/relations";
import { repeatsAround, type Timeline } from "./order/timeline";
import { turnsOf } from "./turns";
import type { Interpretation } from "./values/interpret";
import type { Value } from "./values/solver";

/** An ask that more subagents than this may get is drawn once, on the lane `unknown`. */
const MAX_LANES = 4;
/** The nearest earlier calls of a helper are enough to tell how its step repeats. */
const MAX_TWINS = 16;

/** Turns the results of the passes into plain data, with no reference to syntax or cells. */
export function mintCore(
  script: TypedScript,
  table: SiteTable,
  interpretation: Interpretation,
  timeline: Timeline,
  relations: Relations,
): Core {
  const { coarse } = interpretation;
  const { links, site: data, returned } = new Dependencies(script, interpretation, timeline, relations);
  const turns = turnsOf(interpretation, timeline, relations);
  const sites = stepSites(script, table);
  const siteById = new Map(sites.map((site) => [site.id, site]));
  const occurrences = occurrencesOf(timeline, relations, siteById, coarse);
  const births = groupBy(timeline.actors.values(), ({ op }) => op.site.id);
  const names = new Map([...births].map(([id, made]) => [id, made.map(({ name }) => name)]));
  const used = [
    ...timeline.issues.map(({ op }) => op.receiver),
    ...[...timeline.actors.values()].map(({ op }) => op.worktree),
  ];
  for (const [id, made] of groupBy(new Set(used.flatMap(worktreesIn)), ({ site }) => site.id))
    names.set(
      id,
      made.map(({ site, frame }) => nameOf(script, site.call.arguments[0], frame)),
    );
  const worktreesOf = new Map(
    [...births].map(([id, made]) => [id, siteIdsOf(made.flatMap(({ op }) => worktreesIn(op.worktree)))]),
  );
  const lanes = lanesOf(
    script,
    table,
    new Set(occurrences.flatMap((occurrence) => occurrence.lanes)),
    names,
    worktreesOf,
  );

  const nodes = timeline.nodes.map(({ occurrence, ...node }) => {
    if (occurrence === undefined) return { ...node, label: node.label! };
    const site = siteById.get(node.siteId!)!;
    return { ...node, label: nodeLabel(site, occurrences[occurrence]!.names), range: site.range };
  });
  const edges = timeline.edges.map(({ exit, to }): ControlEdge => {
    const forks = exit.forks?.some((strand) => !strand.inlined) && exit.kind !== "may-throw";
    const kind = forks && exit.kind !== "loop" && exit.kind !== "throw" ? "fork" : exit.kind;
    return { from: nodes[exit.from]!.id, to: nodes[to]!.id, kind, ...(exit.via && { via: exit.via }) };
  });
  const distinct = groupBy(edges, ({ from, to, kind }) => `${from} ${to} ${kind}`);

  return {
    coarse,
    sites,
    lanes,
    phases: [...timeline.phases].map(([id, name]) => ({ id, name })),
    regions: timeline.regions,
    occurrences,
    links: [...links, ...turns.links],
    returned,
    junctions: [...data.junctions.values()],
    flows: [...data.flows, ...turns.flows],
    control: { nodes, edges: [...distinct.values()].map(([first]) => first!) },
  };
}

const worktreesIn = (value: Value) => value?.objects.flatMap((object) => object.made ?? []) ?? [];
const siteIdsOf = (made: { site: SiteCall }[]) => [...new Set(made.map(({ site }) => site.id))];

function occurrencesOf(
  timeline: Timeline,
  relations: Relations,
  sites: Map<string, CoreSite>,
  coarse: boolean,
) {
  const { issues } = timeline;
  const bySite = new Map<SiteCall, number[]>();
  return issues.map(({ op, scope, before, region, milestone }, index): Occurrence => {
    const actors = timeline.actorsOf(op);
    const lanes = siteIdsOf(
      op.site.kind === "ask" ? actors.map((actor) => actor.op) : worktreesIn(op.receiver),
    );
    const isKnown = lanes.length > 0 && lanes.length <= MAX_LANES;
    const repeats = relations.runsAgain(index);

    // Subagents made in a plain loop exist one after another, so only those made in a fan-out count as a
    // team.
    const hiring = actors.flatMap(({ scope }) =>
      repeatsAround(scope).filter((repeat) => repeat.op?.collection),
    );
    const teamSize = [...new Set(hiring)].reduce((product, repeat) => product * (repeat.size ?? Infinity), 1);

    const earlier = bySite.get(op.site) ?? [];
    const twins = earlier
      .slice(-MAX_TWINS)
      .filter((other) => has(before.started, other))
      .map((other) => ({
        index: other,
        repeat: has(before.settled, other) ? ("serial" as const) : ("stack" as const),
      }));
    earlier.push(index);
    bySite.set(op.site, earlier);
    return {
      siteId: op.site.id,
      lanes: isKnown ? lanes : [fixedLane(sites.get(op.site.id)!.kind)],
      names: actors.map(({ op: { site }, name }) => ({ lane: site.id, text: name.text, whole: name.whole })),
      phase: scope.phase,
      region,
      certain: !coarse && has(timeline.passed, milestone),
      ...(repeats && { repeat: relations.overlapsOf(index).length > 0 ? "stack" : "serial" }),
      ...(hiring.length > 0 && { members: Number.isFinite(teamSize) ? teamSize : "many" }),
      twins,
    };
  });
}
