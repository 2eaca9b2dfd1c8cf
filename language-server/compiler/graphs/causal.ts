import type { CausalGraph } from "../../../extension/protocol/graphs";
import { ROOT_REGION, type Core, type Link } from "./core";
import { reduce } from "./reduce";
import { enclosing, foldLinks, type Folding } from "./steps";

export function causalGraph(core: Core, folding: Folding): CausalGraph {
  const { steps, stepsOf } = folding;
  const links = reduce(steps.length, foldLinks(linksToFold(core), folding));
  const regions = new Map(core.regions.map((region) => [region.id, region]));
  const usedRegions = new Set([ROOT_REGION.id, ...steps.flatMap((step) => enclosing(regions, step.region))]);
  const usedLanes = new Set(steps.map((step) => step.lane));

  const phaseIndex = new Map(core.phases.map((phase, index) => [phase.id, index]));
  const phaseOf = (step: number) => phaseIndex.get(steps[step]!.phase)!;
  const phaseLinks = links
    .map((link): Link => ({ ...link, from: phaseOf(link.from), to: phaseOf(link.to) }))
    .filter((link) => link.from !== link.to);

  return {
    phases: core.phases,
    lanes: core.lanes.filter((lane) => usedLanes.has(lane.id)),
    regions: core.regions.filter((region) => usedRegions.has(region.id)),
    steps,
    edges: links.map(({ kind, sure, exact, ...link }) => {
      const [from, to] = [steps[link.from]!, steps[link.to]!];
      const isAlways = sure && kind !== "carry" && from.certainty === "always" && to.certainty === "always";
      const certainty = isAlways ? "always" : "maybe";
      return { from: from.id, to: to.id, kind, certainty, ...(exact !== undefined && { exact }) };
    }),
    phaseEdges: reduce(core.phases.length, phaseLinks).map(({ from, to, kind }) => ({
      from: core.phases[from]!.id,
      to: core.phases[to]!.id,
      kind,
    })),
    sink: [...new Set(core.returned.flatMap((index) => stepsOf[index]!.map((step) => steps[step]!.id)))],
  };
}

/**
 * Reduced before folding too: a helper called twice is not a cycle until its calls become one step. A queue
 * that holds for only some of the possible subagents can stand in for no other link, so it is set aside.
 */
function linksToFold({ occurrences, links }: Core): Link[] {
  const isPartial = ({ kind, from, to }: Link) =>
    kind === "fifo" && new Set([...occurrences[from]!.lanes, ...occurrences[to]!.lanes]).size > 1;
  const whole = links.filter((link) => !isPartial(link));
  return reduce(occurrences.length, whole).concat(links.filter(isPartial));
}
