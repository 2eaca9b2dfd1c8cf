import { groupBy } from "../../extension/base/groupBy";
import type { SiteId, SourceRange } from "../../extension/protocol/script";

/** What the three graphs have in common once they are made ready to draw. */
export interface Diagram {
  groups: Group[];
  /** If there are any, each tile is in one. */
  lanes?: Lane[];
  /** Those of one group are next to each other. */
  tiles: Tile[];
  links: Link[];
  /** Left out to keep the drawing simple. Each is drawn while one of its ends is selected. */
  heldBack?: Link[];
}

/** A frame: a phase, a loop, a called workflow, or a group of tasks. */
export interface Group {
  id: string;
  title: string;
  /** A loop does not fold, and has no frame if it holds only one tile. */
  kind?: "phase" | "loop" | "workflow";
  icon?: string;
  parent?: string;
}

export interface Lane {
  id: string;
  title: string;
  icon: string;
  hue?: number;
}

export interface Tile {
  id: string;
  /** A `terminal` is a start, an end or a phase marker; `folded` stands for a whole group. */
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
  /** In full: the instructions, patterns or command lines that `text` is the gist of. */
  given?: { site: SiteId; text: string }[];
  range?: SourceRange;
  maybe?: boolean;
  loops?: boolean;
  /** The frame of a loop around it already says that it repeats. */
  inLoop?: boolean;
  /** Many run side by side. `size` is absent when it depends on data. */
  stack?: { size?: number; over?: string };
  /** Neighbours of one family may be drawn as one tile. A team's members go by its name and text. */
  family?: "reads" | "commands" | { team: string; text: string; isParallel: boolean };
}

export type LinkStyle =
  "data" | "control" | "order" | "doubtful" | "queue" | "back" | "round" | "parallel" | "failure";

export interface Link {
  from: string;
  to: string;
  style: LinkStyle;
  /** What the legend calls it. */
  meaning: string;
  label?: string;
  /** It stands for several ways out of this group, and so starts at its frame. */
  leaves?: string;
  /** It says little that the rest does not, so it is held back even where there is room. */
  minor?: boolean;
}

export const goesBack = ({ style }: Link) => style === "back" || style === "round";

export function phaseGroupId(phaseId: string): string {
  return `phase:${phaseId}`;
}

/** Gives a function that lists a group and those around it, outermost first. */
export function nesting({ groups }: Pick<Diagram, "groups">): (id: string | undefined) => string[] {
  const parents = new Map(groups.map(({ id, parent }) => [id, parent]));
  const chains = new Map<string, string[]>();
  return function around(id): string[] {
    if (id === undefined) return [];
    if (!chains.has(id)) chains.set(id, [...around(parents.get(id)), id]);
    return chains.get(id)!;
  };
}

/** Of the links between two tiles, the one of the earliest style here is drawn. */
const TELLING: LinkStyle[] = [
  "data",
  "back",
  "parallel",
  "control",
  "queue",
  "order",
  "doubtful",
  "round",
  "failure",
];

/** One link for several that say the same. A label stays only if it holds for all of them. */
export function bundled(links: Link[]): Link {
  const weakness = ({ style, minor }: Link) => TELLING.indexOf(style) + (minor ? TELLING.length : 0);
  const best = links.reduce((a, b) => (weakness(b) < weakness(a) ? b : a));
  const isAgreed = links.every(({ style, label }) => style !== best.style || label === best.label);
  return isAgreed ? best : { ...best, label: undefined };
}

/** Drops the groups and lanes that hold nothing and the links that lead nowhere, and leaves each pair one link. */
export function tidy(diagram: Diagram): Diagram {
  const around = nesting(diagram);
  const sizes = groupBy(
    diagram.tiles.flatMap(({ parent }) => around(parent)),
    (id) => id,
  );
  const kept = diagram.groups.filter(
    ({ id, kind }) => (sizes.get(id)?.length ?? 0) > (kind === "loop" ? 1 : 0),
  );
  const keptIds = new Set(kept.map(({ id }) => id));
  const loops = new Set(kept.filter(({ kind }) => kind === "loop").map(({ id }) => id));
  const reparented = <T extends Group | Tile>(each: T): T =>
    each.parent === undefined || keptIds.has(each.parent)
      ? each
      : { ...each, parent: around(each.parent).findLast((id) => keptIds.has(id)) };
  const [ids, lanes] = [
    new Set(diagram.tiles.map(({ id }) => id)),
    new Set(diagram.tiles.map(({ lane }) => lane)),
  ];
  const links = diagram.links.filter(({ from, to }) => from !== to && ids.has(from) && ids.has(to));
  return {
    groups: kept.map(reparented),
    lanes: diagram.lanes?.filter(({ id }) => lanes.has(id)),
    tiles: diagram.tiles.map((tile) => ({
      ...reparented(tile),
      inLoop: around(tile.parent).some((id) => loops.has(id)),
    })),
    links: [...groupBy(links, ({ from, to }) => `${from}\n${to}`).values()].map(bundled),
  };
}

/** Draws each set of tiles as the one that `standIn` makes of it, which takes over its links. */
export function combine(diagram: Diagram, sets: Tile[][], standIn: (members: Tile[]) => Tile): Diagram {
  const tiles = sets.map(standIn);
  const ends = new Map(sets.flatMap((members, at) => members.map(({ id }) => [id, tiles[at]!.id] as const)));
  const links = diagram.links.map((link) => ({
    ...link,
    from: ends.get(link.from)!,
    to: ends.get(link.to)!,
  }));
  return tidy({ ...diagram, tiles, links });
}

/** What a tile that stands for these has of theirs. */
export function gathered(members: Tile[]): Pick<Tile, "sites" | "steps" | "given"> {
  return {
    sites: [...new Set(members.flatMap(({ sites }) => sites))],
    steps: [...new Set(members.flatMap(({ steps }) => steps))],
    given: members.flatMap(({ given }) => given ?? []),
  };
}

/** Replaces each folded group with one tile. */
export function fold(diagram: Diagram, folded: readonly string[]): Diagram {
  const groups = new Map(diagram.groups.map((group) => [group.id, group]));
  const [hidden, around] = [new Set(folded), nesting(diagram)];
  const foldedIn = ({ parent }: Tile) => around(parent).find((id) => hidden.has(id));
  return combine(
    diagram,
    [...groupBy(diagram.tiles, (tile) => foldedIn(tile) ?? tile).values()],
    (members) => {
      const group = groups.get(foldedIn(members[0]!) ?? "");
      if (!group) return members[0]!;
      const subagents = members.filter(({ hue }) => hue !== undefined);
      const named =
        subagents.length > 0
          ? subagents
          : members.filter(({ shape }) => shape === "step" || shape === "read");
      return {
        id: group.id,
        shape: "folded",
        icon: "chevron-right",
        title: group.title,
        text: [
          ...new Set(named.map(({ title, text, family }) => (family === "commands" ? text : title))),
        ].join(" · "),
        parent: group.parent,
        lane: (subagents[0] ?? members[0]!).lane,
        ...gathered(members),
      };
    },
  );
}

/** The ids of the tiles, with each group that folds just before its first tile. */
export function readingOrder(diagram: Diagram): string[] {
  const around = nesting(diagram);
  const loops = new Set(diagram.groups.filter(({ kind }) => kind === "loop").map(({ id }) => id));
  const ids = diagram.tiles.flatMap(({ id, parent }) => [...around(parent), id]);
  return [...new Set(ids)].filter((id) => !loops.has(id));
}
