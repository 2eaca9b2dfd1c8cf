import type { ElkExtendedEdge, ElkNode, ElkPoint } from "elkjs/lib/elk-api";
import { groupBy } from "../../../extension/base/groupBy";
import { nesting, type Diagram, type Tile } from "../diagram";
import { gridOf } from "./grid";
import { gridPaths } from "./gridPaths";
import type { Box, Layout, LayoutJob } from "./layout";
import { LABEL_HEIGHT, Page, segmentsOf } from "./texts";

const COLUMN_WIDTHS = { least: 140, most: 380 };
/** What a lane needs of the pane, and what a column does where tiles could as well go one below another. */
const LEAST_LANE = 170;
const LEAST_COLUMN = 220;
const MOST_COLUMNS = 4;
const SPARSE = 8;
const TERMINAL_WIDTH = 120;
const PANE_MARGINS = 30;
const LANE_HEADING = 32;
const LANE_PADDING = 8;
const FRAME_HEADING = 28;
const FRAME_INSET = 8;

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

function heightOf({ shape, text }: Tile): number {
  return shape === "terminal" ? 26 : shape === "read" ? (text ? 44 : 30) : 64;
}

/**
 * Tiles lie in a grid that fits the pane, with frames as bands across it, and with lanes as its columns if there
 * is room for them all. ELK has no such grid, so it is given each row as one node with fixed ports, and spaces the
 * rows and routes the arrows between them.
 */
export function gridLayout(diagram: Diagram, paneWidth: number): LayoutJob {
  const around = nesting(diagram);
  const depth = diagram.tiles.reduce((most, { parent }) => Math.max(most, around(parent).length), 0);
  const margin = depth * FRAME_INSET + 2;
  const room = paneWidth - PANE_MARGINS - 2 * margin - 4;
  const allLanes = diagram.lanes?.map(({ id }) => id) ?? [];
  const lanes = allLanes.length > 1 && allLanes.length * LEAST_LANE <= room ? allLanes : undefined;
  let grid = gridOf(diagram, Math.max(1, Math.min(MOST_COLUMNS, Math.floor(room / LEAST_COLUMN))), lanes);
  // A column that stays all but empty is not worth the width that it takes from the rest.
  const aside = [...grid.cells.values()].filter(({ column }) => column > 0).length;
  if (!lanes && aside > 0 && aside * SPARSE < diagram.tiles.length) grid = gridOf(diagram, 1);
  const labelsInto = groupBy(
    diagram.links.filter(({ label }) => label),
    ({ to }) => to,
  );
  const tiles = new Map(diagram.tiles.map((tile) => [tile.id, tile]));
  const padding = lanes ? LANE_PADDING : 0;
  const { lefts, columnWidth, widthOf, paths } = gridPaths(grid, diagram.links, {
    padding,
    column: (gutters) =>
      Math.max(
        COLUMN_WIDTHS.least,
        Math.min(COLUMN_WIDTHS.most, Math.floor((room - gutters) / grid.columns)),
      ),
    tile: (id) =>
      tiles.get(id)!.shape === "terminal" && (labelsInto.get(id)?.length ?? 0) < 2
        ? TERMINAL_WIDTH
        : undefined,
  });
  const width = lefts.at(-1)! + 2 * margin + 4;

  const labelled = new Set(paths.filter((_, at) => diagram.links[at]!.label).map(({ lower }) => lower));
  const rows = grid.rows.map((own, row) => {
    const [above, frames, below] = [-1, 0, 1].map((step) => around(grid.rows[row + step]?.[0]!.parent));
    const [opened, closed] = [above, below].map((other) => frames!.filter((id) => !other!.includes(id)));
    // An arrow needs a straight stretch for its head, at either end.
    const gap = own.some(({ id }) => labelled.has(id)) ? LABEL_HEIGHT + 6 : opened!.length > 0 ? 2 : 8;
    const headroom = opened!.length * FRAME_HEADING + gap;
    const footroom = Math.max(8, closed!.length * FRAME_INSET + 4);
    return {
      frames: frames!,
      opened: opened!,
      closed: closed!,
      headroom,
      height: headroom + Math.max(...own.map(heightOf)) + footroom,
    };
  });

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
  const hopsOfPaths = paths.map(({ upper, lower, leaves, runs, enters, leavesAt, entersAt }) => [
    ...(leavesAt ? [] : hop(grid.cells.get(upper)!.row, leaves, runs)),
    ...(entersAt ? [] : hop(grid.cells.get(lower)!.row - 1, runs, enters)),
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
    const top = lanes ? LANE_HEADING + 4 : 0;
    const rowTop = (row: number) => root.children![row]!.y! + top;
    const height = rowTop(rows.length - 1) + rows.at(-1)!.height + 6;
    const boxes = new Map<string, Box>();
    const page = new Page(width);

    rows.forEach(({ frames, opened, closed, headroom, height }, row) => {
      opened.forEach((id, at) => {
        const x = frames.indexOf(id) * FRAME_INSET;
        boxes.set(id, { x, y: rowTop(row) + at * FRAME_HEADING, width: width - 2 * x, height: 0 });
      });
      closed.forEach(
        (id, at) => (boxes.get(id)!.height = rowTop(row) + height - at * FRAME_INSET - boxes.get(id)!.y),
      );
      for (const tile of grid.rows[row]!) {
        const x = margin + lefts[grid.cells.get(tile.id)!.column]! + padding;
        boxes.set(tile.id, { x, y: rowTop(row) + headroom, width: widthOf(tile.id), height: heightOf(tile) });
        page.take(boxes.get(tile.id)!);
      }
    });
    lanes?.forEach((id, column) =>
      boxes.set(id, { x: margin + lefts[column]!, y: 0, width: columnWidth, height }),
    );

    const bends = new Map(root.edges!.map(({ id, sections }) => [id, sections?.[0]?.bendPoints ?? []]));
    const bottomOf = (id: string) => boxes.get(id)!.y + boxes.get(id)!.height;
    const downwards = paths.map(({ upper, lower, leaves, runs, enters, leavesAt, entersAt }, at) => {
      const across = (id: string, share: number, xs: number[]) =>
        xs.map((x) => ({ x: x + margin, y: Math.round(boxes.get(id)!.y + boxes.get(id)!.height * share) }));
      const points = [
        ...across(upper, leavesAt ?? 1, leavesAt ? [leaves, runs] : [leaves]),
        ...hopsOfPaths[at]!.flatMap((id) =>
          bends.get(id)!.map(({ x, y }) => ({ x: x + margin, y: y + top })),
        ),
        ...across(lower, entersAt ?? 0, entersAt ? [runs, enters] : [enters]),
      ];
      const frame = diagram.links[at]!.leaves;
      return frame ? below(points, bottomOf(frame)) : points;
    });
    for (const segment of downwards.flatMap(segmentsOf)) page.take(segment);

    const titles = new Map<string, Box>();
    for (const { id, title } of diagram.groups.toReversed()) {
      const { x, y, width, height } = boxes.get(id)!;
      titles.set(
        id,
        page.placeTitle(title, { x: x + 5, y: y + 3, width: width - 10, height: FRAME_HEADING - 6 }),
      );
      page.take(titles.get(id)!);
      for (const edge of [y, y + height]) page.take({ x, y: edge, width, height: 0 });
      for (const edge of [x, x + width])
        page.take({ x: edge, y: y + FRAME_HEADING, width: 0, height: height - FRAME_HEADING });
    }
    // Links that have joined share their label.
    const labels = new Map<number, Box | undefined>();
    for (const [, [at]] of groupBy(paths.keys(), (at) => `${paths[at]!.lower} ${paths[at]!.enters}`)) {
      const { label } = diagram.links[at!]!;
      if (label) labels.set(at!, page.placeLabel(label, downwards[at!]!));
    }
    const routes = downwards.map((points, at) => ({
      points: paths[at]!.upper === diagram.links[at]!.from ? points : points.toReversed(),
      label: labels.get(at),
    }));
    return { width, height, boxes, titles, routes };
  }
  return { request: { id: "root", layoutOptions: ROUTING, children, edges: [...hops.values()] }, read };
}

/** The part of a downward path from a height on. */
function below(points: ElkPoint[], y: number): ElkPoint[] {
  const rest = points.filter((point) => point.y > y);
  return [{ x: rest[0]!.x, y }, ...rest];
}
