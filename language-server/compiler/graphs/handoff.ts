import type { CausalGraph, HandoffGraph } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { type Core } from "./core";
import { enclosing, type Folding } from "./steps";

const MAX_MEMBERS = 8;

type Participant = HandoffGraph["participants"][number];

export function handoffGraph(core: Core, causal: CausalGraph, { steps, occurrences }: Folding): HandoffGraph {
  const lanes = new Map(core.lanes.map((lane) => [lane.id, lane]));
  const resultTypes = new Map(core.sites.map((site) => [site.id, site.resultType]));
  const regions = new Map(core.regions.map((region) => [region.id, region]));
  const fanOutAround = (region: string) =>
    enclosing(regions, region).find((id) => regions.get(id)!.kind === "fanout");
  const seats = groupBy(steps.keys(), (index) => `${steps[index]!.phase}/${steps[index]!.lane}`);

  const seatOf = new Map<string, { members: Participant[]; region?: string; type: string }>();
  const participants = [...seats].flatMap(([id, indices]) => {
    const { phase, lane } = steps[indices[0]!]!;
    const { label, partial } = lanes.get(lane)!;
    const sizes = indices.flatMap((index) => occurrences[index]!.map(({ members }) => members ?? 1));
    const size = Math.max(...sizes.map((count) => (count === "many" ? Infinity : count)));
    const participant = {
      id,
      phase,
      lane,
      label: partial ? `${label}…` : label,
      many: size > MAX_MEMBERS,
      steps: indices.map((index) => steps[index]!.id),
    };
    const members =
      participant.many || size < 2
        ? [participant]
        : Array.from({ length: size }, (_, at) => ({
            ...participant,
            id: `${id}/${at + 1}`,
            label: `${label.trimEnd()} ${at + 1}`,
          }));
    for (const index of indices) {
      const step = steps[index]!;
      seatOf.set(step.id, {
        members,
        region: fanOutAround(step.region),
        type: resultTypes.get(step.siteId)!,
      });
    }
    return members;
  });

  const passes = causal.edges.flatMap((edge) => {
    const [from, to] = [seatOf.get(edge.from)!, seatOf.get(edge.to)!];
    if (from.members === to.members || from.members[0]!.phase !== to.members[0]!.phase) return [];
    // Within one fan-out, each member hands over to its own counterpart.
    const isPaired = from.region === to.region && from.members.length === to.members.length;
    const type = edge.exact !== undefined || edge.kind === "control" ? from.type : undefined;
    return from.members.flatMap((giver, at) =>
      (isPaired ? [to.members[at]!] : to.members).map((taker) => ({
        from: giver.id,
        to: taker.id,
        type,
        kind: edge.kind,
      })),
    );
  });
  const handoffs = [...groupBy(passes, ({ from, to }) => `${from} ${to}`).values()].map((group) => ({
    from: group[0]!.from,
    to: group[0]!.to,
    types: [...new Set(group.flatMap(({ type }) => type ?? []))],
    back: group.every(({ kind }) => kind === "carry"),
  }));
  return { participants, handoffs };
}
