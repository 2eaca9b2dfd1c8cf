import { siteOf } from "./events";
import type { CausalGraph, Step } from "./graphs";
import { noCounts, type NodeState, type RunState, type StatusCounts } from "./runState";
import type { SiteId } from "./script";

/** Places a run's nodes on the graph. A site that several subagents or phases share is drawn once for each. */
export class StepFinder {
  readonly #copies = new Map<SiteId, Step[]>();
  readonly #phaseNames: Map<string, string>;

  constructor({ steps, phases }: CausalGraph) {
    for (const step of steps) this.#copies.set(step.siteId, [...(this.#copies.get(step.siteId) ?? []), step]);
    this.#phaseNames = new Map(phases.map(({ id, name }) => [id, name]));
  }

  stepOf({ nodeId, input, phase }: NodeState): string | undefined {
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
    const shared = new Set([...this.#copies].filter(([, copies]) => copies.length > 1).map(([site]) => site));
    const divided = new Set<SiteId>();
    for (const nodeId of shared.size > 0 ? state.nodeIds : []) {
      if (!shared.has(siteOf(nodeId))) continue;
      const node = state.nodes[nodeId]!;
      (counts[this.stepOf(node)!] ??= noCounts())[node.status]++;
      divided.add(siteOf(nodeId));
    }
    for (const [site, copies] of this.#copies) {
      for (const { id } of copies) counts[id] ??= (!divided.has(site) && state.sites[site]) || noCounts();
    }
    return counts;
  }
}
