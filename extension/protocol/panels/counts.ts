import { siteOf } from "../events";
import type { HandoffGraph, GraphStep, WorkflowGraphs } from "../graphs";
import { groupBy } from "../../base/groupBy";
import { noCounts, type StepState, type RunState, type StatusCounts } from "../state/runState";
import type { SiteId } from "../script";

/** The key under which one member of a small fan-out is counted. */
export function memberKey(drawn: string, member: number): string {
  return `${drawn}[${member}]`;
}

/** The handoff participants that share each graph step. If there are several, they are the members of a fan-out. */
export function membersByStep({ participants }: HandoffGraph): Map<string, string[]> {
  const members = new Map<string, string[]>();
  for (const { id, steps } of participants)
    for (const drawn of steps) members.set(drawn, [...(members.get(drawn) ?? []), id]);
  return members;
}

/** Places a run's steps on the graph. A site that several subagents or phases share is drawn once for each. */
export class GraphStepFinder {
  readonly #copies: Map<SiteId, GraphStep[]>;
  readonly #phaseNames: Map<string, string>;
  readonly #members: Map<string, string[]>;
  /** The sites whose own counts are too coarse. */
  readonly #split = new Set<SiteId>();
  readonly #keys = new WeakMap<StepState, string[]>();

  constructor({ causal: { steps, phases }, handoff }: WorkflowGraphs) {
    this.#copies = groupBy(steps, ({ siteId }) => siteId);
    this.#phaseNames = new Map(phases.map(({ id, name }) => [id, name]));
    this.#members = membersByStep(handoff);
    for (const { id, siteId } of steps) {
      if (this.#copies.get(siteId)!.length > 1 || this.#memberCount(id) > 1) this.#split.add(siteId);
    }
  }

  /** A step's graph step, and its member if that has several. Cached, since every redraw asks about every step. */
  keysOf(step: StepState): string[] {
    let keys = this.#keys.get(step);
    if (keys) return keys;
    const drawn = this.#graphStepOf(step);
    keys = drawn === undefined ? [] : [drawn];
    if (drawn !== undefined && this.#memberCount(drawn) > 1) {
      // Members are made in turn, and again in each round of a loop.
      const id = step.input.kind === "ask" ? step.input.actorId : step.nodeId;
      const ordinal = Number(id.slice(id.lastIndexOf("@") + 1));
      keys.push(memberKey(drawn, (ordinal - 1) % this.#memberCount(drawn)));
    }
    this.#keys.set(step, keys);
    return keys;
  }

  #memberCount(drawn: string): number {
    return this.#members.get(drawn)?.length ?? 1;
  }

  #graphStepOf({ nodeId, input, phase }: StepState): string | undefined {
    const copies = this.#copies.get(siteOf(nodeId)) ?? [];
    const lane = input.kind === "ask" ? siteOf(input.actorId) : undefined;
    const inLane = copies.some((drawn) => drawn.lane === lane)
      ? copies.filter((drawn) => drawn.lane === lane)
      : copies;
    return (inLane.find((drawn) => this.#phaseNames.get(drawn.phase) === phase) ?? inLane[0])?.id;
  }

  /** Reads are counted only by site, so each copy of a read shows them all. */
  counts(state: RunState): Record<string, StatusCounts> {
    const counts: Record<string, StatusCounts> = {};
    const divided = new Set<SiteId>();
    for (const nodeId of this.#split.size > 0 ? state.stepIds : []) {
      if (!this.#split.has(siteOf(nodeId))) continue;
      const step = state.steps[nodeId]!;
      for (const key of this.keysOf(step)) (counts[key] ??= noCounts())[step.status]++;
      divided.add(siteOf(nodeId));
    }
    for (const [site, copies] of this.#copies) {
      for (const { id } of copies) counts[id] ??= (!divided.has(site) && state.sites[site]) || noCounts();
    }
    return counts;
  }
}
