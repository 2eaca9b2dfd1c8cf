import { groupBy } from "../../../extension/base/groupBy";
import type { Tile, Diagram } from "../diagram";

/** The first and last row that something takes up. */
export interface Span {
  first: number;
  last: number;
}

export interface LaneGrid {
  rows: Tile[][];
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

/** Rows go down phase by phase. A tile lies below all that it is linked to earlier, and alone in its lane. */
function rowsOf({ tiles, links }: Diagram): Tile[][] {
  const ends = links.flatMap(({ from, to }) => [
    { own: from, other: to },
    { own: to, other: from },
  ]);
  const neighbours = groupBy(ends, ({ own }) => own);
  const rowOf = new Map<string, number>();
  const rows: Tile[][] = [];
  for (const band of groupBy(tiles, ({ id, parent, lane }) => parent ?? (lane ? "" : id)).values()) {
    const top = rows.length;
    const nextInLane = new Map<string | undefined, number>();
    for (const tile of band) {
      const row = (neighbours.get(tile.id) ?? []).reduce(
        (least, { other }) => Math.max(least, (rowOf.get(other) ?? -1) + 1),
        nextInLane.get(tile.lane) ?? top,
      );
      rowOf.set(tile.id, row);
      nextInLane.set(tile.lane, row + 1);
      (rows[row] ??= []).push(tile);
    }
  }
  return rows;
}

/** Each lane has a column to itself if there is `room`. If not, it starts below one that has finished. */
export function laneGrid(diagram: Diagram, room: number): LaneGrid {
  const rows = rowsOf(diagram);
  const placed = rows.flatMap((tiles, row) => tiles.map(({ id, lane }) => ({ id, lane, row })));
  const spans = [...groupBy(placed, ({ lane }) => lane)].flatMap(([id, tiles]) =>
    id === undefined ? [] : [{ id, first: tiles[0]!.row, last: tiles.at(-1)!.row }],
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
