import { groupBy } from "../../extension/base/groupBy";
import type { SiteId, SourceRange } from "../../extension/protocol/script";

/** What the three graphs have in common once they are made ready to draw. */
export interface Diagram {
  groups: Group[];
  /** If there are any, each tile that is not a folded phase is in one. */
  lanes?: Lane[];
  tiles: Tile[];
  links: Link[];
}

/** A phase, or a group of tasks. */
export interface Group {
  id: string;
  title: string;
}

export interface Lane {
  id: string;
  title: string;
  icon: string;
  hue?: number;
}

export interface Tile {
  id: string;
  /** A `terminal` is a start, an end or a phase marker; `folded` stands for a whole phase. */
  shape: "step" | "read" | "task" | "terminal" | "folded";
  parent?: string;
  lane?: string;
  icon?: string;
  title: string;
  text?: string;
  /** Which of the lane colours it takes. */
  hue?: number;
  sites: SiteId[];
  /** What it is counted by: the causal steps that it stands for. */
  steps: string[];
  range?: SourceRange;
  maybe?: boolean;
  loops?: boolean;
  /** Many run side by side. `size` is absent when it depends on data. */
  stack?: { size?: number; over?: string };
}

export type LinkStyle = "data" | "control" | "order" | "queue" | "back" | "parallel" | "failure";

/** Joins two tiles, or two phases. */
export interface Link {
  from: string;
  to: string;
  style: LinkStyle;
  /** What the legend calls it. */
  meaning: string;
  label?: string;
}

export function phaseGroupId(phaseId: string): string {
  return `phase:${phaseId}`;
}

/** Drops the groups and lanes that hold nothing, and the links that lead nowhere or repeat another. */
export function tidy({ groups, lanes, tiles, links }: Diagram): Diagram {
  const parents = new Set(tiles.flatMap(({ parent, lane }) => [parent, lane]));
  const ids = new Set([...parents, ...tiles.map((tile) => tile.id)]);
  const drawn = new Map<string, Link>();
  for (const link of links) {
    const key = JSON.stringify([link.from, link.to]);
    if (link.from !== link.to && ids.has(link.from) && ids.has(link.to) && !drawn.has(key))
      drawn.set(key, link);
  }
  const isUsed = ({ id }: Group) => parents.has(id);
  return { groups: groups.filter(isUsed), lanes: lanes?.filter(isUsed), tiles, links: [...drawn.values()] };
}

/** Replaces each folded phase with one tile, which takes over its links. */
export function fold(diagram: Diagram, folded: readonly string[]): Diagram {
  const titles = new Map(diagram.groups.map(({ id, title }) => [id, title]));
  const hidden = new Set(folded);
  const shownAs = ({ id, parent }: Tile) => (parent !== undefined && hidden.has(parent) ? parent : id);
  const tiles = [...groupBy(diagram.tiles, shownAs)].map(([id, members]): Tile => {
    if (members[0]!.id === id) return members[0]!;
    return {
      id,
      shape: "folded",
      icon: "chevron-right",
      title: titles.get(id)!,
      sites: [...new Set(members.flatMap(({ sites }) => sites))],
      steps: [...new Set(members.flatMap(({ steps }) => steps))],
    };
  });
  const standIns = new Map(diagram.tiles.map((tile) => [tile.id, shownAs(tile)]));
  const end = (id: string) => standIns.get(id) ?? id;
  const links = diagram.links.map((link) => ({ ...link, from: end(link.from), to: end(link.to) }));
  return tidy({ ...diagram, tiles, links });
}

/** The ids of the tiles, with each phase just before its first tile. */
export function readingOrder({ tiles }: Diagram): string[] {
  return [...new Set(tiles.flatMap(({ id, parent }) => [parent ?? id, id]))];
}
