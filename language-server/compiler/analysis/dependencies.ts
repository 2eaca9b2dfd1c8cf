import type { Flow, Junction, Link } from "../graphs/core";
import { bit, EVERYTHING, exceeds, has, highest, latest, members, span, type Mask } from "../graphs/masks";
import type { TypedScript } from "../program";
import { excerpt } from "./labels";
import type { Relations } from "./order/relations";
import { isMainLine, type Repeat, type Timeline } from "./order/timeline";
import type { Interpretation } from "./values/interpret";
import type { HeapObject, Value } from "./values/solver";

const labelsOf = (values: readonly Value[], which: "may" | "early" = "may"): Mask =>
  values.reduce((mask, value) => mask | (value?.[which] ?? 0n), 0n);

/** Past this many edges into one call, they are bundled: `n` asks that share their notes would have `n²`. */
const MAX_SOURCES = 32;

/** Spreads each step's label through the values, and reads off who depends on whom. */
export class Dependencies {
  readonly links: Link[] = [];
  readonly flows: Flow[] = [];
  readonly junctions = new Map<unknown, Junction>();
  readonly returned: number[];
  /** The site graph's node for each label: the occurrences, then the joins, then `source`. */
  private readonly nodeOfLabel: string[];
  private readonly occurrences: Mask;
  /** For each occurrence: the finished steps that it depends on by data or control, at any remove. */
  private readonly informedBy: Mask[] = [];
  /** The latest junctions that stand for many results, and that later calls may share. */
  private bundles: { id: string; labels: Mask }[] = [];
  private bundleCount = 0;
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
    if (!value) return;
    const { may, exact } = value;
    const isWide = exceeds(may, MAX_SOURCES);
    const shared = isWide ? this.bundles.findLast(({ labels }) => (labels & may) === labels) : undefined;
    const rest = shared ? may ^ shared.labels : may;
    if (isWide && exceeds(rest, MAX_SOURCES)) {
      const id = `bundle#${++this.bundleCount}`;
      this.junctions.set(id, { id, kind: "join", label: "many results" });
      this.bundles = [...this.bundles.slice(-MAX_SOURCES), { id, labels: may }];
      this.flows.push({ from: id, to, kind: "data", exact: false });
      to = id;
    }
    if (shared) this.flows.push({ from: shared.id, to, kind: "data", exact: false });
    for (const label of this.counted(rest)) {
      this.flows.push({ from: this.nodeOfLabel[label]!, to, kind: "data", exact: has(exact, label) });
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
    const control = [...scope.guards, ...before.gates];
    const finished = labelsOf([...data, ...control]) & before.settled;
    // The graph would drop the edges of the others, for the paths through these.
    const nearest = latest(finished, (index) => this.informedBy[index]!);
    this.informedBy[to] = nearest.reduce((mask, index) => mask | this.informedBy[index]!, finished);
    const implied = nearest.reduce((mask, index) => mask ^ bit(index), finished);
    for (const [kind, values] of [
      ["data", data],
      ["control", control],
    ] as const) {
      const sources = labelsOf(values) & this.occurrences & ~implied;
      const exact = kind === "data" ? (op.input?.exact ?? 0n) : undefined;
      if (sources !== 0n) this.depend(sources, to, kind, labelsOf(values, "early"), exact);
    }
    // A reader may be written above its senders, so the walk could not wait for them.
    for (const stream of fanOuts.flatMap((repeat) => repeat.op!.collection!.objects)) {
      const sent = (this.timeline.fedAfter.get(stream) ?? 0n) & ~bit(to);
      for (const from of latest(sent, (index) => issues[index]!.before.settled))
        this.depend(bit(from), to, "seq", EVERYTHING);
    }
    const waited = latest(before.settled, (index) => issues[index]!.before.settled);
    this.interpretation.heap.budget.spend(10 * waited.length);
    for (const from of waited) this.links.push({ from, to, kind: "seq", sure: has(before.sure, from) });
  }

  /** Values know no order, so a flow that time rules out is dropped, or put off to the next round. */
  private depend(
    sources: Mask,
    to: number,
    kind: "data" | "control" | "seq",
    early: Mask,
    exact?: Mask,
  ): void {
    const { relations, interpretation, timeline } = this;
    const { before } = timeline.issues[to]!;
    const link = (linked: number[], kind: Link["kind"]) => {
      interpretation.heap.budget.spend(10 * linked.length);
      for (const from of linked) {
        const isExact = exact === undefined ? undefined : has(exact, from);
        this.links.push({ from, to, kind, sure: has(before.sure, from), exact: isExact });
      }
    };
    link(members(sources & before.settled), kind);
    const unfinished = sources & ~before.settled;
    if (unfinished === 0n) return;
    // Of a crowd, the last to finish speak for those before them.
    const fewOf = (mask: Mask) =>
      exceeds(mask, MAX_SOURCES)
        ? latest(mask, (index) => timeline.issues[index]!.before.settled)
        : members(mask);
    const thisRound = interpretation.coarse ? unfinished : unfinished & early & relations.notAfter(to);
    link(fewOf(thisRound), kind);
    link(fewOf((unfinished ^ thisRound) & relations.sharingRounds(to)), "carry");
  }

  /** A subagent takes its asks in turn, and remembers them. */
  private linkSubagents(): void {
    const { timeline, relations, interpretation } = this;
    const { issues } = timeline;
    const context = (from: number, into: number, exact = false) => {
      const [a, b] = [issues[from]!.op.site.id, issues[into]!.op.site.id];
      if (a !== b) this.flows.push({ from: a, to: b, kind: "context", exact });
    };
    /** `ring` has the asks that all lead to one another already. */
    const asksOf = new Map<HeapObject, { earlier: Mask; ring: Mask }>();
    issues.forEach(({ op, before }, to) => {
      for (const actor of timeline.actorsOf(op)) {
        const { earlier, ring } = asksOf.get(actor.op.actor) ?? { earlier: 0n, ring: 0n };
        const isOne = (index: number) =>
          !actor.scope.repeat && timeline.actorsOf(issues[index]!.op).length === 1;
        for (const from of latest(earlier & before.issued, (index) => issues[index]!.before.issued)) {
          const sure = isOne(from) && isOne(to) && has(before.ahead, from);
          this.links.push({ from, to, kind: "fifo", sure });
          context(from, to, sure);
        }
        const mayComeLater = (before.started & ~before.ahead) | relations.sharingRounds(to);
        const unordered = interpretation.coarse ? earlier : earlier & mayComeLater;
        const isWide = exceeds(unordered, MAX_SOURCES);
        const others = isWide && ring !== 0n ? (unordered & ~ring) | bit(highest(ring)) : unordered;
        for (const other of this.counted(others, 20)) {
          context(to, other);
          if (isWide || !has(before.ahead, other)) context(other, to);
        }
        asksOf.set(actor.op.actor, {
          earlier: earlier | bit(to),
          ring: isWide ? ring | others | bit(to) : ring,
        });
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
