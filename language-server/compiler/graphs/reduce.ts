import { groupBy } from "../../../extension/base/groupBy";
import { type Link } from "./core";
import { bit, has, type Mask } from "./masks";

/** A link is implied by a path whose links are all of its tier or a lower one. */
function tierOf({ kind }: Link): number {
  return kind === "seq" ? 2 : kind === "fifo" ? 1 : 0;
}

const byPair = (links: Link[]) => groupBy(links, ({ from, to }) => from * 2 ** 20 + to).values();
const KINDS: Link["kind"][] = ["control", "data", "fifo", "seq", "carry"];

function strongest(links: Link[]): Link[] {
  const weakness = ({ kind, passes, exact, sure }: Link) =>
    KINDS.indexOf(kind) * 8 + (passes ? 0 : 4) + (exact ? 0 : 2) + (sure ? 0 : 1);
  return links.length < 2 ? links : [links.reduce((a, b) => (weakness(b) < weakness(a) ? b : a))];
}

/** A pair keeps a link for the result that it passes, and one for the result deciding. Any other says less. */
function distinct(links: Link[]): Link[] {
  if (links.length < 2) return links;
  const sameRound = links.filter(({ kind }) => kind !== "carry");
  const passing = strongest(links.filter(({ passes }) => passes));
  const others = sameRound.filter(
    ({ kind, passes }) => !passes && (kind === "control" || (passing[0]?.kind ?? "carry") === "carry"),
  );
  if (sameRound.length > 0 || passing.length > 0) return [...strongest(others), ...passing];
  // One for each loop, since an outer loop's may turn out to be implied.
  return [...groupBy(links, ({ loop }) => loop).values()].flatMap(strongest);
}

/**
 * The fewest links that say the same, but that a result which is passed on always keeps its own. A link that
 * would close a cycle becomes a `carry` if `mayRepeat` says that there can be another round.
 */
export function reduce(count: number, links: Link[], mayRepeat: (link: Link) => boolean): Link[] {
  const { acyclic, closing } = breakCycles(count, [...byPair(links)].flatMap(distinct));
  const into = groupBy(acyclic, (link) => link.to);
  const order = topological(count, acyclic);
  const kept: Link[] = [];
  let ancestors: Mask[] = [];
  for (const tier of [0, 1, 2]) {
    ancestors = Array<Mask>(count).fill(0n);
    for (const node of order) {
      const usable = (into.get(node) ?? []).filter((link) => tierOf(link) <= tier);
      const indirect = usable.reduce((mask, link) => mask | ancestors[link.from]!, 0n);
      ancestors[node] = usable.reduce((mask, link) => mask | bit(link.from), indirect);
      kept.push(
        ...usable.filter((link) => tierOf(link) === tier && (link.passes || !has(indirect, link.from))),
      );
    }
  }
  const back = closing.map((link): Link => (mayRepeat(link) ? { ...link, kind: "carry" } : link));
  const carries = groupBy(
    back.filter(({ kind }) => kind === "carry"),
    ({ loop }) => loop,
  );
  const needed = [...carries.values()].flatMap((ofLoop) => neededCarries(ofLoop, ancestors));
  return [
    ...kept,
    ...back.filter(({ kind }) => kind !== "carry"),
    ...[...byPair(needed)].flatMap(strongest),
  ].sort((a, b) => a.from - b.from || a.to - b.to);
}

/** Of one loop's carries: those that pass a result on, and those that no longer one implies. */
function neededCarries(carries: Link[], ancestors: Mask[]): Link[] {
  const targets = new Map<number, Mask>();
  for (const { from, to } of carries) targets.set(from, (targets.get(from) ?? 0n) | bit(to));
  // For each step: where the carries from the steps after it lead.
  const laterTargets = new Map<number, Mask>();
  for (const from of targets.keys()) {
    let later = 0n;
    for (const [other, mask] of targets) if (has(ancestors[other]!, from)) later |= mask;
    laterTargets.set(from, later);
  }
  return carries.filter(({ from, to, passes }) => {
    const spanning =
      (targets.get(from)! & ancestors[to]!) | (laterTargets.get(from)! & (ancestors[to]! | bit(to)));
    return passes || spanning === 0n;
  });
}

function breakCycles(count: number, links: Link[]): { acyclic: Link[]; closing: Link[] } {
  const acyclic = links.filter((link) => link.kind !== "carry" && link.from < link.to);
  const closing = links.filter((link) => link.kind === "carry");
  const backward = links.filter((link) => link.kind !== "carry" && link.from >= link.to);
  if (backward.length === 0) return { acyclic, closing };

  const reach = Array.from({ length: count }, (_, node) => bit(node));
  for (const { from, to } of acyclic.toSorted((a, b) => b.from - a.from)) reach[from]! |= reach[to]!;
  for (const link of backward) {
    if (has(reach[link.to]!, link.from)) closing.push(link);
    else {
      acyclic.push(link);
      if (has(reach[link.from]!, link.to)) continue;
      reach.forEach((mask, node) => has(mask, link.from) && (reach[node] = mask | reach[link.to]!));
    }
  }
  return { acyclic, closing };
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
