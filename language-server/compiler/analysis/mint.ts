import type { ControlEdge } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { nodeLabel, ROOT_REGION, type Core, type CoreSite, type Occurrence } from "../graphs/core";
import { has } from "../graphs/masks";
import { wordsOf } from "../graphs/steps";
import type { TypedScript } from "../program";
import type { SiteCall, SiteTable } from "../sites";
import { Dependencies } from "./dependencies";
import { fixedLane, lanesOf, stepSites } from "./labels";
import { controlEdges } from "./order/controlEdges";
import type { Relations } from "./order/relations";
import { repeatsAround, type Timeline } from "./order/timeline";
import { nameOf, namesOf } from "./texts/names";
import { stepWords } from "./texts/steps";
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
  const {
    links,
    site: data,
    returned,
    delivered,
  } = new Dependencies(script, interpretation, timeline, relations);
  const turns = turnsOf(interpretation, timeline, relations);
  const sites = stepSites(script, table);
  const siteById = new Map(sites.map((site) => [site.id, site]));
  const occurrences = occurrencesOf(timeline, relations, siteById, coarse);
  const births = groupBy(timeline.actors.values(), ({ op }) => op.site.id);
  const names = new Map([...births].map(([id, made]) => [id, made.flatMap((birth) => birth.names)]));
  const used = [
    ...timeline.issues.map(({ op }) => op.receiver),
    ...[...timeline.actors.values()].map(({ op }) => op.worktree),
  ];
  for (const [id, made] of groupBy(new Set(used.flatMap(worktreesIn)), ({ site }) => site.id))
    names.set(
      id,
      made.flatMap(({ site: { call }, frame }) =>
        namesOf(call.arguments[0], frame, nameOf(script, call.arguments[0], frame)),
      ),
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

  const nodes = timeline.nodes.map(({ occurrence, place, before: _, ...node }) => {
    while (place && !place.id) place = place.parent;
    const region = place?.id ?? ROOT_REGION.id;
    if (occurrence === undefined) return Object.assign(node, { label: node.label!, region });
    const site = siteById.get(node.siteId!)!;
    const own = occurrences[occurrence]!;
    return Object.assign(
      node,
      { label: nodeLabel(site, own.names), range: site.range, region },
      wordsOf([own]),
    );
  });
  const edges = controlEdges(timeline).map(({ from, to, kind, via }): ControlEdge => {
    return { from: nodes[from]!.id, to: nodes[to]!.id, kind, ...(via && { via }) };
  });

  return {
    coarse,
    sites,
    lanes,
    phases: [...timeline.phases].map(([id, name]) => ({ id, name })),
    regions: timeline.regions,
    occurrences,
    links: [...links, ...turns.links],
    returned,
    delivered,
    junctions: [...data.junctions.values()],
    flows: [...data.flows, ...turns.flows],
    control: { nodes, edges },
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

    const overlaps = repeats ? relations.overlapsOf(index) : [];

    // Subagents that a plain loop makes and waits for one after another are no team.
    const hiring = actors.flatMap(({ scope }) =>
      repeatsAround(scope).filter((repeat) => repeat.op?.collection || overlaps.includes(repeat)),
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
      names: actors.flatMap(({ op: { site }, names }) =>
        names.map(({ text, whole }) => ({ lane: site.id, text, whole })),
      ),
      ...stepWords(op),
      phase: scope.phase,
      region,
      certain: !coarse && has(timeline.passed, milestone),
      ...(repeats && { repeat: overlaps.length > 0 ? "stack" : "serial" }),
      ...(hiring.length > 0 && { members: Number.isFinite(teamSize) ? teamSize : "many" }),
      twins,
    };
  });
}
