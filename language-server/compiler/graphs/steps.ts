import type { Region, GraphStep, StepWords } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { ROOT_REGION, stepLabel, type Core, type Link, type Occurrence } from "./core";

/** Occurrences folded into steps: one for each site, lane and phase. */
export interface Folding {
  steps: GraphStep[];
  /** By step. */
  occurrences: (Occurrence & { index: number })[][];
  /** By occurrence: its steps, by index. */
  stepsOf: number[][];
}

export function foldSteps(core: Core): Folding {
  const sites = new Map(core.sites.map((site) => [site.id, site]));
  const regions = new Map(core.regions.map((region) => [region.id, region]));
  const copies = core.occurrences.flatMap((occurrence, index) =>
    occurrence.lanes.map((lane) => ({ index, lane, ...occurrence })),
  );
  const varies = (part: "lane" | "phase") =>
    new Set(
      [...groupBy(copies, (copy) => copy.siteId)]
        .filter(([, group]) => group.some((copy) => copy[part] !== group[0]![part]))
        .map(([siteId]) => siteId),
    );
  const [byLane, byPhase] = [varies("lane"), varies("phase")];
  const groups = groupBy(
    copies,
    ({ siteId, lane, phase }) =>
      siteId + (byLane.has(siteId) ? `~${lane}` : "") + (byPhase.has(siteId) ? `~${phase}` : ""),
  );

  const stepsOf = core.occurrences.map((): number[] => []);
  const steps = [...groups].map(([id, group], stepIndex): GraphStep => {
    const { siteId, lane, phase } = group[0]!;
    const site = sites.get(siteId)!;
    const indices = new Set(group.map((copy) => copy.index));
    for (const index of indices) stepsOf[index]!.push(stepIndex);
    const repeats = group.flatMap((copy) => [
      copy.repeat,
      ...copy.twins.filter((twin) => indices.has(twin.index)).map((twin) => twin.repeat),
    ]);
    const repeat = (["stack", "serial"] as const).find((kind) => repeats.includes(kind));
    return {
      id,
      siteId,
      kind: site.kind,
      ...stepLabel(
        site,
        group.flatMap(({ names }) => names.filter((name) => name.lane === lane || lane === "unknown")),
      ),
      ...wordsOf(group),
      range: site.range,
      lane,
      phase,
      region: group.map((copy) => copy.region).reduce((a, b) => commonRegion(regions, a, b)),
      certainty: group.some((copy) => copy.certain && copy.lanes.length === 1) ? "always" : "maybe",
      ...(repeat && { repeat }),
    };
  });
  return { steps, occurrences: [...groups.values()], stepsOf };
}

/** What any of them may be given. */
export function wordsOf(occurrences: Occurrence[]): StepWords {
  if (occurrences.length === 1) {
    const [{ texts, commands }] = occurrences as [Occurrence];
    return { ...(texts && { texts }), ...(commands && { commands }) };
  }
  const distinct = <T>(items: T[]) => [
    ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
  ];
  const texts = distinct(occurrences.flatMap((each) => each.texts ?? []));
  const commands = distinct(occurrences.flatMap((each) => each.commands ?? []));
  return { ...(texts.length > 0 && { texts }), ...(commands.length > 0 && { commands }) };
}

/** Links between occurrences as links between their steps. */
export function foldLinks(links: Link[], { steps, occurrences, stepsOf }: Folding): Link[] {
  // Both steps run again between the link's ends, so it leads from one call of their helper to a later one.
  const spansCalls = (link: Link, from: number, to: number) =>
    occurrences[to]!.length > 1 &&
    occurrences[from]!.some(({ index }) => index > link.from && index < link.to) &&
    occurrences[to]!.find(({ index }) => index === link.to)!.twins.some(
      ({ index }) => index > link.from && stepsOf[index]!.includes(to),
    );
  const folded: Link[] = [];
  for (const link of links) {
    for (const from of stepsOf[link.from]!) {
      for (const to of stepsOf[link.to]!) {
        // A step's `repeat` already says that it follows itself, and a queue is one subagent's.
        const isImplied = from === to && link.exact === undefined;
        const crossesLanes = link.kind === "fifo" && steps[from]!.lane !== steps[to]!.lane;
        if (isImplied || crossesLanes) continue;
        folded.push({ ...link, from, to, kind: spansCalls(link, from, to) ? "carry" : link.kind });
      }
    }
  }
  return folded;
}

/** A region and those around it, innermost first. */
export function enclosing(regions: Map<string, Region>, id: string): string[] {
  const chain: string[] = [];
  for (let next: string | undefined = id; next; next = regions.get(next)!.parent) chain.push(next);
  return chain;
}

function commonRegion(regions: Map<string, Region>, a: string, b: string): string {
  const around = new Set(enclosing(regions, b));
  return enclosing(regions, a).find((id) => around.has(id)) ?? ROOT_REGION.id;
}
