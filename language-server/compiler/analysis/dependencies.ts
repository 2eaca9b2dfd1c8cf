import type { Core, Link } from "../graphs/core";
import { bit, EVERYTHING, exceeds, has, latest, members, span, type Mask } from "../graphs/masks";
import type { TypedScript } from "../program";
import type { Relations } from "./order/relations";
import { isMainLine, type Repeat, type Timeline } from "./order/timeline";
import { MAX_SOURCES, SiteFlows } from "./siteFlows";
import type { Interpretation } from "./values/interpret";
import type { Value } from "./values/solver";

const labelsOf = (values: readonly Value[], which: "may" | "held" | "early" = "may"): Mask =>
  values.reduce((mask, value) => mask | (value?.[which] ?? 0n), 0n);

/** Spreads each step's label through the values, and reads off who depends on whom. */
export class Dependencies {
  readonly links: Link[] = [];
  readonly site: SiteFlows;
  readonly returned: number[];
  readonly delivered: Core["delivered"];
  private readonly occurrences: Mask;
  /** For each occurrence: the finished steps that it depends on by data or control, at any remove. */
  private readonly informedBy: Mask[] = [];
  /** The same, by results that are passed on. */
  private readonly fedBy: Mask[] = [];

  constructor(
    script: TypedScript,
    private readonly interpretation: Interpretation,
    private readonly timeline: Timeline,
    private readonly relations: Relations,
  ) {
    const { heap, source, returned, published } = interpretation;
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
    for (const { from, to, loop } of carries) this.links.push({ from, to, kind: "carry", sure: false, loop });
    this.site.flowInto("sink", returned);
    this.returned = members(labelsOf([returned]) & this.occurrences);
    const held = labelsOf([returned, published], "held");
    this.delivered = members(labelsOf([returned, published]) & this.occurrences).map((index) => ({
      index,
      passes: has(held, index),
    }));
  }

  private linkInputs(to: number): void {
    const { issues } = this.timeline;
    const { op, scope, before } = issues[to]!;
    this.site.flowInto(op.site.id, op.input);
    const fanOuts: Repeat[] = [];
    for (let { repeat } = scope; repeat; repeat = repeat.parent)
      if (repeat.op?.collection) fanOuts.push(repeat);
    for (const repeat of fanOuts) this.site.fanOut(repeat, op.site.id);

    const passed = (op.input?.held ?? 0n) & this.occurrences;
    this.depend(this.worthAnEdge(passed, to), to, "data", op.input?.early ?? 0n, op.input);

    const data = [op.input, ...fanOuts.map((repeat) => repeat.op!.test)];
    const control = [...scope.guards, ...before.gates];
    const finished = labelsOf([...data, ...control]) & before.settled;
    // Of results that only decide, the nearest need an edge. Paths through these imply the others.
    const nearest = latest(finished, (index) => this.informedBy[index]!);
    this.informedBy[to] = nearest.reduce((mask, index) => mask | this.informedBy[index]!, finished);
    const deciding = this.occurrences & ~nearest.reduce((mask, index) => mask ^ bit(index), finished);
    this.depend(labelsOf(data) & deciding & ~passed, to, "data", labelsOf(data, "early"));
    this.depend(labelsOf(control) & deciding, to, "control", labelsOf(control, "early"));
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

  /** Every result that a step is given, unless there are very many: then those that no other was made from. */
  private worthAnEdge(passed: Mask, to: number): Mask {
    const finished = passed & this.timeline.issues[to]!.before.settled;
    const nearest = latest(finished, (index) => this.fedBy[index]!);
    this.fedBy[to] = nearest.reduce((mask, index) => mask | this.fedBy[index]!, finished);
    return exceeds(finished, MAX_SOURCES)
      ? nearest.reduce((mask, index) => mask | bit(index), passed ^ finished)
      : passed;
  }

  /**
   * The value analysis ignores time. So a flow from a step that can only run later is dropped, or in a loop
   * becomes an edge to the next round. `input` is given for results that are part of it.
   */
  private depend(
    sources: Mask,
    to: number,
    kind: "data" | "control" | "seq",
    early: Mask,
    input?: Value,
  ): void {
    if (sources === 0n) return;
    const { relations, interpretation, timeline } = this;
    const { before } = timeline.issues[to]!;
    const link = (linked: number[], isCarried: boolean) => {
      interpretation.heap.budget.spend(10 * linked.length);
      for (const from of linked) {
        const loop = isCarried ? relations.loopBetween(from, to)?.id : undefined;
        if (isCarried && loop === undefined) continue;
        const exact = kind === "data" ? has(input?.exact ?? 0n, from) : undefined;
        const sure = has(before.sure, from);
        this.links.push({ from, to, kind: isCarried ? "carry" : kind, sure, exact, passes: !!input, loop });
      }
    };
    link(members(sources & before.settled), false);
    const unfinished = sources & ~before.settled;
    if (unfinished === 0n) return;
    // If there are very many sources, keep only those that finish last. The others reach this step through
    // them.
    const fewOf = (mask: Mask) =>
      exceeds(mask, MAX_SOURCES)
        ? latest(mask, (index) => timeline.issues[index]!.before.settled)
        : members(mask);
    const thisRound = interpretation.coarse ? unfinished : unfinished & early & relations.notAfter(to);
    link(fewOf(thisRound), false);
    link(fewOf((unfinished ^ thisRound) & relations.sharingRounds(to)), true);
  }
}
