import { groupBy } from "../../../extension/base/groupBy";
import { RESULT, type CausalGraph, type HandoffGraph } from "../../../extension/protocol/graphs";
import { UNPHASED, type Core } from "./core";
import { bit, has } from "./masks";
import { enclosing, type Folding } from "./steps";

const MAX_MEMBERS = 8;

type Participant = HandoffGraph["participants"][number];
type Handoff = HandoffGraph["handoffs"][number];

/** One subagent, worktree or the like, or the members of a small fan-out of them. */
interface Party {
  members: Participant[];
  /** By index. */
  steps: number[];
}

/** Between parties, by index. */
interface Pass {
  from: number;
  to: number;
  kind: Handoff["kind"];
  type?: string;
  /** Both ends are in one round of a fan-out, so each member hands over to its own counterpart. */
  paired: boolean;
  /** Its place in a run: the step that it leads to, and after all those if it waits for another round. */
  time: number;
}

export function handoffGraph(core: Core, causal: CausalGraph, folding: Folding): HandoffGraph {
  const result: Participant = {
    id: RESULT,
    phase: UNPHASED.id,
    lane: RESULT,
    label: RESULT,
    many: false,
    steps: [],
  };
  const parties = [...partiesOf(core, folding), { members: [result], steps: [] }];
  const passes = passesOf(core, causal, folding, parties).sort((a, b) => a.time - b.time);

  // Whatever returns to a party that it came from is handed back.
  const reach = parties.map((_, index) => bit(index));
  const handoffs = [...groupBy(passes, ({ from, to }) => `${from} ${to}`).values()].flatMap((group) => {
    const { from, to } = group[0]!;
    const back = has(reach[to]!, from);
    if (!back && !has(reach[from]!, to))
      reach.forEach((mask, party) => has(mask, from) && (reach[party] = mask | reach[to]!));
    const kind = (["result", "edits", "decision"] as const).find((one) =>
      group.some((pass) => pass.kind === one),
    )!;
    const types = [...new Set(group.flatMap((pass) => (pass.kind === kind && pass.type) || []))];
    const [givers, takers] = [parties[from]!.members, parties[to]!.members];
    const isPaired = givers.length === takers.length && group.every(({ paired }) => paired);
    return givers.flatMap((giver, at) =>
      (isPaired ? [takers[at]!] : takers).map((taker) => ({
        from: giver.id,
        to: taker.id,
        kind,
        types,
        back,
      })),
    );
  });
  const hasResult = handoffs.some(({ to }) => to === RESULT);
  return {
    participants: parties.flatMap(({ members }) => members).filter((one) => hasResult || one !== result),
    handoffs,
  };
}

function partiesOf(core: Core, { steps, occurrences }: Folding): Party[] {
  const lanes = new Map(core.lanes.map((lane) => [lane.id, lane]));
  // One `agent()` call in a helper may make several subagents, which only their names tell apart.
  const nameAt = (index: number) => {
    const { kind, label, labelHead } = steps[index]!;
    return kind !== "ask" || (label === "ask" && !labelHead) ? "" : labelHead ? `${labelHead}…` : label;
  };
  return [...groupBy(steps.keys(), (index) => steps[index]!.lane)]
    .flatMap(([lane, ofLane]) => {
      const named = [...groupBy(ofLane, nameAt)];
      return named.map(([name, indices], at): Party => {
        const { label, partial, isWorktree } = lanes.get(lane)!;
        const runs = indices.flatMap((index) => occurrences[index]!);
        const size = runs.reduce(
          (most, { members = 1 }) => Math.max(most, members === "many" ? Infinity : members),
          1,
        );
        const participant = {
          id: named.length > 1 ? `${lane}~${at + 1}` : lane,
          phase: steps[indices[0]!]!.phase,
          lane,
          label: name || (partial ? `${label}…` : label),
          many:
            size > MAX_MEMBERS || (!!isWorktree && indices.some((index) => steps[index]!.repeat === "stack")),
          steps: indices.map((index) => steps[index]!.id),
        };
        if (participant.many || size < 2) return { members: [participant], steps: indices };
        const names = runs[0]!.names.filter((each) => each.lane === lane && each.whole);
        const members = Array.from({ length: size }, (_, member) => ({
          ...participant,
          id: `${participant.id}/${member + 1}`,
          label:
            names.length === size
              ? names[member]!.text
              : `${participant.label.replace(/[\s:#_-]*…$/, "")} ${member + 1}`,
        }));
        return { members, steps: indices };
      });
    })
    .sort((a, b) => a.steps[0]! - b.steps[0]!);
}

function passesOf(core: Core, { edges }: CausalGraph, { steps, stepsOf }: Folding, parties: Party[]): Pass[] {
  const sites = new Map(core.sites.map((site) => [site.id, site]));
  const regions = new Map(core.regions.map((region) => [region.id, region]));
  const indexOf = new Map(steps.map(({ id }, index) => [id, index]));
  const partyOf = new Map(parties.flatMap((party, at) => party.steps.map((step) => [step, at] as const)));
  const fanOutAround = (step: number) =>
    steps[step] && enclosing(regions, steps[step].region).find((id) => regions.get(id)!.kind === "fanout");

  const passes: Pass[] = [];
  /** The step past the last stands for the result. */
  const add = (from: number, to: number, isPassed: boolean, later = 0) => {
    const { resultType: type, isDiscarded } = sites.get(steps[from]!.siteId)!;
    const [giver, taker] = [partyOf.get(from)!, partyOf.get(to) ?? parties.length - 1];
    if (giver === taker || isDiscarded) return;
    const kind = isPassed ? "result" : "decision";
    passes.push({
      from: giver,
      to: taker,
      kind,
      type,
      paired: fanOutAround(from) === fanOutAround(to),
      time: to + later,
    });
  };
  for (const { from, to, kind, exact, chooses } of edges) {
    if (kind === "control" || exact !== undefined)
      add(
        indexOf.get(from)!,
        indexOf.get(to)!,
        exact !== undefined && !chooses,
        kind === "carry" ? steps.length : 0,
      );
  }
  for (const { index, passes } of core.delivered)
    for (const step of stepsOf[index]!) add(step, steps.length, passes);

  const lanes = new Map(core.lanes.map((lane) => [lane.id, lane]));
  const byLane = groupBy(parties.keys(), (party) => parties[party]!.members[0]!.lane);
  parties.forEach(({ members, steps: [first] }, from) => {
    const lane = lanes.get(members[0]!.lane);
    for (const to of (lane?.readOnly ? [] : (lane?.worktrees ?? [])).flatMap(
      (tree) => byLane.get(tree) ?? [],
    ))
      passes.push({ from, to, kind: "edits", paired: true, time: first! + 0.5 });
  });

  // A decision is worth an arrow only from a subagent or the user, and where it is all that they give.
  const givers = new Set(passes.filter(({ kind }) => kind === "result").map(({ from }) => from));
  const isWorld = (party: number) => steps[parties[party]!.steps[0]!]!.kind === "world-read";
  return passes.filter(({ kind, from }) => kind !== "decision" || !(givers.has(from) || isWorld(from)));
}
