import type { Flow, Junction, Link } from "../graphs/core";
import { bit, has, latest, members, span, type Mask } from "../graphs/masks";
import type { TypedScript } from "../program";
import { excerpt } from "./labels";
import type { Relations } from "./order/relations";
import { isMainLine, type Repeat, type Timeline } from "./order/timeline";
import type { Interpretation } from "./values/interpret";
import type { HeapObject, Value } from "./values/solver";

const labelsOf = (values: readonly Value[], which: "may" | "early" = "may"): Mask =>
  values.reduce((mask, value) => mask | (value?.[which] ?? 0n), 0n);

/** Spreads each step's label through the values, and reads off who depends on whom. */
export class Dependencies {
  readonly links: Link[] = [];
  readonly flows: Flow[] = [];
  readonly junctions = new Map<unknown, Junction>();
  readonly returned: number[];
  /** The site graph's node for each label: the occurrences, then the joins, then `source`. */
  private readonly nodeOfLabel: string[];
  private readonly occurrences: Mask;
  private fanOutCount = 0;

  constructor(
    private readonly script: TypedScript,
    private readonly interpretation: Interpretation,
    private readonly timeline: Timeline,
    private readonly relations: Relations,
  ) {
    const { heap, source, returned } = interpretation;
    const { issues, joins, carries } = timeline;
    const origins = [...issues.map(({ op }) => op), ...joins];
    for (const { cell, strand } of timeline.quietWrites)
      cell.barrier = !interpretation.coarse && isMainLine(strand);
    heap.solveLabels(
      [...origins.map(({ output }) => output), source].map((cell, label) => [cell, bit(label)]),
    );
    this.nodeOfLabel = [...origins.map(({ site }) => site.id), "source"];
    this.occurrences = span(0, issues.length);

    for (const { site, input } of joins) {
      this.junctions.set(site, {
        id: site.id,
        kind: "join",
        label: site.member,
        range: script.rangeOf(site.name),
      });
      this.flowInto(site.id, input);
    }
    for (const index of issues.keys()) this.linkInputs(index);
    this.linkSubagents();
    for (const [from, to] of carries) this.links.push({ from, to, kind: "carry", sure: false });
    this.flowInto("sink", returned);
    this.returned = members(labelsOf([returned]) & this.occurrences);
  }

  private flowInto(to: string, value: Value): void {
    for (const label of this.counted(labelsOf([value]))) {
      const from = this.nodeOfLabel[label]!;
      this.flows.push({ from, to, kind: "data", exact: has(value!.exact, label) });
    }
  }

  private linkInputs(to: number): void {
    const { issues } = this.timeline;
    const { op, scope, before } = issues[to]!;
    this.flowInto(op.site.id, op.input);
    const fanOuts: Repeat[] = [];
    for (let { repeat } = scope; repeat; repeat = repeat.parent)
      if (repeat.op?.collection) fanOuts.push(repeat);
    for (const repeat of fanOuts)
      this.flows.push({ from: this.fanOut(repeat), to: op.site.id, kind: "data", exact: true });

    const data = [op.input, ...fanOuts.map((repeat) => repeat.op!.test)];
    for (const [kind, values] of [
      ["data", data],
      ["control", [...scope.guards, ...before.gates]],
    ] as const) {
      const early = labelsOf(values, "early");
      for (const from of this.counted(labelsOf(values) & this.occurrences)) {
        this.depend(
          from,
          to,
          kind,
          has(early, from),
          kind === "data" ? has(op.input?.exact ?? 0n, from) : undefined,
        );
      }
    }
    // A reader may be written above its senders, so the walk could not wait for them.
    for (const stream of fanOuts.flatMap((repeat) => repeat.op!.collection!.objects)) {
      const sent = (this.timeline.fedAfter.get(stream) ?? 0n) & ~bit(to);
      for (const from of latest(sent, (index) => issues[index]!.before.settled))
        this.depend(from, to, "seq", true);
    }
    const waited = latest(before.settled, (index) => issues[index]!.before.settled);
    this.interpretation.heap.budget.spend(10 * waited.length);
    for (const from of waited) this.links.push({ from, to, kind: "seq", sure: has(before.sure, from) });
  }

  /** Values know no order, so a flow that time rules out is dropped, or put off to the next round. */
  private depend(
    from: number,
    to: number,
    kind: "data" | "control" | "seq",
    early: boolean,
    exact?: boolean,
  ): void {
    const { relations, interpretation } = this;
    const relation = relations.relation(from, to);
    const { before } = this.timeline.issues[to]!;
    const sure = has(before.sure, from);
    const overlaps = relation === "before" || relation === "beside";
    if (has(before.settled, from) || (overlaps && early) || interpretation.coarse) {
      this.links.push({ from, to, kind, sure, exact });
    } else if (relations.shareRounds(from, to)) this.links.push({ from, to, kind: "carry", sure, exact });
  }

  /** A subagent takes its asks in turn, and remembers them. */
  private linkSubagents(): void {
    const { issues } = this.timeline;
    const { relations } = this;
    const asksOf = new Map<HeapObject, Mask>();
    issues.forEach(({ op, before }, to) => {
      const actors = this.timeline.actorsOf(op);
      for (const actor of actors) {
        const earlier = asksOf.get(actor.op.actor) ?? 0n;
        asksOf.set(actor.op.actor, earlier | bit(to));
        const isOne = (index: number) =>
          !actor.scope.repeat && this.timeline.actorsOf(issues[index]!.op).length === 1;
        const context = (from: number, into: number, exact: boolean) => {
          const [a, b] = [issues[from]!.op.site.id, issues[into]!.op.site.id];
          if (a !== b) this.flows.push({ from: a, to: b, kind: "context", exact });
        };
        for (const from of latest(earlier & before.issued, (index) => issues[index]!.before.issued)) {
          const sure = isOne(from) && isOne(to) && has(before.ahead, from);
          this.links.push({ from, to, kind: "fifo", sure });
          context(from, to, sure);
        }
        for (const other of this.counted(earlier, 1)) {
          const mayComeLater = has(before.started & ~before.ahead, other) || relations.shareRounds(other, to);
          if (!mayComeLater && !this.interpretation.coarse) continue;
          this.interpretation.heap.budget.spend(20);
          context(to, other, false);
          if (!has(before.ahead, other)) context(other, to, false);
        }
      }
    });
  }

  private fanOut({ op }: Repeat): string {
    const { node, subject, test } = op!;
    let junction = this.junctions.get(node);
    junction ??= {
      id: `fan-out#${++this.fanOutCount}`,
      kind: "fan-out",
      label: excerpt(this.script, subject!),
      range: this.script.rangeOf(subject!),
    };
    this.junctions.set(node, junction);
    this.flowInto(junction.id, test);
    return junction.id;
  }

  private counted(mask: Mask, cost = 10): number[] {
    const found = members(mask);
    this.interpretation.heap.budget.spend(cost * found.length);
    return found;
  }
}
