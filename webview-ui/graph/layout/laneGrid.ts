import { groupBy } from "../../../extension/base/groupBy";
import type { Card, Diagram } from "../diagram";

/** The first and last row that something takes up. */
export interface Span {
  first: number;
  last: number;
}

export interface LaneGrid {
  rows: Card[][];
  columns: number;
  cells: Map<string, { row: number; column: number }>;
  /** A lane that has its column to itself above or below runs on to that edge of the drawing. */
  lanes: Map<string, Span & { column: number; fromTop: boolean; toBottom: boolean }>;
}

/**
 * A track for each span, such that none overlap. While there are fewer than `room` tracks each span gets a
 * new one; after that it follows whichever span ended first.
 */
export function tracksOf<Item extends Span>(spans: Item[], room: number): Map<Item, number> {
  const ends: number[] = [];
  const tracks = new Map<Item, number>();
  for (const span of spans.toSorted((a, b) => a.first - b.first)) {
    const earliest = Math.min(...ends);
    const track = ends.length >= room && earliest < span.first ? ends.indexOf(earliest) : ends.length;
    ends[track] = span.last;
    tracks.set(span, track);
  }
  return tracks;
}

/** Rows go down phase by phase. A card lies below all that it is linked to earlier, and alone in its lane. */
function rowsOf({ cards, links }: Diagram): Card[][] {
  const ends = links.flatMap(({ from, to }) => [
    { own: from, other: to },
    { own: to, other: from },
  ]);
  const neighbours = groupBy(ends, ({ own }) => own);
  const rowOf = new Map<string, number>();
  const rows: Card[][] = [];
  for (const band of groupBy(cards, ({ id, parent, lane }) => parent ?? (lane ? "" : id)).values()) {
    const top = rows.length;
    const nextInLane = new Map<string | undefined, number>();
    for (const card of band) {
      const row = (neighbours.get(card.id) ?? []).reduce(
        (least, { other }) => Math.max(least, (rowOf.get(other) ?? -1) + 1),
        nextInLane.get(card.lane) ?? top,
      );
      rowOf.set(card.id, row);
      nextInLane.set(card.lane, row + 1);
      (rows[row] ??= []).push(card);
    }
  }
  return rows;
}

/** Each lane has a column to itself if there is `room`. If not, it starts below one that has finished. */
export function laneGrid(diagram: Diagram, room: number): LaneGrid {
  const rows = rowsOf(diagram);
  const placed = rows.flatMap((cards, row) => cards.map(({ id, lane }) => ({ id, lane, row })));
  const spans = [...groupBy(placed, ({ lane }) => lane)].flatMap(([id, cards]) =>
    id === undefined ? [] : [{ id, first: cards[0]!.row, last: cards.at(-1)!.row }],
  );
  const columns = groupBy(tracksOf(spans, room), ([, column]) => column);
  const lanes: LaneGrid["lanes"] = new Map();
  for (const [column, sharing] of columns) {
    // A column that only one busy stretch needs would otherwise be an empty stripe down the whole script.
    const isFull = column < room || columns.size === spans.length;
    sharing.forEach(([span], at) =>
      lanes.set(span.id, {
        ...span,
        column,
        fromTop: (isFull && at === 0) || span.first === 0,
        toBottom: isFull && at === sharing.length - 1,
      }),
    );
  }
  const cells = new Map(
    placed.map(({ id, lane = "", row }) => [id, { row, column: lanes.get(lane)?.column ?? 0 }]),
  );
  return { rows, columns: Math.max(1, columns.size), cells, lanes };
}
