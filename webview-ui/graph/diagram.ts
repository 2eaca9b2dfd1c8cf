import { groupBy } from "../../extension/base/groupBy";
import type { SiteId, SourceRange } from "../../extension/protocol/script";

/** What the three graphs have in common once they are made ready to draw. */
export interface Diagram {
  groups: Group[];
  /** If there are any, each card that is not a folded phase is in one. */
  lanes?: Lane[];
  cards: Card[];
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

export interface Card {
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

/** Joins two cards, or two phases. */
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
export function tidy({ groups, lanes, cards, links }: Diagram): Diagram {
  const parents = new Set(cards.flatMap(({ parent, lane }) => [parent, lane]));
  const ids = new Set([...parents, ...cards.map((card) => card.id)]);
  const drawn = new Map<string, Link>();
  for (const link of links) {
    const key = JSON.stringify([link.from, link.to]);
    if (link.from !== link.to && ids.has(link.from) && ids.has(link.to) && !drawn.has(key))
      drawn.set(key, link);
  }
  const isUsed = ({ id }: Group) => parents.has(id);
  return { groups: groups.filter(isUsed), lanes: lanes?.filter(isUsed), cards, links: [...drawn.values()] };
}

/** Replaces each folded phase with one card, which takes over its links. */
export function fold(diagram: Diagram, folded: readonly string[]): Diagram {
  const titles = new Map(diagram.groups.map(({ id, title }) => [id, title]));
  const hidden = new Set(folded);
  const shownAs = ({ id, parent }: Card) => (parent !== undefined && hidden.has(parent) ? parent : id);
  const cards = [...groupBy(diagram.cards, shownAs)].map(([id, members]): Card => {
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
  const standIns = new Map(diagram.cards.map((card) => [card.id, shownAs(card)]));
  const end = (id: string) => standIns.get(id) ?? id;
  const links = diagram.links.map((link) => ({ ...link, from: end(link.from), to: end(link.to) }));
  return tidy({ ...diagram, cards, links });
}

/** The ids of the cards, with each phase just before its first card. */
export function readingOrder({ cards }: Diagram): string[] {
  return [...new Set(cards.flatMap(({ id, parent }) => [parent ?? id, id]))];
}
