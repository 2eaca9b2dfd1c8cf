import type { Flow, Link } from "../graphs/core";
import { bit, exceeds, has, highest, latest, members, type Mask } from "../graphs/masks";
import type { Relations } from "./order/relations";
import type { Timeline } from "./order/timeline";
import { MAX_SOURCES } from "./siteFlows";
import type { Interpretation } from "./values/interpret";
import type { HeapObject } from "./values/solver";

/** A subagent takes its asks in turn, and remembers them. */
export function turnsOf(interpretation: Interpretation, timeline: Timeline, relations: Relations) {
  const links: Link[] = [];
  const flows: Flow[] = [];
  const { issues } = timeline;
  const context = (from: number, into: number, exact = false) => {
    const [a, b] = [issues[from]!.op.site.id, issues[into]!.op.site.id];
    if (a !== b) flows.push({ from: a, to: b, kind: "context", exact });
  };
  /** For each subagent: its asks so far, and those of them that context edges already join in a cycle. */
  const asksOf = new Map<HeapObject, { earlier: Mask; ring: Mask }>();
  issues.forEach(({ op, before }, to) => {
    for (const actor of timeline.actorsOf(op)) {
      const { earlier, ring } = asksOf.get(actor.op.actor) ?? { earlier: 0n, ring: 0n };
      const isOne = (index: number) =>
        !actor.scope.repeat && timeline.actorsOf(issues[index]!.op).length === 1;
      for (const from of latest(earlier & before.issued, (index) => issues[index]!.before.issued)) {
        const sure = isOne(from) && isOne(to) && has(before.ahead, from);
        links.push({ from, to, kind: "fifo", sure });
        context(from, to, sure);
      }
      const mayComeLater = (before.started & ~before.ahead) | relations.sharingRounds(to);
      const unordered = interpretation.coarse ? earlier : earlier & mayComeLater;
      const isWide = exceeds(unordered, MAX_SOURCES);
      const others = isWide && ring !== 0n ? (unordered & ~ring) | bit(highest(ring)) : unordered;
      for (const other of members(others)) {
        interpretation.heap.budget.spend(20);
        context(to, other);
        if (isWide || !has(before.ahead, other)) context(other, to);
      }
      asksOf.set(actor.op.actor, {
        earlier: earlier | bit(to),
        ring: isWide ? ring | others | bit(to) : ring,
      });
    }
  });
  return { links, flows };
}
