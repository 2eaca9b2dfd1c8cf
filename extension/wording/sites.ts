import type { Site } from "../protocol/script";

/**
 * A site's id, for a person. Stored runs fix the id of every step on the workspace as `world-read#n`, which
 * would make a command look harmless, so the hint keeps the number and says what the step is.
 */
export function siteHint(site: Site): string {
  if (site.kind !== "world-read") return site.id;
  const word =
    site.op === "run" ? "command" : site.op === "merge" || site.op === "discard" ? site.op : "read";
  return site.id.replace("world-read", word);
}
