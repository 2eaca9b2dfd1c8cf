import { groupBy } from "../../base/groupBy";
import type { ScriptManifest, SiteId } from "../../protocol/script";

/**
 * Says which phase a step is in. Two branches can be in different phases at once, and a phase ends with its
 * block, so the latest marker may not be the step's own. The graph knows which can be.
 */
export class Phases {
  /** In the order in which they were last entered. */
  private readonly entered = new Set<string>();
  private readonly ofSites = new Map<SiteId, (string | undefined)[]>();
  latest: string | undefined;

  constructor({ graphs }: ScriptManifest) {
    if (!graphs || graphs.coarse) return;
    const { phases, steps } = graphs.causal;
    const names = new Map(phases.map(({ id, name }) => [id, id === "unphased" ? undefined : name]));
    for (const [siteId, copies] of groupBy(steps, (step) => step.siteId))
      this.ofSites.set(
        siteId,
        copies.map(({ phase }) => names.get(phase)),
      );
  }

  enter(name: string): void {
    this.entered.delete(name);
    this.entered.add(name);
    this.latest = name;
  }

  of(siteId: SiteId): string | undefined {
    const possible = this.ofSites.get(siteId);
    if (!possible || possible.includes(this.latest)) return this.latest;
    return [...this.entered].findLast((name) => possible.includes(name)) ?? this.latest;
  }
}
