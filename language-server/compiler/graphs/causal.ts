import type { CausalEdge, CausalGraph } from "../../../extension/protocol/graphs";
import { ROOT_REGION, type Core, type Link } from "./core";
import { reduce } from "./reduce";
import { enclosing, foldLinks, type Folding } from "./steps";

export function causalGraph(core: Core, folding: Folding): CausalGraph {
  const { steps, stepsOf } = folding;
  const links = reduce(steps.length, foldLinks(linksToFold(core), folding), repeatsIn(steps));
  const regions = new Map(core.regions.map((region) => [region.id, region]));
  const usedRegions = new Set([ROOT_REGION.id, ...steps.flatMap((step) => enclosing(regions, step.region))]);
  const usedLanes = new Set(steps.map((step) => step.lane));
  // A helper's step may be certain through one call, and have its link through another that is not.
  const certainLinks = core.links.filter(({ from, to }) =>
    [from, to].every((end) => core.occurrences[end]!.certain),
  );
  const certain = new Set(foldLinks(certainLinks, folding).map(({ from, to }) => `${from} ${to}`));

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
    edges: links.map(({ kind, sure, exact, passes, ...link }): CausalEdge => {
      const [from, to] = [steps[link.from]!, steps[link.to]!];
      const isAlways = sure && kind !== "carry" && from.certainty === "always" && to.certainty === "always";
      const certainty = isAlways && certain.has(`${link.from} ${link.to}`) ? "always" : "maybe";
      return {
        from: from.id,
        to: to.id,
        kind,
        certainty,
        ...(exact !== undefined && { exact }),
        ...(exact !== undefined && !passes && { chooses: true }),
        ...(kind === "seq" && !sure && { doubtful: true }),
      };
    }),
    phaseEdges: reduce(core.phases.length, phaseLinks, () => false).map(({ from, to, kind }) => ({
      from: core.phases[from]!.id,
      to: core.phases[to]!.id,
      kind,
    })),
    sink: [...new Set(core.returned.flatMap((index) => stepsOf[index]!.map((step) => steps[step]!.id)))],
  };
}

/** Without a step that repeats, a cycle only says that either of two steps may come first. */
const repeatsIn = (steps: { repeat?: string }[]) => (link: Link) =>
  link.kind === "carry" || !!(steps[link.from]!.repeat ?? steps[link.to]!.repeat);

/**
 * Links are reduced before folding as well as after, since folding two calls of a helper into one step can
 * make a cycle. A `fifo` link that holds for only some of the possible subagents implies no other link, so it
 * is kept out of that.
 */
function linksToFold({ occurrences, links }: Core): Link[] {
  const isPartial = ({ kind, from, to }: Link) =>
    kind === "fifo" && new Set([...occurrences[from]!.lanes, ...occurrences[to]!.lanes]).size > 1;
  const whole = links.filter((link) => !isPartial(link));
  return reduce(occurrences.length, whole, repeatsIn(occurrences)).concat(links.filter(isPartial));
}
