import type { Link } from "../graphs/core";
import { bit, EVERYTHING, exceeds, has, latest, members, span, type Mask } from "../graphs/masks";
import type { TypedScript } from "../program";
import type { Relations } from "./order/relations";
import { isMainLine, type Repeat, type Timeline } from "./order/timeline";
import { MAX_SOURCES, SiteFlows } from "./siteFlows";
import type { Interpretation } from "./values/interpret";
import type { Value } from "./values/solver";

const labelsOf = (values: readonly Value[], which: "may" | "early" = "may"): Mask =>
  values.reduce((mask, value) => mask | (value?.[which] ?? 0n), 0n);

/** Spreads each step's label through the values, and reads off who depends on whom. */
export class Dependencies {
  readonly links: Link[] = [];
  readonly site: SiteFlows;
  readonly returned: number[];
  private readonly occurrences: Mask;
  /** For each occurrence: the finished steps that it depends on by data or control, at any remove. */
  private readonly informedBy: Mask[] = [];

  constructor(
    script: TypedScript,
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
    this.site = new SiteFlows(script, heap.budget, [...origins.map(({ site }) => site.id), "source"]);
    this.occurrences = span(0, issues.length);

    for (const { site, input } of joins) this.site.join(site, input);
    for (const index of issues.keys()) this.linkInputs(index);
    for (const [from, to] of carries) this.links.push({ from, to, kind: "carry", sure: false });
    this.site.flowInto("sink", returned);
    this.returned = members(labelsOf([returned]) & this.occurrences);
  }

  private linkInputs(to: number): void {
    const { issues } = this.timeline;
    const { op, scope, before } = issues[to]!;
    this.site.flowInto(op.site.id, op.input);
    const fanOuts: Repeat[] = [];
    for (let { repeat } = scope; repeat; repeat = repeat.parent)
      if (repeat.op?.collection) fanOuts.push(repeat);
    for (const repeat of fanOuts) this.site.fanOut(repeat, op.site.id);

    const data = [op.input, ...fanOuts.map((repeat) => repeat.op!.test)];
    const control = [...scope.guards, ...before.gates];
    const finished = labelsOf([...data, ...control]) & before.settled;
    // Only the nearest need an edge. The graph would drop the others, since paths through these imply them.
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
    // A loop that reads a channel may come before its senders in the source, so the walk had not met them
    // yet.
    for (const stream of fanOuts.flatMap((repeat) => repeat.op!.collection!.objects)) {
      const sent = (this.timeline.fedAfter.get(stream) ?? 0n) & ~bit(to);
      for (const from of latest(sent, (index) => issues[index]!.before.settled))
        this.depend(bit(from), to, "seq", EVERYTHING);
    }
    const waited = latest(before.settled, (index) => issues[index]!.before.settled);
    this.interpretation.heap.budget.spend(10 * waited.length);
    for (const from of waited) this.links.push({ from, to, kind: "seq", sure: has(before.sure, from) });
  }

  /**
   * The value analysis ignores time. So a flow from a step that can only run later is dropped, or in a loop
   * becomes an edge to the next round.
   */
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
    // If there are very many sources, keep only those that finish last. The others reach this step through
    // them.
    const fewOf = (mask: Mask) =>
      exceeds(mask, MAX_SOURCES)
        ? latest(mask, (index) => timeline.issues[index]!.before.settled)
        : members(mask);
    const thisRound = interpretation.coarse ? unfinished : unfinished & early & relations.notAfter(to);
    link(fewOf(thisRound), kind);
    link(fewOf((unfinished ^ thisRound) & relations.sharingRounds(to)), "carry");
  }
}
