import { groupBy } from "../../../extension/base/groupBy";
import type { Link } from "../diagram";
import { type LaneGrid, tracksOf } from "./laneGrid";

export const LANE_PADDING = 9;
const LANE_GAP = 8;
const TRACK_GAP = 7;
const WIDEST_GUTTER = 64;
const PORT_GAP = 20;

/** A link, taken downwards: it leaves `upper` at x `leaves`, runs down at `runs`, and `enters` the tile below. */
export interface LanePath {
  upper: string;
  lower: string;
  leaves: number;
  runs: number;
  enters: number;
}

/** Whether a column has no tile between two rows. */
function clearanceOf({ cells }: LaneGrid) {
  const nextBelow = new Map<string, number>();
  const nextAbove = new Map<string, number>();
  for (const column of groupBy([...cells], ([, cell]) => cell.column).values()) {
    column.forEach(([id], at) => {
      nextBelow.set(id, column[at + 1]?.[1].row ?? Infinity);
      nextAbove.set(id, column[at - 1]?.[1].row ?? -1);
    });
  }
  return {
    below: (id: string, row: number) => nextBelow.get(id)! >= row,
    above: (id: string, row: number) => nextAbove.get(id)! <= row,
  };
}

/** How far from its tile's middle each port is. One that leads straight on is at the middle. */
function portOffsets(ports: { key: string; tile: string; side: number }[], tileWidth: number, shift: number) {
  const offsets = new Map<string, number>();
  for (const alike of groupBy(ports, ({ tile, side }) => `${side} ${tile}`).values()) {
    const keys = [...new Set(alike.map(({ key }) => key))];
    const gap = Math.min(PORT_GAP, (tileWidth / 2 - 8) / (keys.length + shift));
    keys.forEach((key, at) => offsets.set(key, Math.round(alike[0]!.side * gap * (at + 1 + shift))));
  }
  return offsets;
}

/**
 * Where columns and links lie across the page. A link runs down an empty stretch of its own lanes if it can,
 * or else down a gutter. Links of one kind that reach a tile from the same side join before they enter.
 */
export function lanePaths(grid: LaneGrid, links: Link[], laneWidth: number) {
  const clear = clearanceOf(grid);
  const ways = links.map(({ from, to, style }, at) => {
    const isDown = grid.cells.get(from)!.row < grid.cells.get(to)!.row;
    const [upper, lower] = isDown ? [from, to] : [to, from];
    const [top, bottom] = [grid.cells.get(upper)!, grid.cells.get(lower)!];
    const via = clear.above(lower, top.row) ? "lower" : clear.below(upper, bottom.row) ? "upper" : "gutter";
    const across = Math.sign(bottom.column - top.column);
    // Two links between the same two tiles would lie on each other, so the one that points up steps aside.
    const aside = via === "gutter" || !isDown ? 1 : 0;
    const exit = { key: `${at}`, tile: upper, side: across || aside };
    const side = -across || aside;
    const entry = { key: `${side} ${style} ${isDown} ${lower}`, tile: lower, side };
    return { top, bottom, via, exit, entry, gutter: bottom.column - (side < 0 ? 1 : 0) };
  });

  const lefts = [0];
  const gutterRuns = new Map<string, number>();
  const byGutter = groupBy(
    ways.filter(({ via }) => via === "gutter"),
    ({ gutter }) => gutter,
  );
  for (let column = 0; column < grid.columns; column++) {
    const runs = [...groupBy(byGutter.get(column) ?? [], ({ entry }) => entry.key)].map(([key, joined]) => ({
      key,
      first: Math.min(...joined.map(({ top }) => top.row)),
      last: joined[0]!.bottom.row - 1,
    }));
    const tracks = tracksOf(runs, 0);
    const count = new Set(tracks.values()).size;
    const gap = Math.min(TRACK_GAP, WIDEST_GUTTER / count);
    const right = lefts[column]! + laneWidth;
    for (const [{ key }, track] of tracks) gutterRuns.set(key, right + gap * (track + 1));
    lefts.push(right + Math.max(LANE_GAP, gap * (count + 1)));
  }

  const tileWidth = laneWidth - 2 * LANE_PADDING;
  const exits = portOffsets(
    ways.map(({ exit }) => exit),
    tileWidth,
    0.5,
  );
  const entries = portOffsets(
    ways.map(({ entry }) => entry),
    tileWidth,
    0,
  );
  const paths = ways.map(({ top, bottom, via, exit, entry }): LanePath => {
    const leaves = lefts[top.column]! + laneWidth / 2 + exits.get(exit.key)!;
    const enters = lefts[bottom.column]! + laneWidth / 2 + entries.get(entry.key)!;
    const runs = via === "gutter" ? gutterRuns.get(entry.key)! : via === "upper" ? leaves : enters;
    return { upper: exit.tile, lower: entry.tile, leaves, runs, enters };
  });
  return { lefts, paths };
}
