import type { Flow, Junction } from "../graphs/core";
import { exceeds, has, members, type Mask } from "../graphs/masks";
import type { TypedScript } from "../program";
import type { SiteCall } from "../sites";
import type { Budget } from "./budget";
import { excerpt } from "./labels";
import type { Repeat } from "./order/timeline";
import type { Value } from "./values/solver";

/** Past this many edges into one call, they are bundled: `n` asks that share their notes would have `n²`. */
export const MAX_SOURCES = 32;

/** The site graph's edges and junctions, which take no account of time. */
export class SiteFlows {
  readonly flows: Flow[] = [];
  readonly junctions = new Map<unknown, Junction>();
  /** The latest junctions that stand for many results, and that later calls may share. */
  private bundles: { id: string; labels: Mask }[] = [];
  private bundleCount = 0;
  private fanOutCount = 0;

  constructor(
    private readonly script: TypedScript,
    private readonly budget: Budget,
    /** The node for each label: the occurrences, then the joins, then `source`. */
    private readonly nodeOfLabel: string[],
  ) {}

  flowInto(to: string, value: Value): void {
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
    for (const label of members(rest)) {
      this.budget.spend(10);
      this.flows.push({ from: this.nodeOfLabel[label]!, to, kind: "data", exact: has(exact, label) });
    }
  }

  join(site: SiteCall, input: Value): void {
    this.junctions.set(site, {
      id: site.id,
      kind: "join",
      label: site.member,
      range: this.script.rangeOf(site.name),
    });
    this.flowInto(site.id, input);
  }

  fanOut({ op }: Repeat, to: string): void {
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
    this.flows.push({ from: junction.id, to, kind: "data", exact: true });
  }
}
