import { groupBy } from "../../../extension/base/groupBy";
import type { Link } from "../diagram";
import type { Grid } from "./grid";
import { labelWidth } from "./texts";

const COLUMN_GAP = 10;
const TRACK_GAP = 10;
/** Room for the head of an arrow between a tile and the first track. */
const STUB = 8;
const WIDEST_GUTTER = 72;
/** Arrows that lead straight on run this far from a tile's left edge, which leaves room for words beside them. */
const SPINE = 30;
const PORT_GAP = 12;
const PORT_MARGIN = 12;

/** A link, taken downwards: it leaves `upper` at x `leaves`, runs down at `runs`, and `enters` the tile below. */
export interface GridPath {
  upper: string;
  lower: string;
  leaves: number;
  runs: number;
  enters: number;
  /** Set where it meets a tile's right side instead, straight from the gutter: how far down that side, from 0 to 1. */
  leavesAt?: number;
  entersAt?: number;
}

interface Port {
  key: string;
  tile: string;
  /** Below zero for the left, and zero for straight on. */
  side: number;
  /** Ports that lead further are further out, so that their arrows cross less. */
  reach: number;
  label?: string;
}

/** Whether a column has no tile between two rows. */
function clearanceOf({ rows, cells }: Grid) {
  const nextBelow = new Map<string, number>();
  const nextAbove = new Map<string, number>();
  for (const column of groupBy(rows.flat(), ({ id }) => cells.get(id)!.column).values()) {
    const rowAt = (at: number) => cells.get(column[at]?.id ?? "")?.row;
    column.forEach(({ id }, at) => {
      nextBelow.set(id, rowAt(at + 1) ?? Infinity);
      nextAbove.set(id, rowAt(at - 1) ?? -1);
    });
  }
  return {
    below: (id: string, row: number) => nextBelow.get(id)! >= row,
    above: (id: string, row: number) => nextAbove.get(id)! <= row,
  };
}

/** How far from its tile's left edge each port is. */
function portOffsets(ports: Port[], widthOf: (tile: string) => number, shift: number) {
  const offsets = new Map<string, number>();
  for (const [tile, own] of groupBy(ports, (port) => port.tile)) {
    const distinct = [...new Map(own.map((port) => [port.key, port])).values()].sort(
      (a, b) => a.reach - b.reach,
    );
    const [left, straight, right] = [-1, 0, 1].map((side) => distinct.filter((port) => port.side === side));
    straight!.forEach(({ key }, at) => offsets.set(key, SPINE + at * PORT_GAP));
    const start = SPINE + (straight!.length || 1) * PORT_GAP;
    const room = widthOf(tile) - PORT_MARGIN - start;
    // Left ports lie inside the spine if there is none, or no room outside it.
    const inside = straight!.length > 0 && left!.length < 3 ? [] : left!;
    if (inside.length === 0) left!.forEach(({ key }, at) => offsets.set(key, SPINE - 9 * (at + 1) - shift));
    const gapAfter = ({ label }: Port) => (label ? labelWidth(label) + PORT_GAP : PORT_GAP);
    const wanted = [...inside, ...right!].reduce((sum, port) => sum + gapAfter(port), 0);
    const scale = Math.min(1, room / wanted);
    let x = straight!.length > 0 ? start + shift : SPINE + shift;
    for (const port of inside) {
      offsets.set(port.key, Math.round(x));
      x += gapAfter(port) * scale;
    }
    x = widthOf(tile) - PORT_MARGIN - shift;
    for (const port of right!) {
      offsets.set(port.key, Math.round(x));
      x -= gapAfter(port) * scale;
    }
  }
  return offsets;
}

/** A track for each span, such that none overlap. Short ones get the inner tracks. */
function tracksOf<Span extends { first: number; last: number }>(spans: Span[]): Map<Span, number> {
  const tracks: Span[][] = [];
  for (const span of spans.toSorted((a, b) => a.last - a.first - (b.last - b.first))) {
    const free = tracks.find((track) =>
      track.every(({ first, last }) => last < span.first || span.last < first),
    );
    if (free) free.push(span);
    else tracks.push([span]);
  }
  return new Map(tracks.flatMap((track, at) => track.map((span) => [span, at] as const)));
}

export interface Widths {
  /** The width of a column, given what the gutters take. */
  column: (gutters: number) => number;
  /** Between a column's edge and its tiles. */
  padding: number;
  /** Set for a tile that does not fill its column. */
  tile: (id: string) => number | undefined;
}

/**
 * Where columns and links lie across the page. A link runs down an empty stretch of its own columns if it can,
 * or else down a gutter. Links that say the same and reach a tile from the same side join before they enter.
 */
export function gridPaths(grid: Grid, links: Link[], widths: Widths) {
  const clear = clearanceOf(grid);
  const ways = links.map(({ from, to, style, label }, at) => {
    const isDown = grid.cells.get(from)!.row < grid.cells.get(to)!.row;
    const [upper, lower] = isDown ? [from, to] : [to, from];
    const [top, bottom] = [grid.cells.get(upper)!, grid.cells.get(lower)!];
    const across = Math.sign(bottom.column - top.column);
    const isOpen = clear.above(lower, top.row);
    const via = isOpen ? "lower" : clear.below(upper, bottom.row) ? "upper" : "gutter";
    // Two links between the same two tiles would lie on each other, so the one that points up steps aside.
    const aside = via === "gutter" || !isDown ? 1 : 0;
    const reach = bottom.row - top.row;
    const exit = { key: `${at}`, tile: upper, side: across || aside, reach };
    const side = -across || aside;
    const entry = { key: `${side} ${style} ${isDown} ${lower} ${label}`, tile: lower, side, reach, label };
    const gutter = bottom.column - (side < 0 ? 1 : 0);
    // A label needs the stretch above a tile.
    const atSide = {
      exit: via === "gutter" && gutter === top.column && `${style} ${isDown}`,
      entry: via === "gutter" && gutter === bottom.column && !label && entry.key,
    };
    return { top, bottom, via, exit, entry, gutter, atSide };
  });

  const byGutter = groupBy(
    ways.filter(({ via }) => via === "gutter"),
    ({ gutter }) => gutter,
  );
  const gutters = Array.from({ length: grid.columns }, (_, column) => {
    const runs = [...groupBy(byGutter.get(column) ?? [], ({ entry }) => entry.key)].map(([key, joined]) => ({
      key,
      first: Math.min(...joined.map(({ top }) => top.row)),
      last: joined[0]!.bottom.row - 1,
    }));
    const tracks = tracksOf(runs);
    const count = new Set(tracks.values()).size;
    const gap = Math.min(TRACK_GAP, WIDEST_GUTTER / count);
    const least = column + 1 < grid.columns ? COLUMN_GAP : 0;
    return { tracks, gap, width: count > 0 ? Math.ceil(gap * (count + 1)) + STUB : least };
  });
  const columnWidth = widths.column(gutters.reduce((sum, { width }) => sum + width, 0));
  const lefts = [0];
  const gutterRuns = new Map<string, number>();
  for (const { tracks, gap, width } of gutters) {
    const right = lefts.at(-1)! + columnWidth;
    for (const [{ key }, track] of tracks) gutterRuns.set(key, right + STUB + gap * (track + 1));
    lefts.push(right + width);
  }

  const widthOf = (tile: string) => widths.tile(tile) ?? columnWidth - 2 * widths.padding;
  const exits = portOffsets(
    ways.flatMap(({ exit, atSide }) => (atSide.exit ? [] : exit)),
    widthOf,
    4,
  );
  const entries = portOffsets(
    ways.flatMap(({ entry, atSide }) => (atSide.entry ? [] : entry)),
    widthOf,
    0,
  );
  const sidePorts = groupBy(
    (["entry", "exit"] as const).flatMap((end) =>
      ways.map((way) => ({ tile: way[end].tile, key: way.atSide[end] })),
    ),
    ({ tile }) => tile,
  );
  const downTheSide = (tile: string, key: string | false) => {
    if (!key) return undefined;
    const keys = [...new Set(sidePorts.get(tile)!.flatMap((port) => port.key || []))];
    return (keys.indexOf(key) + 1) / (keys.length + 1);
  };
  const paths = ways.map(({ top, bottom, via, exit, entry, atSide }): GridPath => {
    let leaves =
      lefts[top.column]! + widths.padding + (atSide.exit ? widthOf(exit.tile) : exits.get(exit.key)!);
    const enters =
      lefts[bottom.column]! + widths.padding + (atSide.entry ? widthOf(entry.tile) : entries.get(entry.key)!);
    // A jog of a few pixels reads as a slip.
    if (via === "lower" && Math.abs(leaves - enters) <= 4) leaves = enters;
    const runs = via === "gutter" ? gutterRuns.get(entry.key)! : via === "upper" ? leaves : enters;
    const [leavesAt, entersAt] = [downTheSide(exit.tile, atSide.exit), downTheSide(entry.tile, atSide.entry)];
    return { upper: exit.tile, lower: entry.tile, leaves, runs, enters, leavesAt, entersAt };
  });
  return { lefts, columnWidth, widthOf, paths };
}
