// What the text and the graphs of two scripts show of the change between them, with neither being run.
import { groupBy } from "../base/groupBy";
import type { RunnableScript, SiteId } from "../protocol/script";
import { commandLine } from "../wording/words";

interface Scripts {
  oldScript: RunnableScript;
  newScript: RunnableScript;
}

/** Tests whether a text was a literal of the old script, and is none of the new one. */
export function lostLiterals({ oldScript, newScript }: Scripts): (text?: string) => boolean {
  const [before, now] = [oldScript, newScript].map(({ source }) => source.replaceAll("\r\n", "\n"));
  return (text) => {
    const literals = text === undefined ? [] : [JSON.stringify(text), `'${text}'`, `\`${text}\``];
    const isIn = (source: string) => literals.some((literal) => source.includes(literal));
    return isIn(before!) && !isIn(now!);
  };
}

/** The old script's asks whose subagent has another persona now. `maybe` if only some of its subagents do. */
export function asksWithNewPersona({ oldScript, newScript }: Scripts) {
  const now = groupBy(hirings(newScript), ({ text }) => text);
  const [surely, maybe] = [new Set<SiteId>(), new Set<SiteId>()];
  for (const [siteId, before] of groupBy(hirings(oldScript), ({ siteId }) => siteId)) {
    const changed = before.filter(({ text, persona }) =>
      now.get(text)?.every((it) => it.persona !== persona),
    );
    if (changed.length > 0) (changed.length === before.length ? surely : maybe).add(siteId);
  }
  return { surely, maybe };
}

/** The old script's steps that, in the new one, wait for a command that the old one did not have. */
export function sitesAfterNewCommand({ oldScript, newScript }: Scripts): Set<SiteId> {
  const [oldTexts, newTexts] = [stepTexts(oldScript), stepTexts(newScript)];
  const known = new Set(oldTexts.values());
  const added = newScript.commands.map(({ siteId }) => siteId).filter((id) => !known.has(newTexts.get(id)!));
  const later = new Set(
    [...reach(newScript.graphs?.causal.edges ?? [])(added)].map((id) => newTexts.get(id)),
  );
  return new Set([...oldTexts].flatMap(([siteId, text]) => (later.has(text) ? siteId : [])));
}

/** For a site, those that its result feeds or decides on. */
export function drawingSites({ graphs }: RunnableScript): (siteId: SiteId) => Set<SiteId> {
  const decides = graphs?.causal.edges.filter((edge) => edge.kind === "control") ?? [];
  const feeds = graphs?.site.edges.filter((edge) => edge.kind === "data") ?? [];
  const reachedFrom = reach([...feeds, ...decides]);
  const known = new Map<SiteId, Set<SiteId>>();
  return (siteId) => {
    if (!known.has(siteId)) known.set(siteId, reachedFrom([siteId]));
    return known.get(siteId)!;
  };
}

function reach(edges: { from: string; to: string }[]): (starts: SiteId[]) => Set<SiteId> {
  const siteOfStep = (stepId: string) => stepId.split("~")[0]!;
  const edgesFrom = groupBy(edges, (edge) => siteOfStep(edge.from));
  const targets = (from: SiteId) => (edgesFrom.get(from) ?? []).map((edge) => siteOfStep(edge.to));
  return (starts) => {
    const reached = new Set(starts.flatMap(targets));
    for (const each of reached) targets(each).forEach((target) => reached.add(target));
    return reached;
  };
}

/** Ids shift as code moves, so a step of one script is found in the other by its text. */
function stepTexts({ sites, commands }: RunnableScript): Map<SiteId, string> {
  const texts = new Map<SiteId, string>();
  for (const site of sites) {
    if (site.kind === "ask") texts.set(site.id, `ask ${site.instructions}`);
    else if (site.kind === "world-read") texts.set(site.id, site.op);
  }
  for (const { siteId, program, args } of commands) texts.set(siteId, `run ${commandLine(program, args)}`);
  return texts;
}

/** Each ask, once for each `agent` call whose subagent may get it. */
function hirings(script: RunnableScript) {
  const texts = stepTexts(script);
  const subagents = new Map(script.sites.flatMap((site) => (site.kind === "actor" ? [[site.id, site]] : [])));
  return (script.graphs?.causal.steps ?? []).flatMap(({ siteId, lane }) => {
    const { name, persona } = subagents.get(lane) ?? {};
    return persona === undefined ? [] : { siteId, text: JSON.stringify([name, texts.get(siteId)]), persona };
  });
}
