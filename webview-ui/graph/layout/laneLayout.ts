import type { ElkExtendedEdge, ElkNode, ElkPoint } from "elkjs/lib/elk-api";
import { groupBy } from "../../../extension/base/groupBy";
import type { Tile, Diagram } from "../diagram";
import { type LaneGrid, laneGrid } from "./laneGrid";
import { LANE_PADDING, lanePaths } from "./lanePaths";
import type { Box, Layout, LayoutJob } from "./layout";

const LANE_WIDTHS = { least: 168, most: 300 };
/** A little less than the narrowest lane, since shrinking slightly reads better than sharing a column. */
const LEAST_SHARE = 160;
const LANE_HEADING = 30;
const PHASE_HEADING = 34;
const PHASE_PADDING = 8;
const PHASE_FOOT = 12;

const ROUTING = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.separateConnectedComponents": "false",
  "elk.layered.layering.strategy": "INTERACTIVE",
  "elk.layered.crossingMinimization.strategy": "NONE",
  "elk.layered.crossingMinimization.greedySwitch.type": "OFF",
  "elk.layered.nodePlacement.strategy": "SIMPLE",
  "elk.layered.spacing.nodeNodeBetweenLayers": "14",
  "elk.layered.spacing.edgeNodeBetweenLayers": "9",
  "elk.layered.spacing.edgeEdgeBetweenLayers": "8",
  "elk.spacing.edgeEdge": "4",
  "elk.padding": "[top=0,left=0,bottom=0,right=0]",
};

function heightOf({ shape }: Tile): number {
  return shape === "read" ? 40 : shape === "folded" ? 46 : 62;
}

/** A row's height, and how much of it goes to the headings of a phase and of lanes that begin there. */
function measureRows({ rows, lanes }: LaneGrid) {
  const lateStarts = new Set([...lanes.values()].filter(({ fromTop }) => !fromTop).map(({ first }) => first));
  return rows.map((tiles, row) => {
    const phase = tiles[0]!.parent;
    const opensPhase = phase !== undefined && phase !== rows[row - 1]?.[0]!.parent;
    const headings = (opensPhase ? PHASE_HEADING : 0) + (lateStarts.has(row) ? LANE_HEADING + 4 : 0);
    // An arrow needs a straight stretch for its head, at either end.
    const headroom = Math.max(headings, 6);
    const footroom = phase !== undefined && phase !== rows[row + 1]?.[0]!.parent ? PHASE_FOOT : 8;
    return { phase, headroom, height: headroom + Math.max(...tiles.map(heightOf)) + footroom };
  });
}

/**
 * Lanes are columns and phases are bands across them. ELK has no such grid, so it is given each row as one
 * node with fixed ports, and spaces the rows and routes the arrows between them.
 */
export function laneLayout(diagram: Diagram, paneWidth: number): LayoutJob {
  const grid = laneGrid(diagram, Math.floor(paneWidth / LEAST_SHARE));
  const share = Math.floor((paneWidth - 40) / grid.columns / 2) * 2 - 12;
  const laneWidth = Math.max(LANE_WIDTHS.least, Math.min(LANE_WIDTHS.most, share));
  const { lefts, paths } = lanePaths(grid, diagram.links, laneWidth);
  const width = lefts.at(-1)! + PHASE_PADDING;
  const rows = measureRows(grid);

  const ports = rows.map(() => new Map<string, { x: number; side: string }>());
  const port = (row: number, x: number, side: string) => {
    const id = `${row} ${side} ${x}`;
    ports[row]!.set(id, { x, side });
    return id;
  };
  const hops = new Map<string, ElkExtendedEdge>();
  const hop = (row: number, from: number, to: number) => {
    if (from === to) return [];
    const id = `${row} ${from} ${to}`;
    hops.set(id, { id, sources: [port(row, from, "SOUTH")], targets: [port(row + 1, to, "NORTH")] });
    return [id];
  };
  const hopsOfPaths = paths.map(({ upper, lower, leaves, runs, enters }) => [
    ...hop(grid.cells.get(upper)!.row, leaves, runs),
    ...hop(grid.cells.get(lower)!.row - 1, runs, enters),
  ]);
  const children = rows.map(({ height }, row): ElkNode => ({
    id: `row ${row}`,
    x: 0,
    y: row * 1000,
    width,
    height,
    layoutOptions: { "elk.portConstraints": "FIXED_POS" },
    ports: [...ports[row]!].map(([id, { x, side }]) => ({
      id,
      x,
      y: side === "NORTH" ? 0 : height,
      layoutOptions: { "elk.port.side": side },
    })),
  }));

  function read(root: ElkNode): Layout {
    const top = grid.lanes.size > 0 ? LANE_HEADING + 4 : 0;
    const moved = ({ x, y }: ElkPoint) => ({ x: x + PHASE_PADDING, y: y + top });
    const rowTop = (row: number) => root.children![row]!.y! + top;
    const tileTop = (row: number) => rowTop(row) + rows[row]!.headroom;
    const rowBottom = (row: number) => rowTop(row) + rows[row]!.height;
    const height = rowBottom(rows.length - 1) + PHASE_PADDING;
    const between = (x: number, width: number, y: number, bottom: number) => ({
      x,
      y,
      width,
      height: bottom - y,
    });
    const boxes = new Map<string, Box>();

    for (const [phase, band] of groupBy([...rows.keys()], (row) => rows[row]!.phase))
      if (phase) boxes.set(phase, between(0, width, rowTop(band[0]!), rowBottom(band.at(-1)!)));
    for (const [id, { column, first, last, fromTop, toBottom }] of grid.lanes) {
      const y = fromTop ? 0 : tileTop(first) - LANE_HEADING - 8;
      boxes.set(
        id,
        between(lefts[column]! + PHASE_PADDING, laneWidth, y, toBottom ? height : rowBottom(last)),
      );
    }
    for (const tile of diagram.tiles) {
      const { row, column } = grid.cells.get(tile.id)!;
      const inLane = {
        x: lefts[column]! + PHASE_PADDING + LANE_PADDING,
        width: laneWidth - 2 * LANE_PADDING,
      };
      boxes.set(tile.id, {
        ...(tile.lane ? inLane : { x: 0, width }),
        y: tileTop(row),
        height: heightOf(tile),
      });
    }

    const bends = new Map(root.edges!.map(({ id, sections }) => [id, sections?.[0]?.bendPoints ?? []]));
    const routes = paths.map(({ upper, lower, leaves, enters }, at) => {
      const start = boxes.get(upper)!;
      const points = [
        { x: leaves + PHASE_PADDING, y: start.y + start.height },
        ...hopsOfPaths[at]!.flatMap((id) => bends.get(id)!.map(moved)),
        { x: enters + PHASE_PADDING, y: boxes.get(lower)!.y },
      ];
      return { points: upper === diagram.links[at]!.from ? points : points.reverse() };
    });
    return { width, height, boxes, routes };
  }
  return { request: { id: "root", layoutOptions: ROUTING, children, edges: [...hops.values()] }, read };
}
