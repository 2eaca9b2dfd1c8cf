import { siteOf } from "../events";
import type { HandoffGraph, Step, WorkflowGraphs } from "../graphs";
import { groupBy } from "../../base/groupBy";
import { noCounts, type StepState, type RunState, type StatusCounts } from "../state/runState";
import type { SiteId } from "../script";

/** What one member of a small fan-out is counted by. */
export function memberKey(step: string, member: number): string {
  return `${step}[${member}]`;
}

/** The handoff cards that share each step. Past one, each is a member of a fan-out. */
export function membersByStep({ participants }: HandoffGraph): Map<string, string[]> {
  const members = new Map<string, string[]>();
  for (const { id, steps } of participants)
    for (const step of steps) members.set(step, [...(members.get(step) ?? []), id]);
  return members;
}

/** Places a run's nodes on the graph. A site that several subagents or phases share is drawn once for each. */
export class StepFinder {
  readonly #copies: Map<SiteId, Step[]>;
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

  /** The node's step, and its member if the step has several. Kept, since every redraw asks for every node. */
  keysOf(node: StepState): string[] {
    let keys = this.#keys.get(node);
    if (keys) return keys;
    const step = this.#stepOf(node);
    keys = step === undefined ? [] : [step];
    if (step !== undefined && this.#memberCount(step) > 1) {
      // Members are made in turn, and again in each round of a loop.
      const id = node.input.kind === "ask" ? node.input.actorId : node.nodeId;
      const ordinal = Number(id.slice(id.lastIndexOf("@") + 1));
      keys.push(memberKey(step, (ordinal - 1) % this.#memberCount(step)));
    }
    this.#keys.set(node, keys);
    return keys;
  }

  #memberCount(step: string): number {
    return this.#members.get(step)?.length ?? 1;
  }

  #stepOf({ nodeId, input, phase }: StepState): string | undefined {
    const copies = this.#copies.get(siteOf(nodeId)) ?? [];
    const lane = input.kind === "ask" ? siteOf(input.actorId) : undefined;
    const inLane = copies.some((step) => step.lane === lane)
      ? copies.filter((step) => step.lane === lane)
      : copies;
    return (inLane.find((step) => this.#phaseNames.get(step.phase) === phase) ?? inLane[0])?.id;
  }

  /** Reads are counted only by site, so each copy of a read shows them all. */
  counts(state: RunState): Record<string, StatusCounts> {
    const counts: Record<string, StatusCounts> = {};
    const divided = new Set<SiteId>();
    for (const nodeId of this.#split.size > 0 ? state.stepIds : []) {
      if (!this.#split.has(siteOf(nodeId))) continue;
      const node = state.steps[nodeId]!;
      for (const key of this.keysOf(node)) (counts[key] ??= noCounts())[node.status]++;
      divided.add(siteOf(nodeId));
    }
    for (const [site, copies] of this.#copies) {
      for (const { id } of copies) counts[id] ??= (!divided.has(site) && state.sites[site]) || noCounts();
    }
    return counts;
  }
}
