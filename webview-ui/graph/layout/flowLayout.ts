import type { ElkNode } from "elkjs/lib/elk-api";
import type { Diagram } from "../diagram";
import type { Box, Layout, LayoutJob } from "./layout";
import { Page, segmentsOf } from "./texts";

const SPACING = {
  "elk.spacing.nodeNode": "22",
  "elk.spacing.edgeNode": "14",
  "elk.spacing.edgeEdge": "10",
  "elk.layered.spacing.nodeNodeBetweenLayers": "28",
  "elk.layered.spacing.edgeNodeBetweenLayers": "14",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
};

const CROWDED_LINKS = 100;
/** For a frame with no arrows to follow. Its tiles keep their order and wrap, rather than fill one long row. */
const PACKED = {
  "elk.algorithm": "box",
  "elk.hierarchyHandling": "SEPARATE_CHILDREN",
  "elk.aspectRatio": "4",
};
/** Arrows that share an end run together, and rows are centred: straightening them walks a long graph sideways. */
const CROWDED = {
  "elk.layered.mergeEdges": "true",
  "elk.layered.thoroughness": "1",
  "elk.layered.nodePlacement.strategy": "SIMPLE",
};

const SIZES = { task: { width: 190, height: 46 }, folded: { width: 248, height: 46 } };
const TITLE_HEIGHT = 24;

function requestOf(diagram: Diagram): ElkNode {
  const shared = { ...SPACING, ...(diagram.links.length > CROWDED_LINKS && CROWDED) };
  const root: ElkNode = {
    id: "root",
    children: [],
    layoutOptions: {
      ...shared,
      "elk.algorithm": "layered",
      "elk.direction": "DOWN",
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
      "elk.padding": "[top=4,left=4,bottom=10,right=10]",
    },
  };
  const ends = new Set(diagram.links.flatMap(({ from, to }) => [from, to]));
  const linked = new Set(diagram.tiles.filter(({ id }) => ends.has(id)).map(({ parent }) => parent));
  const frames = new Map<string | undefined, ElkNode>();
  for (const { id } of diagram.groups) {
    const layoutOptions = {
      ...shared,
      ...(!linked.has(id) && PACKED),
      "elk.padding": "[top=34,left=14,bottom=16,right=16]",
    };
    frames.set(id, { id, children: [], layoutOptions });
    root.children!.push(frames.get(id)!);
  }
  for (const tile of diagram.tiles)
    (frames.get(tile.parent) ?? root).children!.push({
      id: tile.id,
      ...SIZES[tile.shape === "folded" ? "folded" : "task"],
    });
  root.edges = diagram.links.map(({ from, to }, at) => ({
    id: `link:${at}`,
    sources: [from],
    targets: [to],
  }));
  return root;
}

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: Partial<Box>): Box {
  return { x, y, width, height };
}

function readLayout(diagram: Diagram, root: ElkNode): Layout {
  const boxes = new Map<string, Box>();
  const collect = (node: ElkNode) => {
    boxes.set(node.id, boxOf(node));
    node.children?.forEach(collect);
  };
  root.children?.forEach(collect);
  const routes = (root.edges ?? []).map(({ sections = [] }) => ({
    points: sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]),
  }));
  const page = new Page(root.width!);
  for (const { points } of routes) for (const segment of segmentsOf(points)) page.take(segment);
  const titles = diagram.groups.map(({ id, title }) => {
    const { x, y, width } = boxes.get(id)!;
    return [
      id,
      page.placeTitle(title, { x: x + 5, y: y + 3, width: width - 10, height: TITLE_HEIGHT }),
    ] as const;
  });
  return { ...boxOf(root), boxes, titles: new Map(titles), routes };
}

/** For tasks, which have no order but their links: they flow downwards along those, within their groups' frames. */
export function flowLayout(diagram: Diagram): LayoutJob {
  return { request: requestOf(diagram), read: (answer) => readLayout(diagram, answer) };
}
