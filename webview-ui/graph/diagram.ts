import type { SiteId, SourceRange } from "../../extension/protocol/script";

/** What the three graphs have in common once they are made ready to draw. */
export interface Diagram {
  groups: Group[];
  cards: Card[];
  links: Link[];
}

export interface Group {
  id: string;
  kind: "phase" | "lane";
  title: string;
  parent?: string;
  icon?: string;
  hue?: number;
}

export interface Card {
  id: string;
  /** A `terminal` is a start, an end or a phase marker; `folded` stands for a whole phase. */
  shape: "step" | "read" | "task" | "terminal" | "folded";
  parent?: string;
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

/** Drops the groups that hold nothing and the links that lead nowhere or repeat another. */
export function tidy({ groups, cards, links }: Diagram): Diagram {
  const parents = new Set(cards.map((card) => card.parent));
  for (const group of groups) if (parents.has(group.id)) parents.add(group.parent);
  const ids = new Set([...parents, ...cards.map((card) => card.id)]);
  const drawn = new Map<string, Link>();
  for (const link of links) {
    const key = JSON.stringify([link.from, link.to]);
    if (link.from !== link.to && ids.has(link.from) && ids.has(link.to) && !drawn.has(key))
      drawn.set(key, link);
  }
  return { groups: groups.filter((group) => parents.has(group.id)), cards, links: [...drawn.values()] };
}

/** Replaces each folded phase with one card, which takes over its links. */
export function fold(diagram: Diagram, folded: readonly string[]): Diagram {
  const groups = new Map(diagram.groups.map((group) => [group.id, group]));
  const cards = new Map<string, Card>();
  const standIns = new Map<string, string>();
  for (const card of diagram.cards) {
    const parent = groups.get(card.parent ?? "");
    const phase = groups.get(parent?.parent ?? "") ?? parent;
    if (!phase || !folded.includes(phase.id)) {
      cards.set(card.id, card);
      continue;
    }
    const standIn = cards.get(phase.id) ?? {
      id: phase.id,
      shape: "folded",
      icon: "chevron-right",
      title: phase.title,
      sites: [],
      steps: [],
    };
    standIn.sites = [...new Set([...standIn.sites, ...card.sites])];
    standIn.steps = [...new Set([...standIn.steps, ...card.steps])];
    cards.set(phase.id, standIn);
    standIns.set(card.id, phase.id);
  }
  const end = (id: string) => standIns.get(id) ?? id;
  const links = diagram.links.map((link) => ({ ...link, from: end(link.from), to: end(link.to) }));
  return tidy({ groups: diagram.groups, cards: [...cards.values()], links });
}

/** The ids of the cards, with each phase just before its first card. */
export function readingOrder({ groups, cards }: Diagram): string[] {
  const phaseOf = new Map(groups.map(({ id, kind, parent }) => [id, kind === "phase" ? id : parent]));
  return [...new Set(cards.flatMap(({ id, parent = "" }) => [phaseOf.get(parent) ?? id, id]))];
}
