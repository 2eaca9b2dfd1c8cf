import type { CausalEdgeKind } from "../../../extension/protocol/graphs";
import { groupBy } from "../../../extension/base/groupBy";
import { type Link } from "./core";
import { bit, either, has, type Mask } from "./masks";

/** Strongest first. */
const EDGE_KINDS: CausalEdgeKind[] = ["control", "data", "fifo", "seq", "carry"];

/** An edge is dropped only if a path implies it whose edges are all of its tier or a lower one. */
const TIER = { control: 0, data: 0, fifo: 1, seq: 2 };

/** One link per pair: the strongest. */
function strongest(links: Link[]): Link[] {
  const weakness = (link: Link) =>
    EDGE_KINDS.indexOf(link.kind) * 4 + (link.exact ? 0 : 2) + (link.sure ? 0 : 1);
  const parallel = groupBy(links, (link) => link.from * 2 ** 20 + link.to);
  return [...parallel.values()].map((group) => group.reduce((a, b) => (weakness(b) < weakness(a) ? b : a)));
}

/**
 * The fewest links that say the same. Whatever would close a cycle becomes a `carry`, as it can only
 * hold from one round to the next.
 */
export function reduce(count: number, links: Link[]): Link[] {
  const { acyclic, carried } = breakCycles(count, strongest(links));
  const into = groupBy(acyclic, (link) => link.to);
  const order = topological(count, acyclic);
  const kept: Link[] = [];
  let ancestors: Mask[] = [];
  for (const tier of [0, 1, 2]) {
    const tierOf = (link: Link) => TIER[link.kind as keyof typeof TIER];
    ancestors = Array<Mask>(count).fill(0n);
    for (const node of order) {
      const usable = (into.get(node) ?? []).filter((link) => tierOf(link) <= tier);
      const indirect = usable.reduce((mask, link) => mask | ancestors[link.from]!, 0n);
      ancestors[node] = usable.reduce((mask, link) => mask | bit(link.from), indirect);
      kept.push(...usable.filter((link) => tierOf(link) === tier && !has(indirect, link.from)));
    }
  }
  return [...kept, ...neededCarries(carried, ancestors, order, into)].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );
}

/**
 * A carry that passes an answer on unchanged is always kept. Any other is dropped if a longer carry implies
 * it.
 */
function neededCarries(
  carried: Link[],
  ancestors: Mask[],
  order: number[],
  into: Map<number, Link[]>,
): Link[] {
  const targets = ancestors.map(() => 0n);
  for (const { from, to } of carried) targets[from]! |= bit(to);
  // For each step: where the carries from the steps after it lead.
  const laterTargets = ancestors.map(() => 0n);
  for (const node of order.toReversed()) {
    const onward = either(targets[node]!, laterTargets[node]!);
    for (const { from } of into.get(node) ?? []) laterTargets[from] = either(laterTargets[from]!, onward);
  }
  return carried.filter(({ from, to, exact }) => {
    const spanning = (targets[from]! & ancestors[to]!) | (laterTargets[from]! & (ancestors[to]! | bit(to)));
    return exact === true || spanning === 0n;
  });
}

function breakCycles(count: number, links: Link[]): { acyclic: Link[]; carried: Link[] } {
  const acyclic = links.filter((link) => link.kind !== "carry" && link.from < link.to);
  const carried = links.filter((link) => link.kind === "carry");
  const backward = links.filter((link) => link.kind !== "carry" && link.from >= link.to);
  if (backward.length === 0) return { acyclic, carried };

  const reach = Array.from({ length: count }, (_, node) => bit(node));
  for (const { from, to } of acyclic.toSorted((a, b) => b.from - a.from)) reach[from]! |= reach[to]!;
  for (const link of backward) {
    if (has(reach[link.to]!, link.from)) carried.push({ ...link, kind: "carry" });
    else {
      acyclic.push(link);
      if (has(reach[link.from]!, link.to)) continue;
      reach.forEach((mask, node) => has(mask, link.from) && (reach[node] = mask | reach[link.to]!));
    }
  }
  return { acyclic, carried };
}

function topological(count: number, links: Link[]): number[] {
  const waiting = Array<number>(count).fill(0);
  for (const link of links) waiting[link.to]!++;
  const out = groupBy(links, (link) => link.from);
  const order = [...waiting.keys()].filter((node) => waiting[node] === 0);
  for (const node of order) {
    for (const { to } of out.get(node) ?? []) if (--waiting[to]! === 0) order.push(to);
  }
  return order;
}
