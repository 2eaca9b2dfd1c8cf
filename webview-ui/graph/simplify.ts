// How a graph is first shown: with few enough tiles and arrows to take in, and the rest a click away.
import { t } from "@vscode/l10n";
import { groupBy } from "../../extension/base/groupBy";
import {
  bundled,
  combine,
  fold,
  gathered,
  goesBack,
  nesting,
  type Diagram,
  type Link,
  type Tile,
} from "./diagram";

const MOST_ARROWS_PER_TILE = 1.5;
/** Up to this many tiles, each step has its own. */
const SMALL = 6;
/** From this many on, runs of commands share a tile too, a phase of more than `BUSY` is folded, and arrows are fewer. */
const LARGE = 16;
const BUSY = 7;
const ARROWS_PER_TILE_IF_LARGE = 1.2;

const arrowsAllowed = ({ tiles }: Diagram) => Math.floor(tiles.length * MOST_ARROWS_PER_TILE);

/** Runs of reads, commands that are alternatives, and the members of a team each become one tile. */
export function grouped(diagram: Diagram): Diagram {
  const arrows = diagram.links.filter(({ minor }) => !minor).length;
  const hasTeam = diagram.tiles.some(({ family }) => typeof family === "object");
  if (diagram.tiles.length <= SMALL && arrows <= arrowsAllowed(diagram) && !hasTeam) return diagram;
  const once = withRunsJoined(diagram, false);
  return once.tiles.length < LARGE ? once : withRunsJoined(diagram, true);
}

function withRunsJoined(diagram: Diagram, anyCommands: boolean): Diagram {
  const pairs = new Set(diagram.links.flatMap(({ from, to }) => [`${from}\n${to}`, `${to}\n${from}`]));
  const kindOf = ({ family, parent, lane }: Tile) => family && JSON.stringify([family, parent, lane]);
  const runs: Tile[][] = [];
  for (const tile of diagram.tiles) {
    const run = runs.at(-1);
    const isAlike = run && tile.family && kindOf(run[0]!) === kindOf(tile);
    const isApart = () => run!.every(({ id }) => !pairs.has(`${id}\n${tile.id}`));
    if (isAlike && (tile.family !== "commands" || anyCommands || isApart())) run.push(tile);
    else runs.push([tile]);
  }
  return combine(diagram, runs, joined);
}

function joined(members: Tile[]): Tile {
  const first = members[0]!;
  const { length } = members;
  if (length === 1) return first;
  const tile = { ...first, ...gathered(members) };
  if (typeof first.family === "object") {
    const { team, text, isParallel } = first.family;
    return { ...tile, title: team, text, ...(isParallel ? { stack: { size: length } } : { loops: true }) };
  }
  const isReads = first.family === "reads";
  const lines = new Set(tile.given!.map(({ text }) => text));
  const isOneKind = members.every(({ title, text }) => title === first.title && text);
  const names = new Set(members.map(({ title, text }) => (isReads && !isOneKind ? title : text)));
  return {
    ...tile,
    title:
      !isReads && lines.size > 1
        ? t("{0} commands", lines.size)
        : isOneKind
          ? first.title
          : t("{0} reads", length),
    text: [...names].join(" · "),
    maybe: members.every(({ maybe }) => maybe),
    loops: members.every(({ loops }) => loops),
    stack: members.every(({ stack }) => stack) ? first.stack : undefined,
  };
}

/** The groups that start folded: the busy phases of a large graph, and as many more as its arrows call for. */
export function busyGroups(diagram: Diagram): string[] {
  const around = nesting(diagram);
  const sizes = groupBy(
    diagram.tiles.flatMap(({ parent }) => around(parent)),
    (id) => id,
  );
  const sizeOf = (id: string) => sizes.get(id)!.length;
  // Folding a group that is most of the graph would leave nothing to see.
  const foldable = diagram.groups
    .filter(({ id, kind }) => kind !== "loop" && sizeOf(id) > 2 && sizeOf(id) < diagram.tiles.length * 0.7)
    .map(({ id }) => id)
    .sort((a, b) => sizeOf(b) - sizeOf(a));
  let count = diagram.tiles.length < LARGE ? 0 : foldable.filter((id) => sizeOf(id) > BUSY).length;
  const fits = (shown: Diagram) => shown.links.filter(backboneOf(shown)).length <= arrowsAllowed(shown);
  while (count < foldable.length && !fits(fold(diagram, foldable.slice(0, count)))) count = count * 2 + 1;
  return foldable.slice(0, count);
}

/** Tells the links that lead forwards, and that no longer path leads round. They alone give the order of the tiles. */
function backboneOf({ tiles, links }: Diagram): (link: Link) => boolean {
  const places = new Map(tiles.map(({ id }, at) => [id, at]));
  const isForward = (link: Link) =>
    !link.minor && !goesBack(link) && places.get(link.from)! < places.get(link.to)!;
  const into = groupBy(links.filter(isForward), ({ to }) => to);
  const ancestors = new Map<string, bigint>();
  const backbone = new Set<Link>();
  for (const { id } of tiles) {
    const own = into.get(id) ?? [];
    const indirect = own.reduce((mask, { from }) => mask | ancestors.get(from)!, 0n);
    let all = indirect;
    for (const link of own) {
      const bit = 1n << BigInt(places.get(link.from)!);
      if (!(indirect & bit)) backbone.add(link);
      all |= bit;
    }
    ancestors.set(id, all);
  }
  return (link) => backbone.has(link);
}

/** Several ways out of one frame to one tile become one arrow from the frame. */
export function withExitsBundled(diagram: Diagram): Diagram {
  const around = nesting(diagram);
  const framesOf = new Map(diagram.tiles.map(({ id, parent }) => [id, around(parent)]));
  const places = new Map(diagram.tiles.map(({ id }, at) => [id, at]));
  const lastIn = new Map(
    diagram.tiles.flatMap(({ id, parent }) => around(parent).map((frame) => [frame, id] as const)),
  );
  const frameLeft = (link: Link) =>
    link.minor || goesBack(link) || link.style === "parallel" || places.get(link.from)! > places.get(link.to)!
      ? undefined
      : framesOf.get(link.from)!.find((frame) => !framesOf.get(link.to)!.includes(frame));
  const alike = groupBy(diagram.links, (link) => (frameLeft(link) ? `${frameLeft(link)}\n${link.to}` : link));
  const links = [...alike.values()].map((ways): Link => {
    const leaves = frameLeft(ways[0]!)!;
    if (ways.length === 1) return ways[0]!;
    const isAgreed = ways.every(({ style, label }) => style === ways[0]!.style && label === ways[0]!.label);
    const look = isAgreed ? {} : { style: "data" as const, meaning: t("then"), label: undefined };
    return { ...bundled(ways), ...look, from: lastIn.get(leaves)!, leaves };
  });
  return { ...diagram, links };
}

/** Of the ways that skip steps to reach one tile, only the longest is drawn, and none with a label that is there already. */
export function withFewSkips(diagram: Diagram): Diagram {
  const isBackbone = backboneOf(diagram);
  const places = new Map(diagram.tiles.map(({ id }, at) => [id, at]));
  const isSkip = (link: Link) =>
    !link.minor && !goesBack(link) && link.style !== "parallel" && !isBackbone(link);
  const needless = [...groupBy(diagram.links, ({ to }) => to).values()].flatMap((into) => {
    const said = new Set(into.filter(isBackbone).map(({ label }) => label));
    const skips = into.filter(isSkip).sort((a, b) => places.get(a.from)! - places.get(b.from)!);
    return skips.filter(({ label }, at) => at > 0 || (label && said.has(label)));
  });
  const held = new Set(needless);
  return {
    ...diagram,
    links: diagram.links.map((link) => (held.has(link) ? { ...link, minor: true } : link)),
  };
}

/** Holds back the arrows that say least, until the rest can be followed by eye. */
export function thinned(diagram: Diagram): Diagram {
  const { tiles, links } = diagram;
  const isBackbone = backboneOf(diagram);
  const places = new Map(tiles.map(({ id }, at) => [id, at]));
  const isSubagent = (id: string) => {
    const { hue, shape } = tiles[places.get(id)!]!;
    return hue !== undefined || shape === "folded";
  };
  const passesResult = ({ style }: Link) => style === "data" || style === "back";
  const length = ({ from, to }: Link) => Math.abs(places.get(from)! - places.get(to)!);
  const told = links.filter(({ minor }) => !minor);
  // A result that few are given says more than a briefing that all are. One that goes back tells of a loop.
  const takers = groupBy(told.filter(passesResult), ({ from }) => from);
  const spread = (link: Link) => (link.style === "data" ? takers.get(link.from)!.length : 0);
  const nearestInputs = new Set(
    [
      ...groupBy(
        told.filter(({ from, style }) => style === "data" && isSubagent(from)),
        ({ to }) => to,
      ),
    ]
      .filter(([to]) => isSubagent(to))
      .map(([, inputs]) => inputs.reduce((a, b) => (length(b) < length(a) ? b : a))),
  );
  const rank = (link: Link) => {
    if (isBackbone(link) || nearestInputs.has(link)) return 0;
    return !passesResult(link) ? 3 : isSubagent(link.from) && isSubagent(link.to) ? 1 : 2;
  };
  const ranked = told.toSorted((a, b) => rank(a) - rank(b) || spread(a) - spread(b) || length(a) - length(b));

  const needed = told.filter((link) => rank(link) === 0).length;
  const wanted =
    tiles.length < LARGE ? Infinity : Math.max(needed, Math.floor(tiles.length * ARROWS_PER_TILE_IF_LARGE));
  const count = Math.min(arrowsAllowed(diagram), wanted);
  const shown = new Set(ranked.slice(0, count));
  return {
    ...diagram,
    links: links.filter((link) => shown.has(link)),
    heldBack: links.filter((link) => !shown.has(link)),
  };
}

/** With the arrows that were held back from one tile. */
export function withLinksOf(diagram: Diagram, id: string | undefined): Diagram {
  const isOwn = ({ from, to }: Link) => from === id || to === id;
  const { links, heldBack = [] } = diagram;
  if (!heldBack.some(isOwn)) return diagram;
  return {
    ...diagram,
    links: [...links, ...heldBack.filter(isOwn)],
    heldBack: heldBack.filter((link) => !isOwn(link)),
  };
}
