import { canonicalJson } from "../../../extension/base/json";
import type { JsonSchema } from "../../../extension/base/schema";
import type { SiteId, SubmitProfile } from "../../../extension/protocol/script";
import type { SiteTable } from "../sites";

/**
 * By actor site. A subagent whose typed asks all share a schema gets it in its tool for life, which keeps
 * the provider's prompt cache warm. One unresolved receiver could be any subagent, so all become generic.
 */
export function submitProfiles(
  table: SiteTable,
  schemas: Record<SiteId, JsonSchema>,
  actorsOfAsk: Record<SiteId, SiteId[] | undefined>,
): (actor: SiteId) => SubmitProfile {
  const profiles = new Map<SiteId, SubmitProfile>();
  for (const { id, kind } of table.sites) {
    if (kind !== "ask") continue;
    const [actors, schema] = [actorsOfAsk[id], schemas[id]];
    if (!actors) return () => ({ kind: "generic" });
    if (!schema) continue;
    for (const actor of actors) {
      const earlier = profiles.get(actor);
      const agrees =
        !earlier ||
        (earlier.kind === "mono" &&
          (earlier.schema === schema || canonicalJson(earlier.schema) === canonicalJson(schema)));
      profiles.set(actor, agrees ? { kind: "mono", schema } : { kind: "generic" });
    }
  }
  return (actor) => profiles.get(actor) ?? { kind: "untyped" };
}
